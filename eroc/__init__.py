"""Calibrated, explained risk of early recurrence after oesophagectomy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from eroc.errors import ErocError

if TYPE_CHECKING:
    from os import PathLike

    from eroc.risk.model import Model

__all__ = ["ErocError", "load"]


def load(folder: str | PathLike[str] | None = None) -> Model:
    """Open and check a model folder or its zip; without one, the reference model."""
    # Imported late so that `eroc --help` needs neither pandas nor numba.
    from eroc.locations import REFERENCE_MODEL
    from eroc.risk.folder import load_model

    return load_model(REFERENCE_MODEL if folder is None else folder)
