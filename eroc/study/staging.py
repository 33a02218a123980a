"""Stage groups, looked up from one ordered field and one count."""

from dataclasses import dataclass

import numpy as np

from eroc.arrays import Array


@dataclass(frozen=True, eq=False)
class Staging:
    label: str
    rows: str
    columns: str
    cuts: list[float]
    order: list[str]
    groups: dict[str, list[str]]

    def stages(self, levels: Array, counts: Array) -> list[str]:
        """Each patient's stage; empty where either field is unknown."""
        bands = np.searchsorted(self.cuts, counts, side="right").tolist()
        return [
            self.groups[level][band] if known and level in self.groups else ""
            for level, band, known in zip(levels.tolist(), bands, np.isfinite(counts).tolist(), strict=True)
        ]
