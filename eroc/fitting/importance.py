"""How much each field matters to each learner and to the ensemble."""

from dataclasses import replace

import numpy as np

from eroc.fitting.names import ENSEMBLE
from eroc.risk.ensemble import LEARNER_NAMES
from eroc.risk.model import Model


def importance(model: Model) -> dict[str, dict[str, float]]:
    """Each field's share, in per cent, of the mean absolute Shapley value over the background patients."""
    alone = [replace(model.ensemble, blend=only, calibrations=[]) for only in np.eye(len(LEARNER_NAMES))]
    shares = {}
    for name, ensemble in zip((ENSEMBLE, *LEARNER_NAMES), (model.ensemble, *alone), strict=True):
        sizes = np.abs(replace(model, ensemble=ensemble).contributions(model.background_values)).mean(axis=0)
        percentages = 100 * sizes / max(sizes.sum(), 1e-9)
        shares[name] = dict(zip(model.study.names, percentages.round(2).tolist(), strict=True))
    return shares
