"""The parts of an .xlsx file, looked over before the library reads its values."""

import io
import posixpath
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree

from eroc.errors import ErocError
from eroc.reading.layout import sheet_markup
from eroc.reading.layout.number_formats import IdentifierFormat
from eroc.reading.layout.sheet_markup import Extent, Formulas, Place
from eroc.reading.limits import MEGABYTE, Limits

_WORKBOOK = "xl/workbook.xml"
_USUAL_COLUMNS = 256
_MOST_BLANK_STRINGS = 20  # each is tried on every cell
_YES = ("1", "true")
_NO = ("0", "false")


class Markup(NamedTuple):
    extent: Extent
    formulas: Formulas
    identifiers: list[tuple[Place, IdentifierFormat]]
    hidden_rows: set[int]


def survey(content: bytes, limits: Limits, title_rows: int) -> tuple[bytes, dict[str, Markup]]:
    """The file, without any blank cells far from the data, and each sheet's markup.

    The library lays a sheet out as a full rectangle, so one stray far cell could take all memory.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if _WORKBOOK not in archive.namelist():
            raise ErocError("This kind of file is not supported. Save it as an Excel workbook (.xlsx) or as CSV.")
        if sum(member.file_size for member in archive.infolist()) > limits.unpacked_megabytes * MEGABYTE:
            raise ErocError(f"The workbook unpacks to more than the limit of {limits.unpacked_megabytes} MB. Split it.")
        parts = _Parts(archive)
        calculated = parts.calculated()
        formats = parts.identifier_formats()
        markups = {}
        tidied = {}
        cells = 0
        for name, path in parts.sheets().items():
            xml = sheet_markup.in_usual_form(archive.read(path))
            extent = sheet_markup.extent(xml)
            if extent.columns > _USUAL_COLUMNS or extent.rows > min(limits.rows, limits.cells // _USUAL_COLUMNS):
                tidy = sheet_markup.without_blank_cells(xml, parts.blank_strings())
                if len(tidy) < len(xml):
                    xml = tidied[path] = tidy
                    extent = sheet_markup.extent(xml)
            limits.check_shape(*extent, title_rows)
            cells += extent.rows * extent.columns
            limits.check_shape(1, cells)
            identifiers = [(place, formats[style]) for place, style in sheet_markup.styled_cells(xml, formats)]
            formulas = sheet_markup.formulas(xml, calculated)
            markups[name] = Markup(extent, formulas, identifiers, sheet_markup.hidden_rows(xml))
        return _repacked(archive, tidied) if tidied else content, markups


def _repacked(archive: zipfile.ZipFile, changed: dict[str, bytes]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as copy:
        for path in dict.fromkeys(archive.namelist()):
            copy.writestr(path, changed.get(path) or archive.read(path))
    return output.getvalue()


class _Parts:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        # Writers differ in the case and the slashes of these names, and the library takes any.
        self._paths = {path.casefold().replace("\\", "/"): path for path in archive.namelist()}
        self._workbook = self._root(_WORKBOOK)
        self._blank_strings: list[int] | None = None

    def _root(self, path: str) -> ElementTree.Element:
        found = self._paths.get(path)
        return ElementTree.fromstring(self._archive.read(found)) if found else ElementTree.Element("absent")

    def sheets(self) -> dict[str, str]:
        """Each sheet's path, by its name."""
        targets = {link.get("Id"): link.get("Target", "") for link in self._root("xl/_rels/workbook.xml.rels")}
        paths = {}
        for sheet in self._workbook.iterfind("{*}sheets/{*}sheet"):
            target = targets.get(next((value for key, value in sheet.items() if key.endswith("}id")), ""), "")
            path = posixpath.normpath(posixpath.join("/xl", target.removeprefix("xl/"))).lstrip("/")
            if found := self._paths.get(path.casefold()):
                paths[sheet.get("name", "")] = found
        return paths

    def calculated(self) -> bool:
        """A program that cannot calculate asks Excel to do so on opening, or says that it has not done so."""
        settings = self._workbook.find("{*}calcPr")
        if settings is None:
            return True
        stale = settings.get("calcMode") == "manual" and settings.get("calcOnSave") in _NO
        return not (stale or settings.get("fullCalcOnLoad") in _YES or settings.get("calcCompleted") in _NO)

    def identifier_formats(self) -> dict[int, IdentifierFormat]:
        """By style. None of Excel's built-in formats is one."""
        styles = self._root("xl/styles.xml")
        formats = {
            each.get("numFmtId"): IdentifierFormat.of(each.get("formatCode", ""))
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        used = [formats.get(style.get("numFmtId")) for style in styles.iterfind("{*}cellXfs/{*}xf")]
        return {style: found for style, found in enumerate(used) if found}

    def blank_strings(self) -> list[int]:
        if self._blank_strings is None:
            texts = self._root("xl/sharedstrings.xml").iterfind("{*}si")
            blank = [index for index, text in enumerate(texts) if not "".join(text.itertext()).strip()]
            self._blank_strings = blank[:_MOST_BLANK_STRINGS]
        return self._blank_strings
