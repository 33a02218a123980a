"""Score a list of patients."""

import argparse
import sys
from pathlib import Path

import eroc
from eroc.cli.shared import (
    add_file_arguments,
    add_model_argument,
    inputs_of,
    mapping_of,
    progress_bar,
    say,
    say_refusals,
)
from eroc.errors import ErocError
from eroc.files import write_whole
from eroc.startup import starting_up

_OTHER_WORKBOOKS = (".xls", ".xlsb", ".xlsm", ".ods")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    add_model_argument(parser)
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="a .csv or .xlsx file (default: CSV on standard output)"
    )
    parser.add_argument("--explain", action="store_true", help="add each field's Shapley value")


def run(args: argparse.Namespace) -> int:
    with starting_up():
        from eroc.reading.tables import read_bytes, read_table
        from eroc.reports.spreadsheets import to_csv
        from eroc.workflows.inputs import check_inputs_kept
        from eroc.workflows.predict import score_list

        model = eroc.load(args.model)
    suffix = args.out.suffix.lower() if args.out else ""
    if suffix in _OTHER_WORKBOOKS:
        raise ErocError(f"--out cannot write {suffix} files. End the name with .xlsx for Excel, or with .csv.")
    content = read_bytes(args.file)
    if args.out:
        check_inputs_kept([args.out], inputs_of(args))
    mapping = mapping_of(args, model.study)
    scored = score_list(model, read_table(content, model.study, mapping), mapping, args.explain, progress_bar)
    if suffix == ".xlsx":
        from eroc.reports.workbooks import to_excel

        output = to_excel(scored.joined())
    else:
        output = to_csv(scored.joined()).encode()
    refusals = scored.refusals()
    total = len(scored.results)
    any_scored = len(refusals) < total
    if not args.out:
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()
    elif any_scored:
        write_whole(args.out, output)
    say_refusals(refusals)
    say("\n".join(scored.account.in_words()))
    say(f"Scored {total - len(refusals):,} of {total:,} patients with {model.byline}")
    if args.out and not any_scored:
        say(f"Nothing was written to {args.out}.")
    return 0 if not refusals else 1 if any_scored else 2
