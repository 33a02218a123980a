"""Rows of a text file that end early: cut off, or written without their last empty cells."""

from collections import Counter
from itertools import pairwise

from eroc.reading.cells import Unreadable
from eroc.reading.layout.rows import Row, is_word, plain
from eroc.reading.questions import counted

_MISSING = Unreadable("", "is missing: the row ends early")
_MAY_BE_CUT = "may be cut short: the row breaks off here"
_HABIT = 3  # rows that must end at one column before that is taken for the writer's style
_EXCEL_BLOCK = 16  # Excel pads rows only as far as the longest in each block


def mend_short_rows(body: dict[int, Row], header: Row, ends_with_newline: bool) -> list[str]:
    """Mark what is missing from each short row, unless the file shows it to be blank. Gives the notes."""
    width = len(header)
    short = [number for number, row in body.items() if len(row) < width]
    if not short:
        return []
    last = next(reversed(body))
    cut = {last} if len(body[last]) < width and not ends_with_newline else set()
    broken = _broken_lines(body, width)
    cut |= {first for first, second in broken if second == first + 1 and _stops_in_a_value(body[first], body[second])}
    doubtful = cut.union(*broken, [] if _ends_as_others_do(body, last) else [last])
    sound = {number: body[number] for number in short if number not in doubtful}
    whole = set()
    if not _cut_at_one_length(body, header, sound):
        whole = _in_blocks(body, sound) | _by_habit(body, sound, width)
    for number in cut.union(short) - whole:
        row = list(body[number])
        if number in cut:
            row[-1] = Unreadable(str(row[-1]), _MAY_BE_CUT) if plain(row[-1]) else _MISSING
        body[number] = row + [_MISSING] * (width - len(row))
    if not whole:
        return []
    return [f"The file leaves out empty cells at the end of a row: they were read as blank in {counted(len(whole))}."]


def _words(row: Row) -> set[tuple[int, object]]:
    return {(column, cell) for column, cell in enumerate(row) if is_word(cell)}


def _broken_lines(body: dict[int, Row], width: int) -> list[tuple[int, int]]:
    """Neighbours that would fit in one row, where the second's words are not in their usual columns."""
    pairs = [
        (first, second)
        for first, second in pairwise(body)
        if len(body[second]) < width and len(body[first]) + len(body[second]) <= width + 1
    ]
    if not pairs:
        return []
    seconds = {second for _, second in pairs}
    usual = {place for number, row in body.items() if number not in seconds for place in enumerate(row)}
    # The first pass learns words from the rows that it clears.
    for _ in range(2):
        for second in sorted(seconds):
            words = _words(body[second])
            if len(words & usual) >= max(2, len(words) / 3):
                seconds.remove(second)
                usual |= words
    return [pair for pair in pairs if pair[1] in seconds]


def _stops_in_a_value(first: Row, second: Row) -> bool:
    """Whether the second line starts with the rest of the first's last cell. A phrase is a note, or a footnote."""
    return bool(plain(second[0])) and (" " not in plain(second[0]) or (len(second) > 1 and not plain(first[-1])))


def _ends_as_others_do(body: dict[int, Row], last: int) -> bool:
    """An editor adds a newline to a file that was cut off, so the last value must be as long as another above it."""
    column = len(body[last]) - 1
    others = (row[column] for number, row in body.items() if number != last and len(row) > column)
    return len(str(body[last][column])) in (len(str(cell)) for cell in others)


def _length(row: Row) -> int:
    return sum(len(str(cell)) + 1 for cell in row)


def _cut_at_one_length(body: dict[int, Row], header: Row, short: dict[int, Row]) -> bool:
    """Some programs stop every line at a fixed number of characters."""
    if not short:
        return False
    length = _length(next(iter(short.values())))
    if any(_length(row) != length for row in short.values()):
        return False
    return all(_length(row) <= length for row in [header, *body.values()])


def _in_blocks(body: dict[int, Row], short: dict[int, Row]) -> set[int]:
    """Rows in a block that all end at one column."""
    blocks: dict[int, list[int]] = {}
    for number in body:
        blocks.setdefault((number - 1) // _EXCEL_BLOCK, []).append(number)
    blocks.pop(0, None)  # the header is in it, and is full
    even = [
        block
        for block in blocks.values()
        if all(number in short and len(short[number]) == len(body[block[0]]) for number in block)
    ]
    habitual = {len(body[block[0]]) for block in even if len(block) >= _HABIT}
    return {number for block in even if len(body[block[0]]) in habitual for number in block}


def _by_habit(body: dict[int, Row], short: dict[int, Row], width: int) -> set[int]:
    """Rows of a writer that stops at the last value. One that stops sooner may lack only what others leave blank."""
    lengths = {number: len(row) for number, row in short.items() if plain(row[-1])}
    habitual = {length: rows for length, rows in Counter(lengths.values()).items() if rows >= _HABIT}
    padded = sum(row[-1] == "" for row in body.values())
    if sum(habitual.values()) <= padded:
        return set()
    shortest = min(habitual)
    blank = {column for row in body.values() if "" in row for column, cell in enumerate(row) if cell == ""}
    while shortest - 1 in blank:
        shortest -= 1
    return {number for number, length in lengths.items() if shortest <= length < width}
