"""The cells of an Excel workbook."""

import io
import zipfile
import zlib
from dataclasses import dataclass, field
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from eroc.errors import ErocError
from eroc.reading.cells import Unreadable
from eroc.reading.layout.xlsx import Markup, survey
from eroc.reading.limits import Limits

_ZIPPED = b"PK\x03\x04"
_OLD_FORMAT = b"\xd0\xcf\x11\xe0"
_DAMAGED = "The workbook cannot be opened: it is damaged or has a password. Save it again as .xlsx or CSV."
_ERROR = "is an Excel error; correct the formula, or type the value"
# Its text is not blank, so that a list which is written out and read again does not turn it into Unknown.
_UNCALCULATED = Unreadable(
    "=…", "is a formula that was never calculated; recalculate the workbook in Excel and save it"
)


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    visible: bool
    rows: list[list[object]]  # from the first row, so that row numbers are Excel's
    hidden_rows: set[int] = field(default_factory=set)
    aggregates: dict[int, set[int]] = field(default_factory=dict)  # see `Formulas`


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIPPED, _OLD_FORMAT))


def read_workbook(content: bytes, limits: Limits, title_rows: int) -> list[Sheet]:
    try:
        markups = None
        if content.startswith(_ZIPPED):
            content, markups = survey(content, limits, title_rows)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = []
        for each in workbook.sheets_metadata:
            if each.typ == SheetTypeEnum.WorkSheet:
                # A sheet that was not surveyed has not been held to the limits.
                markup = None if markups is None else markups[each.name]
                cells = workbook.get_sheet_by_name(each.name, load_merged_cells=True)
                sheets.append(_sheet(cells, each.visible == SheetVisibleEnum.Visible, markup, limits))
        return sheets
    except ErocError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError) as error:
        raise ErocError(_DAMAGED) from error
    except (EOFError, RuntimeError, LookupError, ValueError) as error:
        raise ErocError(_DAMAGED) from error


def _sheet(cells: CalamineSheet, visible: bool, markup: Markup | None, limits: Limits) -> Sheet:
    stored = cells.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell if type(cell) is str else _plain(cell) for cell in row] for row in stored]
    if markup:
        _mark_uncalculated(rows, markup, limits)
        _show_identifiers(rows, markup)
    # A cell merged down a column shows one value for several patients, but stores it only for the first.
    for (top, left), (bottom, right) in cells.merged_cell_ranges or []:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                if any(cell != "" for cell in row):
                    row[left] = rows[top][left]
    if markup is None:
        return Sheet(cells.name, visible, rows)
    return Sheet(cells.name, visible, rows, markup.hidden_rows, markup.formulas.aggregates)


def _plain(cell: object) -> object:
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell
    return Unreadable(cell.value, _ERROR) if type(cell) is CellError else cell


def _mark_uncalculated(rows: list[list[object]], markup: Markup, limits: Limits) -> None:
    if not markup.formulas.uncalculated:
        return
    # The library stops at the last cell that has a value.
    height, width = markup.extent
    rows.extend([] for _ in range(height - len(rows)))
    for row in rows:
        row.extend([""] * (width - len(row)))
    marked = 0
    for (top, left), (bottom, right) in markup.formulas.uncalculated:
        cells = [_UNCALCULATED] * (min(right + 1, width) - left)
        for row in rows[top : bottom + 1]:
            row[left : left + len(cells)] = cells
            marked += len(cells) or 1
        if marked > limits.cells:  # only formulas that overlap can come to this
            raise ErocError(_DAMAGED)


def _show_identifiers(rows: list[list[object]], markup: Markup) -> None:
    for (row, column), shown in markup.identifiers:
        if row < len(rows) and column < len(rows[row]):
            value = rows[row][column]
            if type(value) is int and value >= 0:
                rows[row][column] = shown.show(value)
