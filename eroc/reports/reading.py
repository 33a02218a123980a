"""How a file was read, as a section of a report."""

from dataclasses import replace

from eroc.reading.account import Account, ColumnAccount, Use
from eroc.reading.questions import quoted
from eroc.reports.document import Block, Bullets, Grid, Note, Section, Text
from eroc.reports.measures import with_footnote
from eroc.reports.numbers import count_text
from eroc.results.disclosure import FEWEST_SHOWN

READING_SECTION = "How the file was read"
_LEFT_OUT = "Rows left out"
_USES = {Use.READ: "Read", Use.COMBINED: "Combined", Use.CHECKED: "Checked only"}


def reading_section(account: Account) -> Section:
    blocks: list[Block] = [
        Text(f"Read: {account.source}."),
        Grid(
            ["Column", "Field", "Use", "What its values became (rows)"],
            list(map(_column_row, account.columns)),
            "The columns that were read",
        ),
    ]
    if any(value.rows is None for column in account.columns for value in column.values):
        blocks.append(Note(f"A column has no counts if a count under {FEWEST_SHOWN} would follow from them."))
    if account.unused:
        blocks.append(Note(f"Not used: {', '.join(map(quoted, account.unused))}."))
    if account.left_out:
        blocks += with_footnote(_left_out(account))
    if caveats := account.caveats():
        blocks.append(Bullets(caveats))
    return Section(READING_SECTION, blocks, detail=True)


def caveat_blocks(account: Account) -> list[Block]:
    """For a summary: whatever about the reading could change how its figures are taken."""
    said = [*([f"Read: {account.source}."] if account.sheet else []), *account.unexpected(), *account.caveats()]
    return [Note(" ".join(said))] if said else []


def with_reading(sections: list[Section], account: Account) -> list[Section]:
    first, *rest = sections
    return [replace(first, blocks=[*first.blocks, *caveat_blocks(account)]), *rest, reading_section(account)]


def _column_row(column: ColumnAccount) -> list[str]:
    use = _USES[column.use] + (f" ({column.remark})" if column.remark else "")
    return [column.header, column.label, use, "; ".join(value.in_words() for value in column.values)]


def _left_out(account: Account) -> Grid:
    if not any(each.events != 0 or each.non_events != 0 for each in account.left_out):
        return Grid(["Left out", "Rows"], [[each.reason, f"{each.rows:,}"] for each in account.left_out], _LEFT_OUT)
    rows = [
        [each.reason, *map(count_text, (each.rows, each.events, each.non_events, each.without_outcome))]
        for each in account.left_out
    ]
    return Grid(["Left out", "Rows", "With the outcome", "Without", "Censored or not known"], rows, _LEFT_OUT)
