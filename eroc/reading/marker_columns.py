"""Telling markers from the identifiers, row numbers and follow-up that share their table."""

import re
from collections.abc import Collection

import numpy as np
from scipy.stats import rankdata

from eroc.arrays import Array
from eroc.reading.columns import OPTIONAL_HEADERS
from eroc.reading.mapping import Mapping
from eroc.reading.questions import Choice, Question, quoted
from eroc.study.spelling import header_key
from eroc.study.words import words_of

LABEL = "an identifier or label"
ID_KEYS = ["id", *map(header_key, OPTIONAL_HEADERS["id"]), "sampleid", "sample", "patient", "subject", "case"]
_LABEL_KEYS = {*ID_KEYS, "", "index", "row", "no", "number", "name", "centre", "center", "hospital", "batch"}
_PERSON = words_of("patient pat pt subject subj participant donor person individual case mrn nhs pid usubjid")
_NUMBERING = words_of("id identifier number no nr num code barcode name key study record submitter unique")
_FOLLOW_UP = words_of("time survival surv follow followup fu event censor censored cens date vital")
_ENDPOINTS = words_of("os dfs pfs rfs dss dmfs drfs lrfs bcss pfi dfi")
_UNITS = words_of("days weeks months years yrs")
# These also name genes and scores (EFS, TTR, a recurrence score), so the values must agree.
_PERHAPS_FOLLOW_UP = words_of("efs ttr ttp tte css death dead died deceased alive recurrence recur relapse progression")
_NOT_FOLLOW_UP = words_of("age peak echo repetition doubling transit prothrombin thromboplastin pack")
_GENE_SYMBOL = re.compile(r"[A-Za-z]{2,4}\d+[A-Z]?\d*(?![^\W_])")  # OS9, DSS1, PID1
_UNNAMED = re.compile(r"unnamed\d+(_?level_?\d+)?|level\d|simulated")
_MADE_UP = re.compile(r"(x|v|var|column|obs|n|rownames?|rownum(ber)?)?\d*")  # what programs call a headless column
_ENDS_IN_ID = re.compile(r"(?i:[\W_](id|identifier|number|no\.?))$|[a-z]I[Dd]$")  # not genes such as BID or ID1
_FEWEST_SERIAL = 10
_UNLIKELY = 14  # in units of minus log probability: about one in a million
_NEARLY_PERFECT = 0.97
_STRONG = 0.8  # for a column of whole numbers among measurements, as days of follow-up would be
_MOST_LONE = 5


def is_whole(numbers: Array) -> bool:
    return not np.nansum(numbers % 1)


def is_radiomic_id(header: str, numbers: Array | None, keys: Collection[str]) -> bool:
    """Whether this is pyradiomics' inverse difference, which is headed Id and has fractions."""
    named = header == "Id" or (header_key(header) == "id" and "idm" in keys)
    return named and numbers is not None and not is_whole(numbers)


def names_patient(header: str) -> bool:
    words = words_of(header)
    return header_key(header) in ID_KEYS or (bool(words & _PERSON) and words <= _PERSON | _NUMBERING)


def reason_in_header(header: str, outcome: str) -> str:
    """Why a column so headed is no marker, whatever it holds. Empty if it may be one."""
    key = header_key(header)
    if key in _LABEL_KEYS or _UNNAMED.fullmatch(key) or names_patient(header):
        return LABEL
    words = words_of(header)
    numbered = any(word.isdigit() for word in words)  # a marker on day 7
    timed = words & _FOLLOW_UP or (words & _UNITS and not numbered)
    endpoint = words & _ENDPOINTS and not _GENE_SYMBOL.match(header)
    of_outcome = len(outcome) > 2 and outcome.casefold() in re.split(r"[\W_]+", header.casefold())
    if (timed and not words & _NOT_FOLLOW_UP) or endpoint or of_outcome or key == "status":
        return "it looks like follow-up"
    return ""


def reason_in_values(header: str, numbers: Array, among_counts: bool) -> str:
    """Why these numbers are no marker, or nothing. Whole numbers say less `among_counts`, as of RNA reads."""
    if not is_whole(numbers):
        return ""
    if _ENDS_IN_ID.search(header):
        return LABEL
    if _is_serial(numbers, made_up=bool(_MADE_UP.fullmatch(header_key(header))) and not among_counts):
        return "a serial number"
    gene_count = among_counts and header.isalnum() and len(header) <= 4 and np.nanmax(numbers, initial=0) > 1
    if words_of(header) & (_PERHAPS_FOLLOW_UP | _ENDPOINTS) and not gene_count:
        return "it looks like follow-up"
    return ""


def _is_serial(numbers: Array, made_up: bool) -> bool:
    """Row numbers, even with gaps, restarted or shuffled.

    n counts that span r values are all different with probability about exp(-n² / 2r), as in the birthday problem.
    """
    count = len(numbers)
    if count < _FEWEST_SERIAL or np.isnan(numbers).any():
        return False
    steps = np.diff(numbers)
    if (steps > 0).all() or (steps < 0).all() or (steps == 1).mean() > 0.8:
        return True
    if len(np.unique(numbers)) < count:
        return False
    span = np.ptp(numbers) + 1
    return bool(made_up or span == count or count**2 / (2 * span) > _UNLIKELY)


def lone_predictors(names: list[str], values: Array, event: Array, kept: Collection[str]) -> list[Question]:
    """A question for each of a few columns that give the outcome away. Many such are more likely to be biology.

    `values` is samples by markers. Each AUC is (mean rank of the events - (events + 1) / 2) / non-events, among the
    samples that have the marker (Hanley and McNeil 1982).
    """
    known = ~np.isnan(values)
    events = known[event == 1].sum(axis=0)
    others = known[event == 0].sum(axis=0)
    rank_sums = np.nansum(rankdata(values, axis=0, nan_policy="omit")[event == 1], axis=0)
    areas = (rank_sums - events * (events + 1) / 2) / np.maximum(events * others, 1)
    areas = np.maximum(areas, 1 - areas)
    whole = np.nansum(values % 1, axis=0) == 0
    stands_out = whole & (whole.mean() < 0.5)
    limits = np.where(stands_out, _STRONG, _NEARLY_PERFECT)
    suspects = np.flatnonzero((areas >= limits) & (np.minimum(events, others) >= _FEWEST_SERIAL))
    if len(suspects) > _MOST_LONE:
        return []
    confirmed = set(map(header_key, kept))
    return [_lone_question(names[at], areas[at]) for at in suspects if header_key(names[at]) not in confirmed]


def _lone_question(name: str, area: float) -> Question:
    how = "almost perfectly" if area >= _NEARLY_PERFECT else "well, in whole numbers"
    return Question(
        f"{quoted(name)} alone predicts the outcome {how}, as follow-up or a copy of the outcome would.",
        f"Its AUC is {area:.3f}.",
        [Choice("It is not a marker: set it aside", Mapping(ignore=[name]))],
        f"If it is a marker, measured before the outcome was known, add --keep {quoted(name)}.",
    )
