"""Rows under the header that are not patients: the header again, and totals."""

import re
from collections.abc import Iterator, Set
from itertools import islice, zip_longest

from eroc.errors import ErocError
from eroc.reading.cells import Unreadable
from eroc.reading.layout.rows import Recogniser, Row, filled, is_word, number, plain, trimmed
from eroc.reading.questions import counted

_STATISTIC = r"(sub|grand )?totals?|sum|mean|average|avg|median|count"
_LABEL = re.compile(
    rf"(overall )?({_STATISTIC})( (of )?(all|patients|cases|number|n))?( ?\(.{{1,20}}\))?( ?[:=].{{0,12}})?"
)
# These are also initials, names and genes, so they count only beside a surer row.
_WEAK_LABEL = re.compile(r"(n|min(imum)?|max(imum)?|range|iqr|sd|st(d|andard)? ?dev(iation)?|%|percent(age)?):?")
_FIGURE = re.compile(r"(n ?= ?)?[\d\W]*|#.*")
_CELLS_SEARCHED = 3
_FOOTNOTE_CELLS = 2
_MOST_FOOT_ROWS = 50


def drop_repeated_headers(body: dict[int, Row], header: Row, recognise: Recogniser) -> list[str]:
    """Lists pasted one under another repeat the header. If it differs, the rows below would be misread."""
    names = [plain(cell) for cell in header]
    words = {str(cell) for cell in header if is_word(cell)}
    spellings = {case(word) for word in words for case in (str, str.strip, str.lower, str.upper, str.title)}
    # Looking up every cell of the file would slow the reading by a fifth.
    first = next(column for column, name in enumerate(header) if str(name).strip())
    start = slice(first, first + _CELLS_SEARCHED)
    suspects = [at for at, row in body.items() if not spellings.isdisjoint(row[start])]
    known = set(names) - {""}
    repeats = 0
    for at in suspects:
        if len(spellings.intersection(body[at])) < 2:
            continue
        texts = [plain(cell) for cell in trimmed(body[at])]
        if 2 * len(known.intersection(texts)) <= filled(texts):
            continue
        if all(text in (name, "") for name, text in zip_longest(names, texts, fillvalue="")):
            del body[at]
            repeats += 1
        elif at != next(iter(body)) and recognise(body[at]) > 1:
            raise ErocError(
                f"Row {at} is a second header, with columns that differ from the first. "
                "Give both lists the same columns in the same order, or put each in a file of its own."
            )
    return [f"Passed over {counted(repeats)} that repeated the header."] if repeats else []


def drop_totals(body: dict[int, Row], header: Row, aggregates: dict[int, set[int]]) -> list[str]:
    """`aggregates` gives, by row number, the columns whose formula sums up the cells above."""
    foot = []
    for at in islice(_upwards(body), _MOST_FOOT_ROWS):
        row = body[at]
        if not (_label(row) or _calculated(row, aggregates.get(at)) or filled(row) <= _FOOTNOTE_CELLS):
            break
        foot.append(at)
    if not foot:
        return []
    patients = list(islice(body.values(), len(body) - len(foot)))
    totals = {at for at in foot if _calculated(body[at], aggregates.get(at)) or _labelled_total(body[at], patients)}
    if not totals:
        return []
    # A median looks like a patient, and so is known by its company. A patient's row never follows a total.
    totals |= {at for at in foot if _label(body[at]) and (at > min(totals) or filled(body[at]) < filled(header) / 2)}
    for at in totals:
        del body[at]
    return [f"Passed over {counted(len(totals))} of totals or averages under the data."]


def drop_idle_formulas(body: dict[int, Row], header: Row) -> list[str]:
    """A formula filled down past the last patient leaves rows with nothing but its error."""
    idle = []
    for at in _upwards(body):
        cells = [cell for cell in body[at] if plain(cell)]
        if 2 * len(cells) >= filled(header) or not all(isinstance(cell, Unreadable) for cell in cells):
            break
        idle.append(at)
    for at in idle:
        del body[at]
    return [f"Passed over {counted(len(idle))} under the data with only formulas that gave no value."] if idle else []


def _upwards(body: dict[int, Row]) -> Iterator[int]:
    """The row numbers from the last to the second: the first row is under no data."""
    return islice(reversed(body), max(len(body) - 1, 0))


def _is_label(text: str) -> bool:
    return bool(_LABEL.fullmatch(text) or _WEAK_LABEL.fullmatch(text))


def _label(row: Row) -> str:
    """The label that starts a row of nothing but labels and figures."""
    texts = [text for cell in row if not isinstance(cell, Unreadable) and (text := plain(cell))]
    if texts and _is_label(texts[0]) and all(_FIGURE.fullmatch(text) or _is_label(text) for text in texts):
        return texts[0]
    return ""


def _calculated(row: Row, columns: Set[int] | None) -> bool:
    """All but a caption is such formulas. One alone in a patient's row may fill a gap with the mean."""
    if not columns:
        return False
    others = [plain(cell) for column, cell in enumerate(row) if column not in columns and plain(cell)]
    return sum(not _is_label(text) for text in others) <= 1


def _labelled_total(row: Row, patients: list[Row]) -> bool:
    """Total may be an operation, and Mean a surname: the rest of the row must be unlike a patient's too."""
    label = _label(row)
    if not _LABEL.fullmatch(label):
        return False
    texts = [plain(cell) for cell in row]
    place = texts.index(label)
    if any(len(patient) > place and plain(patient[place]) == label for patient in patients):
        return False
    unlike = like = 0
    sample = patients[:: len(patients) // 200 + 1]
    for at, (cell, *column) in enumerate(zip_longest(row, *sample, fillvalue="")):
        if at != place and 2 * filled(column) > len(column):
            if _could_be_among(cell, column):
                like += 1
            else:
                unlike += 1
    return unlike >= like


def _could_be_among(cell: object, column: Row) -> bool:
    value = number(cell)
    values = [each for each in map(number, column) if each is not None]
    if value is None or not values:
        return bool(plain(cell)) and plain(cell) in map(plain, column)
    whole = all(each.is_integer() for each in values)
    return min(values) <= value <= max(values) and (value.is_integer() or not whole)
