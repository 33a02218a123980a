"""Comparing the ways to update a model for a cohort, and applying one."""

from dataclasses import dataclass, replace

import numpy as np

from eroc.analyses.curves import validate_curves
from eroc.analyses.late_hazard import late_events
from eroc.analyses.record import record_of
from eroc.analyses.updated_model import updated_model
from eroc.arrays import Array, logit
from eroc.errors import ErocError
from eroc.fitting.recalibration import Comparison, Line, Scores, compare_lines
from eroc.metrics.calibration import calibration_curve
from eroc.metrics.censoring import censoring_weights
from eroc.metrics.performance import bootstrap, performance
from eroc.metrics.sample_size import training_size
from eroc.metrics.scores import log_losses, weighted_mean
from eroc.metrics.sufficiency import FEWEST_TO_MEASURE
from eroc.reading.cohort import Cohort
from eroc.results.estimate import Estimate
from eroc.results.recommendation import FEWEST_LATE_EVENTS, Obstacle
from eroc.results.stored import blank
from eroc.results.validation import Option, UpdateResult
from eroc.risk.model import Model


@dataclass(frozen=True, eq=False)
class Options:
    parent: Model
    cohort: Cohort
    comparison: Comparison
    unapplied: UpdateResult  # as for no change, and without curves

    def apply(self, method: str, later_hazard: bool) -> tuple[Model, UpdateResult]:
        late_ratio = self._late_ratio() if later_hazard else 1.0
        model = updated_model(self.parent, self.cohort, method, self.comparison.lines[method], late_ratio)
        curves = validate_curves(model, self.cohort, self.unapplied.seed)
        return model, replace(self.unapplied, method=method, late_ratio=late_ratio, curves=curves)

    def _late_ratio(self) -> float:
        late = self.unapplied.late_events
        if self.parent.curves is None:
            raise ErocError("This model has no curve over time, so it has no later hazard to rescale.")
        if late is None or late.observed is None or not late.can_refit:
            raise ErocError(
                f"A new later hazard needs follow-up times with at least {FEWEST_LATE_EVENTS} events after the "
                "horizon. Check that the file records later events."
            )
        return late.observed / late.expected


def compare_options(parent: Model, cohort: Cohort, file_hash: str, seed: int) -> Options:
    cohort.require(FEWEST_TO_MEASURE, "Updating")
    record = record_of(parent, cohort, file_hash, seed)
    comparison = compare_lines(Scores.of(parent, cohort.values), cohort.outcomes, seed)
    lines, risks, recommendation = comparison
    methods = {name: _option(cohort, lines[name], risks[name], risks["none"], seed) for name in lines}
    if recommendation.slope.obstacle == Obstacle.SEPARATED:
        methods["slope"] = blank(methods["slope"])
    result = UpdateResult(
        **vars(record),
        methods=methods,
        recommendation=None if record.seen_before else recommendation,
        recommended="none" if record.seen_before else recommendation.method,
        late_events=late_events(parent, cohort),
        training_size=training_size(parent.study, record.flow.rate, methods["none"].measures.auc.estimate),
        method="none",
        late_ratio=1.0,
        curves=None,
    )
    return Options(parent, cohort, comparison, result)


def _option(cohort: Cohort, line: Line, held_out: Array, unchanged: Array, seed: int) -> Option:
    outcomes = cohort.outcomes
    change = log_losses(outcomes.event, logit(held_out)) - log_losses(outcomes.event, logit(unchanged))
    intercept, slope = map(Estimate.normal, line.coefficients, np.sqrt(line.covariance.diagonal()))
    return Option(
        intercept=intercept,
        slope=slope,
        p_value=line.p_value,
        measures=performance(outcomes, held_out, seed),
        loss_change=Estimate.percentile(bootstrap(lambda weight: weighted_mean(change, weight), outcomes, seed)),
        calibration=calibration_curve(outcomes.event, held_out, censoring_weights(outcomes)),
    )
