"""The model that every interface calls."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from eroc.arrays import Array, chunks, expit
from eroc.errors import ErocError
from eroc.progress import Progress, silently
from eroc.reading.experience import Experience
from eroc.reading.mapping import NO_MAPPING, Mapping
from eroc.reading.patients import Patients, written_frame
from eroc.reading.reader import check_fields, check_patients
from eroc.results.lineage import Step
from eroc.results.summary import Summary
from eroc.risk.curves import Course, Curves
from eroc.risk.ensemble import Ensemble
from eroc.risk.population import Population
from eroc.risk.shapley import Explainer, TreeExplainer
from eroc.risk.uncertainty import Uncertainty
from eroc.study.definition import Study

if TYPE_CHECKING:
    import shap

RESULT_COLUMNS = ("risk", "risk_low", "risk_high", "stage", "unknown", "warning", "problem", "model")
NO_CURVE = (
    "This model gives no risk over time. That needs training on patients with follow-up times: each one's days to "
    "the event, death or last contact. Published summaries cannot supply them."
)
_PATIENTS_PER_CHUNK = 1024  # bounds memory, since each may have 100 completions
_EXPLAINED_PER_STEP = 256
_MOST_THREADS = 4


@dataclass(frozen=True)
class Provenance:
    name: str
    notice: str  # the line shown beside every result
    simulated: bool
    limits: list[str]


def in_chunks(work: Callable[[Array], Array], values: Array, size: int = _PATIENTS_PER_CHUNK) -> Array:
    """Run `work` over blocks of patients, on several threads, and join the results along the first axis."""
    if len(values) <= size:
        return work(values)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return np.concatenate(list(pool.map(work, chunks(values, size))))


def course_of(curves: Curves, ensemble: Ensemble, population: Population, horizon: float, values: Array) -> Array:
    """By patient, event (own, then competing) and day. With a horizon of 0, the curves are not scaled to the risk."""
    completions, learners = population.complete(values), ensemble.learners
    design, rows = learners.encoding.design(completions.values), learners.bins.rows(completions.values)
    risk = ensemble.risk(completions.values) if horizon else None
    return completions.mean(curves.incidences(design, rows, risk, horizon)).transpose(2, 0, 1)


def input_headers(headers: list[str], results: Collection[str]) -> list[str]:
    """The input's headers, with `_input` added to any that a result would overwrite."""
    taken, renamed = {*results, *headers}, []
    for header in headers:
        if header in results:
            while header in taken:
                header += "_input"
            taken.add(header)
        renamed.append(header)
    return renamed


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    study: Study
    provenance: Provenance
    ensemble: Ensemble
    uncertainty: Uncertainty
    population: Population
    background_values: Array
    fitted_ranges: Array  # the lowest and highest value of each predictor in training
    summary: Summary
    lineage: list[Step] = field(default_factory=list)
    version: str = ""
    curves: Curves | None = None

    def __repr__(self) -> str:
        return f"<{self.signature}>"

    @property
    def label(self) -> str:
        return f"{self.provenance.name} {self.version}" + (" (simulated)" if self.provenance.simulated else "")

    @property
    def signature(self) -> str:
        """What goes beside every result."""
        return f"{self.label}. {self.provenance.notice}"

    @property
    def background(self) -> pd.DataFrame:
        """The 100 synthetic patients that explanations start from."""
        return written_frame(self.study, self.background_values)

    @cached_property
    def base_risk(self) -> float:
        return float(self.ensemble.risk(self.background_values).mean())

    @cached_property
    def experience(self) -> Experience:
        # The population model expects about one patient at a level that one had, and almost none at any other.
        expected = self.summary.patients * (self.population.chances @ self.population.class_shares)
        unseen = [(expected[i, : len(each.levels)] < 0.1).nonzero()[0] for i, each in enumerate(self.study.predictors)]
        return Experience(self.fitted_ranges, {i: levels.tolist() for i, levels in enumerate(unseen) if len(levels)})

    def predict(self, frame: pd.DataFrame, mapping: Mapping = NO_MAPPING) -> pd.DataFrame:
        """The result columns for each row. A refused row has a `problem` and no risk."""
        return pd.DataFrame(self.results(self.check(frame, mapping)), index=frame.index, copy=False)

    def score(self, frame: pd.DataFrame) -> Array:
        """Risks of complete patients, without the checks that relate one field to another."""
        patients = check_fields(self.study, frame)
        for row, problems in patients.problems.items():
            raise ErocError(f"Row {frame.index[row]}: {problems[0].sentence()}")
        for row, predictor in np.argwhere(np.isnan(patients.values)):
            raise ErocError(f"Row {frame.index[row]}: {self.study.names[predictor]} is unknown; use predict for that.")
        return in_chunks(self.ensemble.risk, patients.values)

    def explain(self, frame: pd.DataFrame, mapping: Mapping = NO_MAPPING) -> shap.Explanation:
        """Shapley values in probability, a column per predictor; NaN for a refused row."""
        patients = self.check(frame, mapping)
        return self._explanation(patients, self.contributions(patients.values, patients.accepted), self.base_risk)

    def curve(
        self, frame: pd.DataFrame, days: Iterable[float], clear_days: float = 0, mapping: Mapping = NO_MAPPING
    ) -> pd.DataFrame:
        """The cumulative risk before each day, for a patient alive and clear at `clear_days`.

        NaN for a refused row, and for a day later than follow-up supports.
        """
        days, patients = list(days), self.check(frame, mapping)
        risks = np.full((len(frame), len(days)), np.nan)
        risks[patients.accepted] = self.course(patients.values[patients.accepted]).risk_by(
            np.array(days, float), clear_days
        )
        return pd.DataFrame(risks, frame.index, days)

    def explain_time(self, frame: pd.DataFrame, mapping: Mapping = NO_MAPPING) -> shap.Explanation:
        """Shapley values of the curve's accelerated failure time learner, in log days to the event."""
        patients, trees = self.check(frame, mapping), self._curves.failure_times.trees
        values = np.full(patients.values.shape, np.nan)
        values[patients.accepted] = self.time_contributions(patients.values[patients.accepted])
        return self._explanation(
            patients, values, trees.output(self.ensemble.learners.bins.rows(self.background_values)).mean()
        )

    def _explanation(self, patients: Patients, values: Array, base: float) -> shap.Explanation:
        import shap

        return shap.Explanation(
            values,
            base_values=np.where(patients.accepted, base, np.nan),
            data=patients.values,
            display_data=self.answers(patients),
            feature_names=list(self.study.names),
        )

    def check(self, frame: pd.DataFrame, mapping: Mapping = NO_MAPPING) -> Patients:
        return check_patients(self.study, frame, mapping, self.experience)

    def answers(self, patients: Patients) -> Array:
        """Each patient's levels and numbers as understood; None where unknown."""
        answers = patients.values.astype(object)
        for name, choices in patients.choices.items():
            answers[:, self.study.names.index(name)] = choices
        answers[np.isnan(patients.values)] = None
        return answers

    def results(self, patients: Patients) -> dict[str, Any]:
        accepted, count = patients.accepted, len(patients.values)
        numbers = np.full((count, 3), np.nan)
        numbers[accepted] = self.risks(patients.values[accepted])
        stages, unknown, warnings, problems = patients.stages(self.study), [""] * count, [""] * count, [""] * count
        for row, predictor in np.argwhere(np.isnan(patients.values)).tolist():
            unknown[row] += (", " if unknown[row] else "") + self.study.names[predictor]
        for row, messages in patients.warnings.items():
            warnings[row] = " ".join(messages)
        for row, faults in patients.problems.items():
            problems[row] = " ".join(fault.sentence() for fault in faults)
            stages[row] = unknown[row] = warnings[row] = ""
        texts = [
            pd.array(text, dtype="str") for text in (stages, unknown, warnings, problems, [self.signature] * count)
        ]
        return dict(zip(RESULT_COLUMNS, [*numbers.T, *texts], strict=True))

    def explanations(self, patients: Patients, progress: Progress = silently) -> dict[str, Array]:
        """The result columns that an explanation adds."""
        values, accepted = patients.values, patients.accepted
        steps = [slice(start, start + _EXPLAINED_PER_STEP) for start in range(0, len(values), _EXPLAINED_PER_STEP)]
        contributions = np.empty(values.shape)
        for step in progress(steps, "Explaining", len(steps)):
            contributions[step] = self.contributions(values[step], accepted[step])
        by_field = {f"shap_{name}": column for name, column in zip(self.study.names, contributions.T, strict=True)}
        return {"base_risk": np.where(accepted, self.base_risk, np.nan), **by_field}

    def risks(self, values: Array) -> Array:
        """A row per checked patient: the risk, then its lower and upper limit."""
        return in_chunks(self._risks, values)

    def _risks(self, values: Array) -> Array:
        completions = self.population.complete(values)
        log_odds = self.ensemble.log_odds(completions.values, completions.starts)
        design = self.ensemble.learners.encoding.design(completions.values)
        low, high = self.uncertainty.interval(design, log_odds, completions)
        risk = completions.mean(expit(log_odds))
        return np.column_stack([risk, np.minimum(low, risk), np.maximum(high, risk)])

    def contributions(self, values: Array, accepted: Array | None = None) -> Array:
        """Shapley values of checked patients, as a plain array. Each row sums to the risk less `base_risk`."""
        contributions = np.full(values.shape, np.nan)
        rows = slice(None) if accepted is None else accepted
        contributions[rows] = in_chunks(self._contributions, values[rows], size=8)
        return contributions

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.ensemble, self.background_values)

    def __getstate__(self) -> dict[str, Any]:
        """The explainer's tables are large, and quick to make again."""
        return {name: value for name, value in vars(self).items() if name != "_explainer"}

    def _contributions(self, values: Array) -> Array:
        rows = [self._explainer.values(self.population.all_completions(row)) for row in values]
        return np.array(rows).reshape(values.shape)

    @property
    def _curves(self) -> Curves:
        if self.curves is None:
            raise ErocError(NO_CURVE)
        return self.curves

    def course(self, values: Array) -> Course:
        """Of checked patients. At the study's horizon, each one's curve equals their risk."""
        work = partial(course_of, self._curves, self.ensemble, self.population, self.study.outcome.horizon)
        return Course(self._curves.days, *in_chunks(work, values, size=256).transpose(1, 0, 2))

    def time_contributions(self, values: Array) -> Array:
        explainer = TreeExplainer(self._curves.failure_times.trees, self.ensemble.learners.bins, self.background_values)
        rows = [explainer.values(self.population.all_completions(row)) for row in values]
        return np.array(rows).reshape(values.shape)

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no patient waits for it."""
        patient = self.background_values[:1].copy()
        patient[0] = np.nan
        self.risks(patient)
        self.contributions(patient)
        if self.curves:
            self.course(patient)
