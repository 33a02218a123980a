"""How a file was read, as a section of a report."""

from dataclasses import replace

from eroc.reading.account import Account, ColumnAccount, Use
from eroc.reading.questions import quoted
from eroc.reports.document import Block, Bullets, Grid, Note, Section, Text

READING_SECTION = "How the file was read"
_USES = {Use.READ: "Read", Use.COMBINED: "Combined", Use.CHECKED: "Checked only"}


def reading_section(account: Account) -> Section:
    blocks: list[Block] = [
        Text(f"Read: {account.source}."),
        Grid(["Column", "Field", "Use", "What its values became (rows)"], list(map(_column_row, account.columns))),
    ]
    if account.unused:
        blocks.append(Note(f"Not used: {', '.join(map(quoted, account.unused))}."))
    if account.left_out:
        blocks.append(_left_out(account))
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
    if not any(each.events or each.non_events for each in account.left_out):
        return Grid(["Left out", "Rows"], [[each.reason, f"{each.rows:,}"] for each in account.left_out])
    rows = [
        [each.reason, *(f"{count:,}" for count in (each.rows, each.events, each.non_events, each.without_outcome))]
        for each in account.left_out
    ]
    return Grid(["Left out", "Rows", "With the outcome", "Without", "Censored or not known"], rows)
