"""The model behind the pages and routes."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

import eroc
from eroc.risk.model import Model


@cache
def served_model() -> Model:
    """The model chosen by whoever runs the server, loaded once per process."""
    model = eroc.load(os.environ.get("EROC_MODEL") or None)
    model.warm_up()
    return model


def current_model() -> Model:
    """The model that this visitor's pages use. Pages get it here and nowhere else."""
    return served_model()


@asynccontextmanager
async def model_ready(_app: object) -> AsyncIterator[None]:
    """Load before listening, so that a bad model stops the server and no visitor waits for a kernel."""
    served_model()
    yield
