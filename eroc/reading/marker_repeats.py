"""Samples of one patient, and copies of one sample.

Only one of each is analysed. So none can cross a fold at any depth, and the intervals count each patient once.
"""

import numpy as np

from eroc.arrays import Array
from eroc.errors import ErocError
from eroc.reading.mapping import REPEATS, Mapping
from eroc.reading.markers import Markers
from eroc.reading.questions import Choice, OpenQuestionsError, Question, counted, quoted
from eroc.reading.repeats import first_of_each
from eroc.study.spelling import header_key

_COARSE_LEVELS = 10
_MANY_COLUMNS = 100
_BY_CHANCE = 0.001
_SAME_OUTCOMES = 0.8


def first_of_copies(values: Array) -> Array:
    """For each row, the place of the first with the same values, unless chance could explain the match.

    A row is expected to recur n × Π (the share of other rows with its value, by column) times. Coarse columns are too
    often correlated for that product, so count only where there are very many.
    """
    first = np.arange(len(values))
    seen: dict[bytes, int] = {}
    comparable = np.where(np.isnan(values), np.inf, values + 0.0)  # adding zero makes -0.0 the same as 0.0
    alike = np.array([seen.setdefault(row.tobytes(), place) for place, row in enumerate(comparable)], int)
    distinct = comparable[alike == first]
    if len(distinct) == len(values):
        return first
    ordered = np.sort(distinct, axis=0)
    levels = (ordered[1:] != ordered[:-1]).sum(axis=0) + 1
    telling = (levels > _COARSE_LEVELS) | (values.shape[1] >= _MANY_COLUMNS)
    distinct = distinct[:, telling]
    for place in np.unique(alike[alike != first]):
        shares = (distinct == comparable[place, telling]).mean(axis=0)
        if np.log(len(distinct)) + np.log(shares).sum() < np.log(_BY_CHANCE):
            first[alike == place] = place
    return first


def repeated_samples(markers: Markers, mapping: Mapping) -> Array:
    """True for each sample after a patient's first. Copies need no asking, but which sample to use is a choice."""
    places = np.arange(len(markers.rows))
    repeated: Array = first_of_copies(markers.values) != places
    for header, labels in markers.patients.items():
        first = first_of_each(labels)
        later = first != places
        if (later & ~repeated).any() and mapping.answers.get(REPEATS) != "drop":
            place = (later & ~repeated).argmax()
            question = Question(
                f"Rows {markers.rows[first[place]]} and {markers.rows[place]} have a duplicate id, "
                f"{quoted(labels[place])}. The markers would be tested on patients that they were chosen on.",
                f"{quoted(header)} repeats in {counted(int(later.sum()))}.",
                [
                    Choice("Use the first sample of each patient", Mapping(answers={REPEATS: "drop"})),
                    Choice(f"{quoted(header)} does not identify a patient", Mapping(ignore=[header])),
                ],
                "Otherwise choose or average each patient's samples.",
            )
            raise OpenQuestionsError([question])
        repeated |= later
    return repeated


def seen_in_training(training: Markers, test: Markers, mapping: Mapping) -> Array:
    """True for each test sample whose patient is also in the training file."""
    count = len(training.rows)
    _refuse_copies(training, test)
    answer = mapping.answers.get(REPEATS)
    seen = np.zeros(len(test.rows), bool)
    for ours in training.patients.values():
        for header, theirs in test.patients.items():
            first = first_of_each(np.concatenate([ours, theirs]))[count:]
            shared = first < count
            if not shared.any() or answer == "keep" or _numbered_afresh(header, training, test, first):
                continue
            if answer != "drop":
                raise OpenQuestionsError([_shared_question(header, theirs[shared])])
            seen |= shared
    return seen


def _refuse_copies(training: Markers, test: Markers) -> None:
    offered = {name.casefold() for name in test.names}
    shared = [name for name in training.names if name.casefold() in offered]
    count = len(training.rows)
    copied = first_of_copies(np.vstack([training.columns(shared), test.columns(shared)]))[count:] < count
    if copied.any():
        row = test.rows[copied.argmax()]
        raise ErocError(f"Row {row} of the test file is also a training sample, so it would be no test.")


def _numbered_afresh(header: str, training: Markers, test: Markers, first: Array) -> bool:
    """Two files may each count their samples from 1. Then the outcomes of those with one id often differ."""
    if header_key(header) not in ("", "id", "sample", "sampleid") or training.outcome is None or test.outcome is None:
        return False
    shared = first < len(training.rows)
    return bool((training.outcome[first[shared]] == test.outcome[shared]).mean() < _SAME_OUTCOMES)


def _shared_question(header: str, labels: Array) -> Question:
    return Question(
        "The test file seems to have patients who are also in the training file, and they would be no test.",
        f"{quoted(header)} matches in {counted(len(labels))}, first {quoted(labels[0])}.",
        [
            Choice("They are the same patients: leave them out of the test", Mapping(answers={REPEATS: "drop"})),
            Choice("They are different patients", Mapping(answers={REPEATS: "keep"})),
        ],
    )
