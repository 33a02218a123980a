"""Top-scoring gene pairs, after the sig2trial method of Patil and Leek.

Only a sample's own ordering of its genes is ever used, so no monotone rescaling of a sample changes the result.
"""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata
from sklearn.tree import DecisionTreeRegressor

from eroc.arrays import Array, logit
from eroc.errors import ErocError
from eroc.fitting.markers.wide import Scored, Targets
from eroc.metrics.folds import splits, stratified_folds
from eroc.risk.signature import Node, Signature

PAIRS = 5
_CONTROLS = 40
_BANDS = 4
_DEPTH = 3
_INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Ranks:
    """Each sample's genes, ranked within it."""

    names: list[str]
    values: Array  # samples by genes

    @classmethod
    def of(cls, names: list[str], values: Array) -> "Ranks":
        """Genes missing from any sample are left out: an imputed value would depend on that sample's scale."""
        whole = np.flatnonzero(~np.isnan(values).any(axis=0))
        if len(whole) < 2:
            raise ErocError("Gene pairs need at least two markers that every sample has.")
        return cls([names[i] for i in whole], rankdata(values[:, whole], axis=1).astype(np.float32))

    def take(self, rows: Array) -> "Ranks":
        return Ranks(self.names, self.values[rows])

    def risks(self, signature: Signature) -> Array:
        return signature.risks(self.values[:, [self.names.index(name) for name in signature.markers]])


def empirical_controls(ranks: Array) -> Array:
    """Within each band of average rank, the steadiest genes paired with the most variable. No outcome is used.

    `ranks` is samples by genes. The result is pairs by 2, and holds the genes' places.
    """
    spread = ranks.std(axis=0)
    pairs = []
    for band in np.array_split(ranks.mean(axis=0).argsort(kind="stable"), np.clip(ranks.shape[1] // 32, 1, _BANDS)):
        ordered = band[spread[band].argsort(kind="stable")]
        each = min(_CONTROLS, len(band) // 2)
        pairs += [(steady, variable) for steady in ordered[:each] for variable in ordered[-each:]]
    return np.array(pairs)


def _choose(indicators: Array, training: Targets) -> list[int]:
    """One at a time, the pair that adds most to a linear regression on those already chosen.

    `indicators` is samples by pairs. Column x lowers the residual sum of squares by (xᵀy)² / xᵀx. Once chosen, it is
    projected out of y and of every other column, so nothing is refitted: forward selection by Gram-Schmidt (Chen,
    Billings and Luo 1989).
    """
    root = np.sqrt(training.weight)[:, None]
    chosen = []
    table = np.column_stack([indicators, training.outcome])
    table = root * (table - np.average(table, axis=0, weights=training.weight))
    for _ in range(PAIRS):
        sizes = (table[:, :-1] ** 2).sum(axis=0)
        gains = np.where(sizes > 1e-8, (table[:, -1] @ table[:, :-1]) ** 2 / np.maximum(sizes, 1e-8), 0)
        if gains.max() <= 1e-12:
            break
        best = int(gains.argmax())
        chosen.append(best)
        table -= np.outer(table[:, best], table[:, best] @ table / sizes[best])
    return chosen


def fit_signature(ranks: Ranks, training: Targets, outcome_name: str = "") -> Signature:
    """A regression tree on the chosen pairs. A node's risk is (events + 2 × overall rate) / (samples + 2)."""
    pairs = empirical_controls(ranks.values)
    indicators = ranks.values[:, pairs[:, 0]] < ranks.values[:, pairs[:, 1]]
    chosen = _choose(indicators, training) or [0]
    learner = DecisionTreeRegressor(max_depth=_DEPTH, min_samples_leaf=max(7, len(indicators) // 20), random_state=0)
    tree = learner.fit(indicators[:, chosen], *training).tree_
    rate = tree.value[0].item()
    nodes = []
    for place, weight in enumerate(tree.weighted_n_node_samples):
        # Two imagined samples at the overall rate keep a small leaf off 0 and 1.
        risk = float(np.clip((tree.value[place].item() * weight + 2 * rate) / (weight + 2), 1e-4, 1 - 1e-4))
        lower, higher = pairs[chosen[max(tree.feature[place], 0)]]
        question = (
            ranks.names[lower],
            ranks.names[higher],
            int(tree.children_right[place]),
            int(tree.children_left[place]),
        )
        samples = int(tree.n_node_samples[place])
        nodes.append(Node(risk, samples, *question) if tree.children_left[place] >= 0 else Node(risk, samples))
    return Signature(outcome_name, nodes)


def score_pairs(seen: Ranks, asked: Ranks, training: Targets, random: np.random.Generator) -> Scored:
    fold = stratified_folds(training.outcome, _INNER_FOLDS, random)
    unseen = np.empty(len(training.outcome))
    for others, held in splits(fold):
        rest = Targets(training.outcome[others], training.weight[others])
        unseen[held] = seen.take(held).risks(fit_signature(seen.take(others), rest))
    return Scored(logit(unseen), logit(asked.risks(fit_signature(seen, training))))
