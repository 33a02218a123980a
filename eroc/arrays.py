"""Array types, log-odds arithmetic, and the decorator that compiles inner loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

Z95 = 1.959963984540054


def expit(log_odds: Array) -> Array:
    return 1.0 / (1.0 + np.exp(-log_odds))


def logit(risk: Array) -> Array:
    log_odds: Array = np.log(risk / (1.0 - risk))
    return log_odds


def chunks(values: Array, size: int) -> list[Array]:
    return np.split(values, range(size, len(values), size))


def kernel(function: Function) -> Function:
    """Compile with numba, releasing the GIL so that visitors and worker threads run side by side."""
    import numba

    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # nowhere to write the cache, as on a read-only file system
        return cast(Function, numba.njit(**options)(function))
