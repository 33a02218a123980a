"""However a register is kept or spoilt, it gives the clean figures or a question."""

import numpy as np
import pandas as pd
import pytest
from damages import DAMAGES, add_harmless_columns
from registers import (
    FORMS,
    STUDY,
    clean_register,
    dates,
    figures,
    reading_of,
    some_answers_give,
    true_figures,
    truth_of,
)

from eroc.reading.cohort_reader import read_for_analysis
from eroc.reading.mapping import LATE_EVENTS, Mapping
from eroc.reading.tables import Table


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("form", FORMS)
def test_a_clean_register_raises_no_question_whatever_else_it_holds(form, seed):
    register = clean_register(seed, form)
    add_harmless_columns(register)
    cohort, questions = reading_of(register.content())
    assert [question.cause for question in questions] == []
    assert figures(cohort) == true_figures(register)


def check_spoilt(seed, damages, form=None):
    register = clean_register(seed, form)
    for damage in damages:
        damage(register)
    content, wanted = register.content(), true_figures(register)
    cohort, questions = reading_of(content)
    assert questions or figures(cohort) == wanted
    assert not register.mendable or some_answers_give(content, wanted), questions[0].in_words()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("damage", DAMAGES)
def test_one_fault_gives_the_clean_figures_or_a_question_that_leads_to_them(damage, form):
    for seed in range(2):
        check_spoilt([seed, DAMAGES.index(damage), FORMS.index(form)], [damage], form)


@pytest.mark.parametrize("seed", range(80))
def test_two_faults_give_the_clean_figures_or_a_question_that_leads_to_them(seed):
    pair = sorted(np.random.default_rng(seed).choice(len(DAMAGES), 2, replace=False))
    check_spoilt(seed, [DAMAGES[place] for place in pair])


def notified_register(seed, share_notified):
    """A third are followed elsewhere from six weeks on. Of their recurrences and deaths, a share is notified."""
    random, count = np.random.default_rng(seed), 1500
    truth, closing = truth_of(count, random), pd.Timestamp("2024-12-31").toordinal()
    surgery = closing - random.integers(30, 1100, count)
    recurs, dies = np.ceil(random.exponential([[365 / -np.log(0.7)], [7000]], (2, count)))
    seen_until = np.minimum(np.where(random.random(count) < 1 / 3, 42, np.inf), closing - surgery)
    heard_until = np.where(random.random(count) < share_notified, closing - surgery, seen_until)
    event = np.where(recurs <= np.minimum(dies, heard_until), recurs, np.nan)
    death = np.where(dies <= heard_until, dies, np.nan)
    days = {"surgery": 0, "recurrence": event, "death": death, "last_contact": np.minimum(seen_until, dies)}
    columns = {f"{name}_date": dates(surgery + day, "%Y-%m-%d") for name, day in days.items()}
    return Table(truth[STUDY.names].assign(**columns)), np.mean((recurs < 365) & (recurs <= dies))


@pytest.mark.parametrize(("share_notified", "remedy"), [(1, "2024-12-31"), (1, "censor"), (0.5, "censor")])
def test_the_remedies_for_late_notifications_are_unbiased(share_notified, remedy):
    errors = {remedy: [], "count": []}
    for seed in range(12):
        table, true_rate = notified_register(seed, share_notified)
        [question] = read_for_analysis(table, STUDY).questions
        assert remedy in [choice.entry.answers[LATE_EVENTS] for choice in question.choices]
        for answer, found in errors.items():
            cohort = read_for_analysis(table, STUDY, Mapping(answers={LATE_EVENTS: answer})).cohort
            found.append(cohort.outcomes.rate - true_rate)
    assert abs(np.mean(errors[remedy])) < 0.007
    assert np.mean(errors["count"]) > 0.03
