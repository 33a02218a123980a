"""Rebuild the reference model and the demo cohort in artifacts/. Given a cohort file, do as `eroc train` does."""

import argparse
import sys
from functools import partial
from pathlib import Path

import simulator
from follow_up import with_follow_up
from reference import build_reference

from eroc.cli.main import main as eroc_command
from eroc.fitting.workers import on_one_thread
from eroc.locations import DEMO_COHORT, REFERENCE_MODEL
from eroc.workflows.folders import write_model


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, usage="%(prog)s [FILE] [--out DIR] [--seed N] ...")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: artifacts/, or local-model/ given a FILE")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    args, for_training = parser.parse_known_args()
    if for_training:
        return eroc_command(["train", *for_training, "--out", str(args.out or "local-model"), "--seed", str(args.seed)])
    print("Simulating, tuning and fitting; this takes a few minutes.", file=sys.stderr)
    model = on_one_thread(partial(build_reference, args.seed))
    folder = args.out or REFERENCE_MODEL
    demo = (
        with_follow_up(simulator.demo_cohort(args.seed), args.seed)
        .assign(simulated="yes")
        .to_csv(index=False, lineterminator="\n")
    )
    keep_previous = folder.resolve() != REFERENCE_MODEL.resolve()  # version control keeps those
    write_model(folder, model, {DEMO_COHORT.name: demo.encode()}, partial(print, file=sys.stderr), keep_previous)
    print(f"Wrote {model.label} to {folder}.", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
