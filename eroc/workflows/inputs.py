"""No command overwrites what it reads."""

from collections.abc import Iterable
from pathlib import Path

from eroc.errors import ErocError
from eroc.risk.folder import MANIFEST, array_files

CARD = "MODEL_CARD.md"
REPORTS = ["report.html", "metrics.json"]


def model_names(folder: Path) -> list[str]:
    return [*array_files(folder), MANIFEST, CARD, *REPORTS]


def check_inputs_kept(outputs: Iterable[Path], inputs: Iterable[Path], option: str = "--out") -> None:
    """An input that is a folder is a model, and stands for that model's files."""
    existing = [path for path in outputs if path.is_file()]
    for source in inputs:
        files = [source / name for name in model_names(source)] if source.is_dir() else [source]
        for file in filter(Path.exists, files):
            if any(map(file.samefile, existing)):
                raise ErocError(
                    f"The output is the input file {file}, and would overwrite it. Choose another {option}."
                )
