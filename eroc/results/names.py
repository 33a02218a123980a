"""The names under which each model's results are stored."""

ENSEMBLE = "Ensemble"
UNSCALED = "Ensemble before scaling"
LOGISTIC = "Logistic regression"
LEARNER_NAMES = ("Elastic net", "Random forest", "XGBoost")
COMPARED = (ENSEMBLE, UNSCALED, *LEARNER_NAMES, LOGISTIC)

SERVED_CURVE = "The blend, as served"
SURVIVAL_NAMES = ("Cox regression", "Survival forest", "XGBoost AFT")
COMPARED_CURVES = (SERVED_CURVE, *SURVIVAL_NAMES)

THIS_MODEL = "This model"  # among the policies of a decision curve
