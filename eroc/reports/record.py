"""What a reader needs to repeat an analysis."""

from eroc.reports.document import Grid
from eroc.results.origin import Origin


def record_grid(origin: Origin, seed: int, model: str = "", date: str = "") -> Grid:
    entries = {
        "Model": model,
        "File's SHA-256": origin.file_hash,
        "Seed": str(seed),
        "Date": date,
        "Software": ", ".join(f"{name} {version}" for name, version in origin.software.items()),
    }
    rows = [[name, value] for name, value in entries.items() if value]
    return Grid(["Record", "Value"], rows, "What is needed to repeat this analysis")
