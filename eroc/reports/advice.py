"""What to do about a validation's findings. The validation and the update both say it in these words."""

from typing import Any, NamedTuple

from eroc.fitting.recalibration import SIGNIFICANCE, Obstacle
from eroc.fitting.survival.late_hazard import FEWEST_LATE_EVENTS
from eroc.reports.numbers import p_value, with_interval

_RECOMMENDED = {
    "intercept": "A new intercept is recommended: risks here are significantly different overall.",
    "slope": "A new intercept and slope are recommended: the spread of risks here is significantly different.",
}
_NO_EVIDENCE = (
    "No change is recommended: there is no significant evidence that one would help. "
    "That does not show the model to be right."
)
OBSTACLES = {
    Obstacle.CHANCE: "changing a model takes stronger evidence: p is {p}, and must be under {limit}",
    Obstacle.NO_GAIN: "a new {term} predicted no better in cross-validation",
    Obstacle.REVERSES: "the new slope is not positive, so it would give worse findings a lower risk",
    Obstacle.SEPARATED: "no slope can be fitted, because the risks separate the two outcomes completely",
}


class _Term(NamedTuple):
    name: str
    measure: str  # the validation's figure for it, which is 1 if the model is right
    label: str
    if_below: str
    if_above: str
    fitted_by: tuple[str, ...]


_TERMS = (
    _Term("intercept", "observed_expected", "observed / expected", "too high", "too low", ("intercept", "slope")),
    _Term("slope", "calibration_slope", "the slope", "too extreme", "too cautious", ("slope",)),
)


def recommendation_sentences(figures: dict[str, Any], measures: dict[str, Any]) -> list[str]:
    """`measures` are the unchanged model's. Wherever their intervals seem to say otherwise, the reason follows."""
    recommendation = figures["recommendation"]
    if figures["seen_before"]:
        return ["No change is recommended, because the model has already seen these patients."]
    if recommendation is None:
        return ["There are too few patients to tell whether an update would help."]
    reasons = [said for term in _TERMS if (said := _reconciled(term, recommendation, measures[term.measure]))]
    unchanged = "No change is recommended." if reasons else _NO_EVIDENCE
    return [" ".join([_RECOMMENDED.get(recommendation["method"], unchanged), *reasons])]


def _reconciled(term: _Term, recommendation: dict[str, Any], measure: dict[str, Any]) -> str:
    if measure["low"] is None:
        return ""
    evidence = recommendation[term.name]
    p = p_value(evidence["p_value"])
    shown = f"{term.label} is {with_interval(measure, '.2f')}"
    if measure["low"] <= 1 <= measure["high"]:
        if recommendation["method"] != term.name:
            return ""
        return f"Although {shown}, which includes 1, the update's own test has p {p}: the evidence is borderline."
    if recommendation["method"] in term.fitted_by:
        return ""
    look = term.if_below if measure["high"] < 1 else term.if_above
    if measure["high"] < 0:
        look = "reversed"
    reason = OBSTACLES[evidence["obstacle"]].format(p=p, limit=SIGNIFICANCE, term=term.name)
    return f"Its risks look {look}, as {shown}, but {reason}."


def later_hazard_sentences(late: dict[str, Any] | None) -> list[str]:
    """A change is never recommended: a shortfall of events looks just like a register that stopped recording them."""
    if late is None:
        return []
    observed = late["observed"]
    plenty = observed >= FEWEST_LATE_EVENTS
    scarce = f"under {FEWEST_LATE_EVENTS}" if observed else "no"
    counted = (
        f"After the horizon there were {f'{observed:,}' if plenty else scarce} events where the curve expected "
        f"{late['expected']:,.0f} (p {p_value(late['p_value'])})"
    )
    if late["p_value"] >= 0.05:
        return [f"{counted}, which chance could explain."]
    finding = "its later risks are too low here."
    if observed < late["expected"]:
        finding = "either its later risks are too high here, or the file does not record all later events."
    choice = " An update changes that only if you choose a new later hazard." if plenty else ""
    return [f"{counted}: {finding}{choice}"]
