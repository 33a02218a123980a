"""How large a file may be. Each limit is checked before the memory that it guards is used."""

from dataclasses import dataclass

from eroc.errors import ErocError

MEGABYTE = 2**20


@dataclass(frozen=True)
class Limits:
    megabytes: int = 50
    rows: int = 200_000
    cells: int = 10_000_000
    unpacked_megabytes: int = 250

    def check_size(self, size: int) -> None:
        if size > self.megabytes * MEGABYTE:
            raise ErocError(f"The file is larger than the limit of {self.megabytes} MB. Split it.")

    def check_shape(self, rows: int, columns: int, other_rows: int = 0) -> None:
        if rows > self.rows + other_rows:
            raise ErocError(f"The file has more than the limit of {self.rows:,} rows. Split it.")
        if rows * columns > self.cells:
            raise ErocError(f"The file spans more than the limit of {self.cells:,} cells. Remove unused columns.")


PATIENT_LIMITS = Limits()
