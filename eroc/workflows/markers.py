"""The files of `eroc markers`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from eroc.analyses.marker_samples import Samples
from eroc.analyses.markers import MarkerAnalysis, Plan, analyse_markers
from eroc.fitting.workers import Workers
from eroc.reading.markers import Markers
from eroc.reports.markers import conclusion, marker_report
from eroc.reports.spreadsheets import to_csv
from eroc.results.headline import marker_headline
from eroc.results.markers import MarkerResult
from eroc.risk.signature import Signature
from eroc.workflows.folders import PREDICTIONS, SIGNATURE, report_files


class Analysed(NamedTuple):
    result: MarkerResult
    files: dict[str, bytes]
    left_out: dict[str, list[str]]


def analyse(samples: Samples, test: Samples | None, plan: Plan, workers: Workers, file_hash: str) -> Analysed:
    found = analyse_markers(samples, test, plan, workers, file_hash)
    return Analysed(found.result, _files(found, samples), found.left_out)


def _files(found: MarkerAnalysis, samples: Samples) -> dict[str, bytes]:
    result = found.result
    signature = found.signature
    columns = {
        "row": samples.markers.rows,
        "id": samples.markers.ids,
        "outcome": np.where(samples.outcomes.lost, np.nan, samples.outcomes.event),
    }
    columns |= {f"{name}, repeat {i}": risk for name, each in found.risks.items() for i, risk in enumerate(each, 1)}
    files = report_files(marker_report(result, signature), marker_headline(result, conclusion(result)))
    files[PREDICTIONS] = to_csv(pd.DataFrame(columns)).encode()
    if signature:
        files[SIGNATURE] = signature.to_json().encode()
    return files


def score_samples(signature: Signature, markers: Markers) -> pd.DataFrame:
    risks = signature.risks(markers.columns(signature.markers))
    problems = np.where(np.isnan(risks), "A marker that the signature needs is missing.", "")
    return pd.DataFrame({"row": markers.rows, "id": markers.ids, "risk": risks, "problem": problems})
