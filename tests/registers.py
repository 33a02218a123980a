"""A made-up register whose truth is known, and the ways in which hospitals keep one."""

import datetime
import io
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import simulator
import xlsxwriter

from eroc.reading.cohort_reader import read_for_analysis
from eroc.reading.mapping import NO_MAPPING
from eroc.reading.questions import OpenQuestionsError
from eroc.reading.tables import read_table
from eroc.study.loading import load_study

STUDY = load_study()
MONTH = 365.25 / 12
HEADERS = {
    "recurrence": ["recurrence", "Recurred", "Relapse", "Recurrence (Y/N)", "Any recurrence?", "rec_status"],
    "died": ["died", "Dead", "Deceased?", "Patient died", "Death (y/n)"],
    "total": ["Follow-up ({})", "follow_up_{}", "FU {}", "Overall survival ({})", "OS_{}", "{} to last contact"],
    "to_event": ["{} to recurrence", "Time to relapse ({})", "TTR_{}", "Recurrence time in {}", "rec{}"],
    "surgery": ["surgery_date", "Date of operation", "OpDate", "Oesophagectomy date", "Date of resection", "DOS"],
    "event": ["recurrence_date", "Relapse date", "Date of first recurrence", "DateOfRecurrence", "Rec date"],
    "death": ["death_date", "DOD", "Date died", "DateOfDeath", "Deceased date"],
    "last": [
        "last_contact_date",
        "Date last seen",
        "Last FU",
        "Date of last review",
        "Last known alive",
        "Censor date",
    ],
}


@dataclass
class Register:
    """`frame` is the file. `truth` has a row for each of its patients."""

    frame: pd.DataFrame
    truth: pd.DataFrame
    random: np.random.Generator
    headers: dict
    mendable: bool = True  # whether some answer can still give the clean figures
    workbook: bool = False

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def some(self, share, among=True):
        return (self.random.random(len(self.frame)) < share) & among

    def put(self, role, values, unit=""):
        self.headers[role] = self.pick(HEADERS[role]).format(unit)
        self.frame[self.headers[role]] = pd.Series(values, dtype=object)

    def content(self):
        frame = self.frame.iloc[:, self.random.permutation(self.frame.shape[1])]
        if not self.workbook:
            return frame.to_csv(index=False).encode()
        saved = io.BytesIO()
        with xlsxwriter.Workbook(saved, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([list(frame.columns), *frame.to_numpy().tolist()]):
                sheet.write_row(number, 0, row)
        return saved.getvalue()


@cache
def _patients():
    return simulator.simulate(3000, seed=7)


def truth_of(count, random):
    """Days from surgery to recurrence, death and last contact; NaN for what has not happened."""
    truth = _patients().iloc[random.choice(3000, count, replace=count > 3000)].reset_index(drop=True)
    recurs = np.ceil(random.exponential(365 / -np.log1p(-truth["true_risk"])))
    dies = np.minimum(recurs + np.ceil(random.exponential(400, count)), np.ceil(random.exponential(5000, count)))
    last = np.minimum(dies, random.integers(200, 2500, count))
    return truth.assign(
        surgery=datetime.date(2012, 1, 1).toordinal() + random.integers(2500, size=count),
        event=np.where(recurs <= last, recurs, np.nan),
        death=np.where(dies <= last, dies, np.nan),
        last=last,
    )


def dates(days, style="%d/%m/%Y"):
    return ["" if day != day else f"{datetime.date.fromordinal(int(day)):{style}}" for day in days]


def yes_or_no(register, said):
    return np.where(said, *register.pick([("yes", "no"), ("Y", "N"), ("1", "0"), ("TRUE", "FALSE")]))


def as_documented(register):
    truth = register.truth
    register.put("recurrence", yes_or_no(register, truth["event"].notna()))
    register.put("died", yes_or_no(register, truth["death"].notna()))
    register.frame["follow_up_days"] = truth["event"].fillna(truth["last"]).astype(int).astype(object)


def as_times(register):
    truth, unit = register.truth, register.pick(["days", "months", "years"])
    length = {"days": 1, "months": MONTH, "years": 365.25}[unit]
    to_event = truth["event"].fillna(register.pick([np.nan, 0, truth["last"]]))
    register.put("recurrence", yes_or_no(register, truth["event"].notna()))
    register.put("died", yes_or_no(register, truth["death"].notna()))
    for role, days in {"to_event": to_event, "total": truth["last"]}.items():
        # Half a day on, so that rounding takes nobody across the horizon.
        register.put(role, ["" if day != day else f"{(day and length > 1) * 0.5 + day:.9g}" for day in days], unit)
        column = register.frame[register.headers[role]]
        register.frame[column.name] = column.map(
            lambda text: text and f"{float(text) / length:.5f}".removesuffix(".00000")
        )


def as_dates(register):
    truth, style = register.truth, register.pick(["%d/%m/%Y", "%Y-%m-%d", "%d%b%Y", "%m/%d/%Y"])
    register.put("surgery", dates(truth["surgery"], style))
    for role in ("event", "death", "last"):
        register.put(role, dates(truth["surgery"] + truth[role], style))
    if register.random.random() < 0.5:
        register.frame.loc[truth["death"].notna(), register.headers["last"]] = ""
    if register.random.random() < 0.5:
        register.put("recurrence", yes_or_no(register, truth["event"].notna()))


FORMS = [as_documented, as_times, as_dates]


def clean_register(seed, form=None, count=240):
    random = np.random.default_rng(seed)
    truth = truth_of(count, random)
    frame = truth[STUDY.names].astype(str).astype(object)
    frame.insert(0, "id", [f"H{number:05d}" for number in range(count)])
    register = Register(frame, truth, random, {})
    (form or register.pick(FORMS))(register)
    return register


def true_figures(register):
    truth = register.truth[register.truth.get("eligible", pd.Series(True, register.truth.index))]
    values = np.column_stack([truth[p.name].map(p.codes) if p.levels else truth[p.name] for p in STUDY.predictors])
    early = truth["event"] < 365
    lost = truth["event"].isna() & truth["death"].isna() & (truth["last"] < 365)
    return np.column_stack([values, early, lost]).astype(float).tolist()


def figures(cohort):
    return np.column_stack([cohort.values, cohort.outcomes.event, cohort.outcomes.lost]).tolist()


def reading_of(content, mapping=NO_MAPPING):
    try:
        reading = read_for_analysis(read_table(content, STUDY, mapping), STUDY, mapping)
    except OpenQuestionsError as error:
        return None, error.questions
    return reading.cohort, reading.questions


def some_answers_give(content, wanted, mapping=NO_MAPPING, depth=4):
    """Whether the choices offered, taken a question at a time, can lead to these figures."""
    cohort, questions = reading_of(content, mapping)
    if cohort:
        return figures(cohort) == wanted
    choices = questions[0].choices if depth else []
    return any(some_answers_give(content, wanted, mapping.merged(choice.entry), depth - 1) for choice in choices)
