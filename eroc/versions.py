"""The versions of EROC and of the software that computes its figures."""

import platform
from importlib import metadata

VERSION = "0.2.0"  # the build reads it from here

# Each library, and the distributions that may provide it.
_LIBRARIES = {
    "numpy": ["numpy"],
    "pandas": ["pandas"],
    "scipy": ["scipy"],
    "scikit-learn": ["scikit-learn"],
    "xgboost": ["xgboost-cpu", "xgboost"],
    "numba": ["numba"],
}


def software_versions() -> dict[str, str]:
    """By name. They are read from the installation's records, so no library is imported."""
    libraries = {name: _installed_version(distributions) for name, distributions in _LIBRARIES.items()}
    return {"EROC": VERSION, "Python": platform.python_version(), **libraries}


def _installed_version(distributions: list[str]) -> str:
    found = (each.version for name in distributions for each in metadata.distributions(name=name))
    return next(found, "not installed")
