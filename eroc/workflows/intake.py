"""A file as someone is working on it: its bytes, their mapping and their corrections."""

import hashlib
from dataclasses import replace

from eroc.errors import ErocError
from eroc.reading.cells import cell_text
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.questions import Choice, quoted
from eroc.reading.tables import Table, read_table
from eroc.study.definition import Study

Cell = tuple[int, int]  # the row's number in the file, and the column's position
_RowAsRead = tuple[int, tuple[str, ...]]


class Intake:
    """`table` has the corrections in it. It is None, and `error` says why, if the file cannot be read."""

    def __init__(self, study: Study, name: str, content: bytes) -> None:
        self.study, self.name, self._content = study, name, content
        self.sha256 = hashlib.sha256(content).hexdigest()
        self.mapping = NO_MAPPING
        self.revision = 0  # rises with every change
        self.table: Table | None = None
        self.corrected = 0  # cells of `table` that differ from the file
        self.error: ErocError | None = None
        self.sheets: list[str] = []
        self.answered: list[tuple[Choice, Mapping]] = []  # each with the mapping before it
        self._as_read: Table | None = None
        # Tied to a row's content as well as its number, so that none can land on another sheet's patient.
        self._corrections: dict[_RowAsRead, dict[int, str]] = {}
        self._read()

    @property
    def title(self) -> str:
        return f"{self.name}, sheet {quoted(self.table.sheet)}" if self.table and self.table.sheet else self.name

    def answer(self, choice: Choice) -> None:
        answered = [*self.answered, (choice, self.mapping)]
        self.remap(self.mapping.merged(choice.entry))
        self.answered = answered

    def take_back(self) -> None:
        if self.answered:
            *earlier, (_, mapping) = self.answered
            self.remap(mapping)
            self.answered = earlier

    def load(self, mapping: Mapping) -> None:
        """A saved mapping names the sheet of an earlier file, so it never chooses this file's."""
        self.remap(replace(mapping, sheet=self.mapping.sheet))

    def remap(self, mapping: Mapping) -> None:
        before, self.mapping = self.mapping, mapping
        self.answered = []
        self.revision += 1
        # Only these bear on where the table is found.
        if (before.sheet, before.columns, before.unknown) != (mapping.sheet, mapping.columns, mapping.unknown):
            self._read()

    def correct(self, texts: dict[Cell, str]) -> None:
        for (row, position), text in texts.items():
            if as_read := self._row(row):
                self._corrections.setdefault(as_read, {})[position] = text
        self._apply_corrections()

    def undo_corrections(self) -> None:
        self._corrections.clear()
        self._apply_corrections()

    def _read(self) -> None:
        try:
            self._as_read = read_table(self._content, self.study, self.mapping)
            self.error = None
            self.sheets = self._as_read.sheets
        except ErocError as error:
            self._as_read = None
            self.error = error.with_traceback(None)
        self._apply_corrections()

    def _row(self, row: int) -> _RowAsRead | None:
        if self._as_read is None or row not in self._as_read.frame.index:
            return None
        return row, tuple(cell_text(cell) for cell in self._as_read.frame.loc[row].to_numpy())

    def _apply_corrections(self) -> None:
        self.revision += 1
        self.table, self.corrected = self._as_read, 0
        if self._as_read is None or not self._corrections:
            return
        frame = self._as_read.frame.copy()
        for (row, cells), texts in self._corrections.items():
            if self._row(row) == (row, cells):
                for position, text in texts.items():
                    if text != cells[position]:
                        frame.iloc[int(frame.index.searchsorted(row)), position] = text
                        self.corrected += 1
        self.table = replace(self._as_read, frame=frame, uncorrected=self._as_read.frame)
