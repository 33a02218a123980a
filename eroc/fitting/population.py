"""Fitting the population model by expectation-maximisation, which takes missing values as they come.

It is a mixture of latent classes, within each of which the fields are independent:

    P(patient) = sum over classes of share * product over known fields of P(group | class) P(value | group).
"""

from dataclasses import replace

import numpy as np
from scipy.stats import qmc

from eroc.arrays import Array
from eroc.fitting.imputation import redraw
from eroc.fitting.sample import MOST_BINS, cut_points
from eroc.risk.population import COMPLETIONS, Population, upper_bounds
from eroc.study.definition import Predictor, Study

_MOST_CLASSES = 32
_STEPS = 150
_PRIOR_PATIENTS = 3.0  # drawn from the whole cohort into every class, so that no class describes a single patient
_GROUPS_PER_NUMBER = 8  # classes differ by broad group, and share the spread within a group


def fit_population(
    study: Study, values: Array, outcome: Array, random: np.random.Generator
) -> tuple[Population, Array]:
    """The model, and the patients with their unknowns imputed.

    The outcome (NaN where unknown) informs the imputation, which would otherwise weaken every effect. It is no
    part of the model returned.
    """
    table = np.column_stack([values, outcome])
    predictors = [*study.predictors, Predictor("outcome", "category", "", levels=["no", "yes"])]
    fields = [_Field(predictor, column) for predictor, column in zip(predictors, table.T, strict=True)]
    shares, by_group = _classes(fields, len(table), random)
    support = np.full((len(fields), MOST_BINS), np.inf)
    chances = np.zeros((*support.shape, len(shares)))  # (fields, values, classes)
    for index, (field, chance) in enumerate(zip(fields, by_group, strict=True)):
        support[index, : len(field.support)] = field.support
        chances[index, : len(field.support)] = chance[field.group] * field.share_of_group[:, None]
    quantiles = _even_quantiles(len(study.names), random)
    population = Population(shares, support[:-1], chances[:-1], quantiles, upper_bounds(study))
    with_outcome = replace(population, support=support, chances=chances, at_most=np.append(population.at_most, -1))
    imputed = with_outcome.impute(table, random)[:, :-1]
    return population, redraw(study, imputed, np.isnan(values), outcome, random)


def _even_quantiles(predictors: int, random: np.random.Generator) -> Array:
    """(completions, predictors). Ranks make each column an exact grid; Halton points spread the columns jointly."""
    points = qmc.Halton(predictors, rng=random).random(COMPLETIONS)
    ranks: Array = points.argsort(axis=0).argsort(axis=0)
    return (ranks + 0.5) / COMPLETIONS


class _Field:
    """One column, reduced to a short list of values in a few groups."""

    support: Array  # (values)
    group: Array  # (values): the group of each
    share_of_group: Array  # (values): P(value | group)
    group_share: Array  # (groups): P(group) in the whole cohort
    indicators: Array  # (patients, groups): 1 at the patient's group; all 0 if unknown, so it drops out of every sum

    def __init__(self, predictor: Predictor, column: Array) -> None:
        known = ~np.isnan(column)
        seen = column[known] if known.any() else np.array([np.mean(predictor.range or [0]) // 1])
        if predictor.levels:
            self.support = np.arange(len(predictor.levels), dtype=float)
            self.group = np.arange(len(predictor.levels))
            place = seen.astype(int)
        else:
            self.support = _typical_values(seen, predictor)
            place = np.searchsorted((self.support[:-1] + self.support[1:]) / 2, seen)
            self.group = np.searchsorted(cut_points(self.support[place], _GROUPS_PER_NUMBER), self.support)
        counts = np.bincount(place, minlength=len(self.support)) + 1e-3
        self.group_share = np.bincount(self.group, counts) / counts.sum()
        self.share_of_group = counts / counts.sum() / self.group_share[self.group]
        self.indicators = np.zeros((len(column), len(self.group_share)))
        self.indicators[known.nonzero()[0], self.group[place]] = 1


def _typical_values(seen: Array, predictor: Predictor) -> Array:
    """The median of each bin, rounded so that it is nobody's exact measurement."""
    bins = np.searchsorted(cut_points(seen, MOST_BINS), seen)
    medians = [np.quantile(seen[bins == number], 0.5, method="lower") for number in np.unique(bins)]
    decimals = max(0, 2 - int(np.floor(np.log10(np.ptp(seen) or 1.0))))
    typical: Array = np.unique(np.clip(np.round(medians, decimals), predictor.range[0], predictor.range[1]))
    return typical


def _classes(fields: list[_Field], patients: int, random: np.random.Generator) -> tuple[Array, list[Array]]:
    """The shares (classes), and for each field P(group | class) as (groups, classes).

    Expectation-maximisation (Dempster, Laird and Rubin 1977) from random memberships (patients, classes). The fields'
    groups lie side by side, so each half of a step is one matrix product.
    """
    classes = int(np.clip(np.sqrt(patients) / 5, 1, _MOST_CLASSES))
    indicators = np.hstack([field.indicators for field in fields])
    prior = _PRIOR_PATIENTS * np.concatenate([field.group_share for field in fields])[:, None]
    sizes = [len(field.group_share) for field in fields]
    starts = np.cumsum([0, *sizes[:-1]])
    membership = random.dirichlet(np.ones(classes), patients)
    for _ in range(_STEPS):
        # Maximisation: each class's frequencies, with patients weighted by their membership.
        counts = indicators.T @ membership + prior
        chances = counts / np.add.reduceat(counts, starts).repeat(sizes, axis=0)
        shares = (membership.sum(axis=0) + 1e-3) / (patients + 1e-3 * classes)
        # Expectation: membership by Bayes' rule.
        log_likelihood = indicators @ np.log(chances) + np.log(shares)
        membership = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
        membership /= membership.sum(axis=1, keepdims=True)
    return shares, np.split(chances, starts[1:])
