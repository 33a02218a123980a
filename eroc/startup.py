"""Starting quickly. Most of a short command's time goes on importing libraries."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_UNUSED = "scipy.linalg.cython_blas"


@contextmanager
def starting_up() -> Iterator[None]:
    """For a process's first imports and its loading of the model."""
    # numba imports SciPy's BLAS just to see whether it is there. No kernel calls it, so let that import fail.
    hidden = _UNUSED not in sys.modules
    if hidden:
        sys.modules[_UNUSED] = None  # type: ignore[assignment]
    # What is made now lasts as long as the process, so searching it for garbage, now or at exit, is wasted.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        if hidden:
            del sys.modules[_UNUSED]
