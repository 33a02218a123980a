"""A result as one paragraph of plain text, to paste into a letter."""

from datetime import date

from eroc.reports import wording
from eroc.reports.assessment import Assessment
from eroc.reports.plain_words import explanation


def letter_paragraph(assessment: Assessment, day: date) -> str:
    study = assessment.study
    answers = [f"{field.predictor.label}: {field.shown}" for field in assessment.fields]
    sentences = [
        f"The estimated risk of {study.outcome.phrase} is {wording.percent(assessment.risk)}",
        f"({wording.interval(assessment.low, assessment.high)}),",
        f"or {wording.in_hundred(wording.whole_percent(assessment.risk))} people with similar results.",
        *explanation(study.outcome),
        f"The estimate is based on these details. {'; '.join(answers)}.",
        *([f"{study.staging.label}: {assessment.stage}."] if study.staging and assessment.stage else []),
        *assessment.cautions,
        source(assessment, day),
        assessment.notice,
    ]
    return " ".join(" ".join(sentences).split())


def source(assessment: Assessment, day: date) -> str:
    return f"Calculated on {day.day} {day:%B %Y} with {assessment.model}."
