"""The cells of an Excel workbook."""

import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from eroc.errors import ErocError
from eroc.reading.limits import MEGABYTE, Limits

_ZIPPED, _OLD_FORMAT = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c [^<>]{0,99}?\br=["\']([A-Z]{1,3})(\d{1,9})["\'][^<>]{0,199}(?<!/)>')
_OVERLAP = 400  # longer than any match, so that none is lost between chunks


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIPPED, _OLD_FORMAT))


def read_sheets(content: bytes, limits: Limits, title_rows: int) -> dict[str, list[list[object]]]:
    """Each visible sheet's rows, starting from the first row so that row numbers are Excel's."""
    try:
        if content.startswith(_ZIPPED):
            _check_extent(content, limits, title_rows)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return {name: _rows(workbook.get_sheet_by_name(name, load_merged_cells=True)) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ErocError(
            "The workbook cannot be opened: it is damaged or has a password. Save it again as .xlsx or CSV."
        ) from error


def _rows(sheet: CalamineSheet) -> list[list[object]]:
    rows = [[_plain(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged down a column shows one value for several patients, but stores it only for the first.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                if any(cell != "" for cell in row):
                    row[left] = rows[top][left]
    return rows


def _plain(cell: object) -> object:
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell


def _check_extent(content: bytes, limits: Limits, title_rows: int) -> None:
    """The library lays a sheet out as a full rectangle, so one stray far cell could take all memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise ErocError("This kind of file is not supported. Save it as an Excel workbook (.xlsx) or as CSV.")
        if sum(member.file_size for member in archive.infolist()) > limits.unpacked_megabytes * MEGABYTE:
            raise ErocError(f"The workbook unpacks to more than the limit of {limits.unpacked_megabytes} MB. Split it.")
        cells = 0
        for name in archive.namelist():
            rows, columns, tail = 0, 0, b""
            with archive.open(name) as member:
                while chunk := member.read(4 * MEGABYTE):
                    if found := _FILLED_CELL.findall(tail + chunk):
                        letters, numbers = (set(part) for part in zip(*found, strict=True))
                        rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
                        limits.check_shape(rows, columns, title_rows)
                    tail = chunk[-_OVERLAP:]
            cells += rows * columns
            limits.check_shape(1, cells)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
