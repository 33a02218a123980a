"""Starting quickly. Most of a short command's time goes on importing libraries."""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_UNUSED = "scipy.linalg.cython_blas"


@contextmanager
def starting_up() -> Iterator[None]:
    """For a process's first imports and its loading of the model."""
    # What is made now lasts as long as the process, so searching it for garbage, now or at exit, is wasted.
    gc.disable()
    try:
        _import_numba_without_blas()
        yield
    finally:
        gc.freeze()
        gc.enable()


def _import_numba_without_blas() -> None:
    """numba imports SciPy's BLAS just to see whether it is there. No kernel calls it, so let that one import fail."""
    if _UNUSED in sys.modules:
        return
    sys.modules[_UNUSED] = None  # type: ignore[assignment]
    try:
        importlib.import_module("numba.np.arraymath")
    finally:
        del sys.modules[_UNUSED]
