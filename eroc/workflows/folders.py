"""What commands leave in their output folder."""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from eroc.errors import ErocError
from eroc.files import write_whole
from eroc.reading.account import Account
from eroc.reports.about import about
from eroc.reports.document import Document
from eroc.reports.rendering import to_html, to_markdown
from eroc.risk.curves import SERVED_CURVE
from eroc.risk.folder import MANIFEST, save_model
from eroc.risk.model import Model

CARD, PREDICTIONS, SCORES = "MODEL_CARD.md", "predictions.csv", "scores.csv"


def check_output_folder(folder: Path, source: Path, for_model: bool) -> None:
    """Find out now, not after minutes of work, that the results could not be kept."""
    if source.resolve() in [(folder / name).resolve() for name in (PREDICTIONS, SCORES)]:
        raise ErocError(f"The results would overwrite {source}. Choose another --out.")
    if for_model and (rows := next((name for name in (PREDICTIONS, SCORES) if (folder / name).exists()), None)):
        raise ErocError(
            f"{folder} holds patients' rows in {rows}, which a model folder must not. Choose another --out."
        )
    if (folder / MANIFEST).exists():
        if not for_model:
            raise ErocError(f"{folder} holds a model, whose own report would be overwritten. Choose another --out.")
        if b'"provenance"' not in (folder / MANIFEST).read_bytes():
            raise ErocError(
                f"{folder / MANIFEST} is not an EROC model's and would be overwritten. Choose another --out."
            )
    nearest = next(path for path in [folder.absolute(), *folder.absolute().parents] if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise ErocError(f"Cannot write to {folder}: {error.strerror}.") from error


def concordance_of(curve_figures: dict[str, Any] | None) -> dict[str, Any]:
    """The curve's entry in the headline of metrics.json."""
    return {"c_index": curve_figures["models"][SERVED_CURVE]["c_index"]} if curve_figures else {}


def report_files(document: Document, metrics: dict[str, Any], account: Account | None = None) -> dict[str, bytes]:
    metrics = metrics | ({"reading": asdict(account)} if account else {})
    return {"report.html": to_html(document).encode(), "metrics.json": (json.dumps(metrics, indent=1) + "\n").encode()}


def card_file(model: Model) -> dict[str, bytes]:
    return {CARD: to_markdown(about(model)).encode()}


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        write_whole(folder / name, content)


def write_model(folder: Path, model: Model, reports: dict[str, bytes]) -> None:
    files = card_file(model) | reports
    save_model(model, folder)
    write_files(folder, files)
