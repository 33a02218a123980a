"""Simple classifiers, to show what the ensemble is being measured against."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from eroc.arrays import Array
from eroc.fitting.model import Fit
from eroc.reading.outcomes import Outcomes

COMPARATORS = ("Nearest neighbours", "Linear SVM", "Linear discriminant analysis")


def comparator_scores(fitted: Fit, outcomes: Outcomes, values: Array) -> Array:
    """A row of scores for each of COMPARATORS. They take no weights, so patients lost early are left out."""
    design = fitted.ensemble.learners.encoding.design
    known = ~outcomes.lost
    sizes = [size for size in (2, 5, 15, 45, 135) if size < known.sum() / 2]
    classifiers = [
        GridSearchCV(KNeighborsClassifier(), {"n_neighbors": sizes}, scoring="roc_auc"),
        GridSearchCV(LinearSVC(dual=False), {"C": [0.001, 0.03, 1]}, scoring="roc_auc"),
        LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
    ]
    completions = fitted.population.complete(values)
    scores = []
    for classifier in classifiers:
        model = make_pipeline(StandardScaler(), classifier).fit(design(fitted.imputed[known]), outcomes.event[known])
        asked = design(completions.values)
        score = (
            model.decision_function(asked) if hasattr(model, "decision_function") else model.predict_proba(asked)[:, 1]
        )
        scores.append(completions.mean(score))
    return np.array(scores)
