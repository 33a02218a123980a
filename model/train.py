"""Rebuild the reference model and the demo cohort in artifacts/."""

import argparse
import sys
from pathlib import Path

import simulator
from reference import build_reference
from threadpoolctl import threadpool_limits

from eroc.files import write_whole
from eroc.locations import DEMO_COHORT, REFERENCE_MODEL
from eroc.risk.folder import save_model


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=REFERENCE_MODEL, metavar="DIR")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    args = parser.parse_args()
    print("Simulating, tuning and fitting; this takes a few minutes.", file=sys.stderr)
    with threadpool_limits(1):  # sums then run in one order, whatever the number of cores
        model = build_reference(args.seed)
    save_model(model, args.out)
    demo = simulator.demo_cohort(args.seed).assign(simulated="yes")
    write_whole(args.out / DEMO_COHORT.name, demo.to_csv(index=False, lineterminator="\n"))
    print(f"Wrote {model.label} to {args.out}.", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
