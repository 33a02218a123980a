import os
from pathlib import Path

import pandas as pd
import pytest
import simulator

import eroc
from eroc.cli.main import main

SHARED = Path(os.environ.get("EROC_SHARED", Path(__file__).resolve().parents[2] / "shared"))


@pytest.fixture(scope="session")
def model():
    return eroc.load()


@pytest.fixture(scope="session")
def cohort():
    """Simulated patients that the reference model has not seen."""
    return simulator.simulate(5000, seed=101)


@pytest.fixture
def patient(model):
    """Builds a one-row frame: the paper's second patient, with any changes."""
    return lambda **changes: pd.DataFrame([model.study.examples[1].patient | changes])


@pytest.fixture(scope="session")
def real_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the public cohorts are not beside this checkout")
    return SHARED / "data"


@pytest.fixture
def command(capsys):
    """Runs `eroc` and gives its exit status, standard output and standard error."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run
