"""Log-loss on public cohorts, beside the plain ensemble and logistic regression, on the same fixed folds.

Usage: python benchmarks/real_cohorts.py [REPEATS]
"""

import sys
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import plain_ensemble, public_cohort

from eroc.arrays import Array, logit
from eroc.fitting.comparison import fit_rivals
from eroc.fitting.workers import Workers, stream
from eroc.metrics.scores import log_losses
from eroc.reading.cohort import Cohort
from eroc.study.encoding import Encoding

FOLDS, FOLD_SEED = 5, 2027
PEER_FLOOR = 0.005  # the peer gives risks of exactly 0 and 1, whose log-loss would be infinite


def fold_losses(cohort: Cohort, training: Array, held: Array, number: int) -> Array:
    columns, event = Encoding.of(cohort.study).spread(cohort.values), cohort.outcomes.event
    copies = np.bincount(training, minlength=len(cohort))
    ours = fit_rivals(cohort, copies, stream(0, "benchmark", number)).fit.ensemble.risk(cohort.values[held])
    peer = plain_ensemble().fit(columns[training], event[training])(columns[held]).clip(PEER_FLOOR, 1 - PEER_FLOOR)
    logistic = make_pipeline(StandardScaler(), LogisticRegression(C=np.inf, max_iter=1000))
    simple = logistic.fit(columns[training], event[training]).predict_proba(columns[held])[:, 1]
    return log_losses(event[held], logit(np.array([ours, peer, simple])))


def main(repeats: int = 3) -> None:
    for name in ("colon", "metabric"):
        cohort = public_cohort(name)
        cohort = cohort.take(~cohort.outcomes.lost)  # the peers take neither unknowns nor weights
        folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=FOLD_SEED)
        splits = list(folds.split(cohort.values, cohort.outcomes.event))
        tasks = [partial(fold_losses, cohort, seen, held, number) for number, (seen, held) in enumerate(splits)]
        losses = np.zeros((3, len(cohort)))
        for (_, held), found in zip(splits, Workers().run(name, tasks), strict=True):
            losses[:, held] += found / repeats
        print(f"{name}: {len(cohort)} complete cases, {cohort.events} events. Log-loss {losses[0].mean():.4f}")
        for peer, theirs in zip(("plain ensemble", "logistic regression"), losses[1:], strict=True):
            gap = losses[0] - theirs
            error = gap.std(ddof=1) / np.sqrt(len(gap))
            print(f"  {peer:<20} {theirs.mean():.4f}  difference {gap.mean():+.4f}, paired standard error {error:.4f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
