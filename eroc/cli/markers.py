"""Research: test whether markers, such as radiomics or genes, predict an outcome or add to the clinical fields."""

from __future__ import annotations

import argparse
import hashlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from eroc.cli.shared import (
    add_cohort_arguments,
    add_worker_arguments,
    at_least,
    cohort_of,
    inputs_of,
    mapping_of,
    progress_bar,
    say,
)
from eroc.errors import ErocError

if TYPE_CHECKING:
    from eroc.analyses.marker_samples import Samples
    from eroc.reading.mapping import Mapping
    from eroc.reading.markers import Markers
    from eroc.study.definition import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cohort_arguments(parser)
    parser.add_argument(
        "--outcome", default="", metavar="COLUMN", help="a yes or no; with --cohort, the study's by default"
    )
    parser.add_argument("--pairs", action="store_true", help="build a gene-pair signature instead")
    parser.add_argument(
        "--transposed", action="store_true", help="the files have a row per marker and a column per sample"
    )
    parser.add_argument("--ignore", action="append", default=[], metavar="COLUMN", help="not a marker; may be repeated")
    parser.add_argument(
        "--keep", action="append", default=[], metavar="COLUMN", help="a marker, however it looks; may be repeated"
    )
    other = parser.add_mutually_exclusive_group()
    other.add_argument("--test", type=Path, metavar="FILE", help="other samples to test on")
    other.add_argument("--cohort", type=Path, metavar="FILE", help="clinical fields to compare with, joined on id")
    other.add_argument("--signature", type=Path, metavar="FILE", help="only score FILE with this saved signature")
    parser.add_argument("--study", type=Path, metavar="TOML", help="the cohort's study (default: the EROC study)")
    parser.add_argument("--repeats", type=at_least(1, 100), default=5, metavar="N", help="of 10 folds (default: 5)")
    parser.add_argument("--cost", type=float, default=4.0, help="of a missed event, in false alarms (default: 4)")
    parser.add_argument("--prevalence", type=float, help="for the cut point (default: the samples' own)")
    add_worker_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from eroc.analyses.marker_samples import own_outcome
    from eroc.analyses.markers import Plan
    from eroc.fitting.workers import Workers, cluster, on_one_thread
    from eroc.reports.markers import conclusion, terminal_notes
    from eroc.study.loading import load_study
    from eroc.workflows.folders import REPORT_OUTPUTS, SCORES, check_output_folder, write_files
    from eroc.workflows.markers import analyse

    if not (0 < args.cost < 1e6 and (args.prevalence is None or 0 < args.prevalence < 1)):
        raise ErocError("--cost must be above 0, and --prevalence between 0 and 1.")
    if not (args.outcome or args.cohort or args.signature):
        raise ErocError("Name the outcome's column with --outcome, or give a --cohort that has the outcome.")
    check_output_folder(
        args.out, inputs_of(args), for_model=False, names=[SCORES] if args.signature else REPORT_OUTPUTS
    )
    study = load_study(args.study)
    mapping = mapping_of(args, study, args.outcome)
    if args.signature:
        return _score(args, study, mapping)
    markers, file_hash = _read(args.file, args, study, mapping, args.keep)
    samples = _join(args, markers, study, mapping) if args.cohort else own_outcome(markers, args.outcome, mapping)
    test = None
    if args.test:
        # The training file settles what is a marker.
        test = own_outcome(_read(args.test, args, study, mapping, markers.names)[0], args.outcome, mapping)
    plan = Plan(args.pairs, args.repeats, args.seed, args.cost, args.prevalence, tuple(args.keep), mapping)
    # Pairs alone take less time than starting a worker does.
    workers = Workers(1 if args.pairs and not args.cohort else args.workers, progress_bar)
    with cluster(args.scheduler):
        result, files, left_out = on_one_thread(partial(analyse, samples, test, plan, workers, file_hash))
    write_files(args.out, files, say)
    say("\n".join([*terminal_notes(result, left_out), conclusion(result)]))
    say(f"The full report is {args.out / 'report.html'}.")
    return 1 if samples.clinical and samples.clinical.refusals else 0


def _read(path: Path, args: argparse.Namespace, study: Study, mapping: Mapping, kept: list[str]) -> tuple[Markers, str]:
    from eroc.reading.markers import MARKER_LIMITS, read_markers
    from eroc.reading.tables import read_bytes

    content = read_bytes(path, MARKER_LIMITS)
    reserved = [
        *args.ignore,
        *study.outcome.columns,
        *(header for headers in study.outcome.headers.values() for header in headers),
    ]
    markers = read_markers(content, args.outcome, mapping, reserved, args.transposed, kept)
    return markers, hashlib.sha256(content).hexdigest()


def _join(args: argparse.Namespace, markers: Markers, study: Study, mapping: Mapping) -> Samples:
    from eroc.analyses.marker_samples import joined
    from eroc.study.spelling import header_key

    from_study = not args.outcome or header_key(args.outcome) in map(header_key, study.outcome.columns)
    if not from_study and markers.outcome is None:
        raise ErocError(f"'{args.outcome}' is neither a column of {args.file} nor the study's outcome.")
    cohort, _ = cohort_of(args.cohort, args, study, needs_outcome=from_study)
    return joined(markers, cohort, None if from_study else args.outcome, mapping)


def _score(args: argparse.Namespace, study: Study, mapping: Mapping) -> int:
    from eroc.reading.tables import read_bytes
    from eroc.reports.markers import NOTICE
    from eroc.reports.spreadsheets import to_csv
    from eroc.risk.signature import parse_signature
    from eroc.workflows.folders import SCORES, write_files
    from eroc.workflows.markers import score_samples

    signature = parse_signature(read_bytes(args.signature))
    markers, _ = _read(args.file, args, study, mapping, signature.markers)
    if markers.sheet:
        say(f"Read the sheet '{markers.sheet}'.")
    scores = score_samples(signature, markers)
    write_files(args.out, {SCORES: to_csv(scores).encode()})
    say(f"Scored {scores['risk'].count():,} of {len(scores):,} samples in {args.out / SCORES}. {NOTICE}")
    return 1 if scores["risk"].isna().any() else 0
