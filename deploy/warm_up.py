"""Put every kernel that the pages and the Validate job use into numba's cache.

Usage: warm_up.py FOLDER, naming any model with curves: they use kernels that the shipped model does not.
"""

import os
import sys

import numpy as np

import eroc
from eroc.errors import ErocError
from eroc.reading.cohort_reader import read_cohort
from eroc.reading.tables import read_table
from eroc.risk.model import Model
from eroc.workflows.update import update_options
from eroc.workflows.validate import validate


def made_up_cohort(model: Model) -> bytes:
    """The model's synthetic patients, every other one with the event."""
    patients, outcome = model.background.copy(), model.study.outcome
    place = np.arange(len(patients))
    patients[outcome.event] = np.where(place % 2, "yes", "no")
    patients[outcome.time] = np.ceil(outcome.horizon * (np.where(place % 2, 0.1, 1.1) + 0.8 * place / len(place)))
    return patients.to_csv(index=False).encode()


def warm_up(model: Model) -> None:
    model.engine.warm_up()
    cohort = read_cohort(read_table(made_up_cohort(model), model.study), model.study)
    validate(model, cohort, "")
    update_options(model, cohort, "")


if __name__ == "__main__":
    try:
        eroc.load(os.environ.get("EROC_MODEL") or None).warm_up()
    except ErocError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    warm_up(eroc.load())
    warm_up(eroc.load(sys.argv[1]))
