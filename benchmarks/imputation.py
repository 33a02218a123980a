"""How much of each effect survives imputation, when 40% of treatment and of invasion are blank. About 20 seconds."""

import numpy as np
import simulator

from eroc.arrays import Array
from eroc.fitting.population import fit_population
from eroc.metrics.logistic import fit_logistic, with_intercept
from eroc.reading.reader import check_patients
from eroc.study.encoding import Encoding
from eroc.study.loading import load_study

STUDY = load_study()
BLANKED = [STUDY.names.index(name) for name in ("neoadjuvant", "vascular_invasion")]
# The chance of a blank without recurrence, and with it.
MECHANISMS = {"at random": (0.4, 0.4), "commoner among those who recur": (0.3, 0.6)}
PATIENTS, COHORTS, TOLERANCE = 812, 200, 0.1


def effects(values: Array, outcome: Array) -> Array:
    """Log odds ratios of the blanked fields, by logistic regression on every field."""
    coefficients = fit_logistic(with_intercept(Encoding.of(STUDY).design(values)), outcome, np.ones(len(outcome)))
    return coefficients[1:][BLANKED]


def kept_shares(chances: tuple[float, float], cohorts: int, seed: int = 0) -> Array:
    """The mean effect in the imputed data, over that in the complete data."""
    pool = simulator.simulate(50_000, seed=130 + seed)
    everyone, risk = check_patients(STUDY, pool[STUDY.names]).values, pool["true_risk"].to_numpy()
    complete, imputed = [], []
    for cohort in range(cohorts):
        random = np.random.default_rng([seed, cohort])
        rows = random.choice(len(pool), PATIENTS, replace=False)
        values, outcome = everyone[rows], (random.random(PATIENTS) < risk[rows]).astype(float)
        complete.append(effects(values, outcome))
        for index in BLANKED:
            values[random.random(PATIENTS) < np.where(outcome, chances[1], chances[0]), index] = np.nan
        imputed.append(effects(fit_population(STUDY, values, outcome, random)[1], outcome))
    shares: Array = np.mean(imputed, axis=0) / np.mean(complete, axis=0)
    return shares


if __name__ == "__main__":
    for mechanism, blank_chances in MECHANISMS.items():
        treatment, invasion = found = kept_shares(blank_chances, COHORTS)
        verdict = "met" if np.abs(found - 1).max() <= TOLERANCE else "MISSED"
        print(f"Blank {mechanism:<32} treatment {treatment:.0%}, invasion {invasion:.0%}  target 90% to 110% {verdict}")
