"""The elastic net as an equation that a reader can work by hand."""

from eroc.reports.document import Block, Grid, Note, Text
from eroc.reports.measures import with_footnote
from eroc.reports.numbers import WITHHELD
from eroc.results.names import LEARNER_NAMES
from eroc.results.withholding import withhold_fields
from eroc.risk.model import Model
from eroc.study.definition import Predictor


def coefficient_blocks(model: Model) -> list[Block]:
    learners = model.ensemble.learners
    encoding = learners.encoding
    intercept, *coefficients = learners.net
    fields = withhold_fields(model.summary.fields)
    rows = [["Intercept", "1", _digits(intercept)]]
    for owner, level, coefficient in zip(encoding.owner, encoding.level, coefficients, strict=True):
        predictor = model.study.predictors[owner]
        shown = fields[predictor.name].effect_is_shown(level)
        rows.append([predictor.label, _coding(predictor, level), _digits(coefficient) if shown else WITHHELD])
    weight = dict(zip(LEARNER_NAMES, model.ensemble.blend, strict=True))["Elastic net"]
    return [
        Text(
            f"The elastic net is one learner of three, with {weight:.0%} of the blend, so this equation does not give "
            "the model's risk. The whole model is in its folder."
        ),
        *with_footnote(
            Grid(["Term", "Value to multiply", "Coefficient"], rows, "The elastic net's coefficients, in log-odds")
        ),
        Note(
            "Multiply each coefficient by its value and add them up; the elastic net's risk is 1 / (1 + exp(−sum)). "
            "Every field must be known. The coefficients are shrunken and obey the study's directions, so they have "
            "no intervals, and 0 does not show that a field has no effect."
        ),
    ]


def _coding(predictor: Predictor, indicated_level: int) -> str:
    """In words, what `Encoding.design` does."""
    if indicated_level >= 0:
        return f"1 if {predictor.show(predictor.levels[indicated_level])}, otherwise 0"
    if predictor.levels:
        return "; ".join(f"{code} if {predictor.show(level)}" for code, level in enumerate(predictor.levels))
    if predictor.kind == "count":
        return "ln(1 + count)"
    return f"The value, in {predictor.unit}" if predictor.unit else "The value"


def _digits(coefficient: float) -> str:
    """With a plain minus sign, so that a spreadsheet reads a number."""
    return f"{coefficient:.5g}" if coefficient else "0"
