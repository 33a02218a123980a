"""Array types, log-odds arithmetic, and the decorator that compiles inner loops."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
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

    jit = partial(numba.njit, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
    # numba's cache notices only changes to the kernel's own file, so the rest of what it compiles in goes in its name.
    function.__qualname__ += f"_{_digest_of_sources(function)}"
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:  # nowhere to write the cache, as on a read-only file system
        return cast(Function, jit()(function))


def _digest_of_sources(function: Callable[..., Any]) -> str:
    """Of its own file, the constants in its module, and the kernels that the module takes from others."""
    parts = [_digest_of_file(function.__code__.co_filename)]  # numba crashes on an old entry for a type since renamed
    for name, value in function.__globals__.items():
        if isinstance(value, int | float) and not name.startswith("__"):
            parts.append(f"{name} = {value!r}")
        elif (called := getattr(value, "py_func", None)) and called.__module__ != function.__module__:
            parts += [called.__qualname__, _digest_of_file(called.__code__.co_filename)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:8]


@cache
def _digest_of_file(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
