"""A result in words for the patient, on the screen and in the handout."""

from dataclasses import dataclass

from eroc.consultation import wording
from eroc.consultation.assessment import Assessment
from eroc.study.definition import Outcome

_PEOPLE = "people with results like yours"


@dataclass(frozen=True)
class PlainWords:
    """`before`, `count` and `after` make one sentence, split so that the count can stand out."""

    before: str
    count: str
    after: str
    filled: str  # the key to the 100 figures
    outlined: str
    explanation: list[str]
    uncertainty: str


def plain_words(assessment: Assessment) -> PlainWords:
    outcome = assessment.study.outcome
    whole = wording.whole_percent(assessment.risk)
    # The rest are counted from the rounded risk, so that the two always make 100.
    count = wording.in_hundred(whole)
    rest = wording.in_hundred(100 - whole)
    if outcome.plain:
        happens = f"{outcome.plain} {outcome.within}".strip()
        sentence = "", count.capitalize(), f" {_PEOPLE} {happens}."
        key = f"{count.capitalize()} do", f"{rest.capitalize()} do not"
    else:
        # A bare label is a noun, and no one verb suits "recurrence", "death" and "readmission".
        sentence = f"For {_PEOPLE}, the chance of {outcome.phrase} is ", f"{count}.", ""
        key = f"With this outcome: {count}", f"Without it: {rest}"
    likely = wording.range_in_hundred(assessment.low, assessment.high)
    uncertainty = (
        f"This is an estimate: the true number is likely to be {likely} (95% interval). "
        "It cannot say what will happen to any one person."
    )
    return PlainWords(*sentence, *key, explanation(outcome), uncertainty)


def explanation(outcome: Outcome) -> list[str]:
    """What the risk does not mean: the study's own sentences, or else what holds for any outcome."""
    later = ["It says nothing about what happens after that time."] if outcome.within else []
    return outcome.explanation or [f"This figure counts only {outcome.phrase}.", *later]
