"""Patients who appear more than once."""

import re

import numpy as np
import pandas as pd

from eroc.arrays import Array
from eroc.reading.columns import Naming
from eroc.reading.draft import Draft
from eroc.reading.mapping import REPEATS, Mapping
from eroc.reading.questions import Choice, Question, quoted
from eroc.reading.values import UNKNOWN_WORDS
from eroc.study.spelling import value_key

_SPACING = re.compile(r"[\s\u200b\ufeff]+|^'")
_FEWEST_COPIES = 3
_TIMES_CHANCE = 5
_WHY = "Each patient must appear once, or the model would be tested on patients that it has seen."
_DROP = Choice("They are copies: use the first of each", Mapping(answers={REPEATS: "drop"}))


def first_of_each(ids: Array) -> Array:
    """For each row, the place of the first with its identifier, whatever the spaces or case. A blank is its own."""
    first: dict[str, int] = {}
    keys = [_SPACING.sub("", identifier).casefold() for identifier in ids.tolist()]
    return np.array([first.setdefault(key, place) if key else place for place, key in enumerate(keys)], int)


def labels(draft: Draft, name: str, position: int) -> Array:
    """Empty where unknown."""
    cells = draft.cells(position, name)
    return cells.spread(["" if value_key(text) in UNKNOWN_WORDS else text.strip() for text in cells.texts], object)


def identifier_columns(draft: Draft) -> list[int]:
    """A header such as "Hospital ID" is a patient's only if its values seldom repeat."""
    columns = zip(draft.positions("id"), draft.candidates.get("id", []), strict=True)
    return [
        at
        for at, column in columns
        if column.naming < Naming.OTHER_WORDS or 5 * len(draft.typed(at).texts) > draft.size
    ]


def find_copies(draft: Draft, identifiers: dict[int, Array], records: Array) -> Array:
    """The rows to leave out as copies. `records` holds all that was read of each patient."""
    alike = _groups(records)
    copies = np.zeros(draft.size, bool)
    covered = np.zeros(draft.size, bool)
    for position, ids in identifiers.items():
        copies |= _repeated_ids(draft, position, ids, alike)
        covered |= ids != ""
    if covered.mean() < 0.5:
        draft.notes.append("The file has no identifiers, so repeated patients could be sought only as identical rows.")
        copies |= _identical_rows(draft, records, alike)
    elif _beyond_chance(records[~copies], _groups(records[~copies])):
        draft.notes.append(
            "More rows are identical, apart from their identifiers, than chance allows. If they are the same patients, "
            "intervals are too narrow and cross-validation flatters the model."
        )
    return copies


def _groups(records: Array) -> Array:
    """For each row, the place of the first that is the same."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(records), index=False).to_numpy()
    _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
    places: Array = first[group]
    return places


def _repeated_ids(draft: Draft, position: int, ids: Array, alike: Array) -> Array:
    first = first_of_each(ids)
    repeated: Array = first != np.arange(draft.size)
    differing = repeated & (alike != alike[first])
    if differing.any() or (repeated.any() and draft.mapping.answers.get(REPEATS) != "drop"):
        place = (differing if differing.any() else repeated).argmax()
        numbers = draft.table.frame.index.to_numpy()
        cause = f"Rows {numbers[first[place]]} and {numbers[place]} have a duplicate id, {quoted(ids[place])}. {_WHY}"
        evidence = f"{draft.header(position)} repeats in {draft.where(repeated)}."
        if differing.any():
            choices = [draft.ignoring(position, "does not identify a patient")] if draft.nameable(position) else []
            draft.ask(Question(cause, evidence, choices, "Otherwise merge each patient's rows, which differ.", "id"))
        else:
            draft.ask(Question(cause, evidence, [_DROP], name="id"))
    return repeated


def _pairs(groups: Array) -> float:
    sizes = np.bincount(groups)
    return float(sizes @ (sizes - 1) / 2)


def _pairs_by_chance(records: Array) -> float:
    """A pair that agrees on the coarse fields agrees on each fine one as often as any pair does."""
    everyone = np.zeros(len(records), int)
    shares = np.array([_pairs(_groups(column[:, None])) for column in records.T]) / _pairs(everyone)
    fine = shares < 0.1
    coarse = _groups(records[:, ~fine]) if (~fine).any() else everyone
    return _pairs(coarse) * float(shares[fine].prod())


def _beyond_chance(records: Array, alike: Array) -> bool:
    repeats = (alike != np.arange(len(alike))).sum()
    return bool(repeats >= _FEWEST_COPIES and _pairs(alike) > _TIMES_CHANCE * _pairs_by_chance(records) + 2)


def _identical_rows(draft: Draft, records: Array, alike: Array) -> Array:
    repeated: Array = alike != np.arange(draft.size)
    answer = draft.mapping.answers.get(REPEATS)
    if answer == "keep" or not _beyond_chance(records, alike):
        return np.zeros(draft.size, bool)
    if answer is None:
        by_chance = _pairs_by_chance(records)
        keep = Choice("They are different patients", Mapping(answers={REPEATS: "keep"}))
        evidence = f"An earlier row is repeated in {draft.where(repeated)}; chance would explain about {by_chance:.0f}."
        draft.ask(
            Question(
                "More rows are identical than chance allows, so patients may be repeated.", evidence, [_DROP, keep]
            )
        )
    return repeated
