"""The names under which results are stored. Reports import these without importing the learners."""

from eroc.risk.ensemble import LEARNER_NAMES

ENSEMBLE, UNSCALED, LOGISTIC = "Ensemble", "Ensemble before scaling", "Logistic regression"
COMPARED = (ENSEMBLE, UNSCALED, *LEARNER_NAMES, LOGISTIC)
