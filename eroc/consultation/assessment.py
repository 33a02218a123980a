"""One patient's result, with all that a screen, a handout or a letter says about it."""

from dataclasses import dataclass

from eroc.consultation.timeline import Timeline
from eroc.consultation.wording import listed
from eroc.study.definition import Predictor, Study

Answer = str | float | None  # a level, a number, or None for Unknown


@dataclass(frozen=True)
class Field:
    predictor: Predictor
    answer: Answer
    contribution: float  # its Shapley value, in probability

    @property
    def shown(self) -> str:
        return self.predictor.show(self.answer)


@dataclass(frozen=True)
class Assessment:
    """Risks are unrounded probabilities; `wording` rounds them."""

    study: Study
    fields: list[Field]
    risk: float
    low: float
    high: float
    average: float
    stage: str  # empty if the study has no staging
    warnings: list[str]
    model: str
    notice: str  # goes beside the risk wherever that is shown
    limits: list[str]
    timeline: Timeline | None = None  # None if the model has no curve

    @property
    def answers(self) -> dict[str, Answer]:
        return {field.predictor.name: field.answer for field in self.fields}

    @property
    def start_label(self) -> str:
        """Goes before the headline risk once a time clear is entered, so that it is not taken for the risk from now."""
        if self.timeline and (self.timeline.clear_months or self.timeline.problem):
            return f"{self.timeline.from_start.name}, not counting the time clear so far:"
        return ""

    @property
    def cautions(self) -> list[str]:
        """What to read with the number: which fields were unknown, then any warnings."""
        unknown = [field.predictor.label for field in self.fields if field.answer is None]
        if not unknown:
            return self.warnings
        return [f"Unknown: {listed(unknown)}. The risk is averaged over the likely answers.", *self.warnings]
