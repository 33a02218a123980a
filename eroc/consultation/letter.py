"""A result as one paragraph of plain text, to paste into a letter."""

from datetime import date

from eroc.consultation import wording
from eroc.consultation.assessment import Assessment
from eroc.consultation.plain_words import explanation
from eroc.consultation.timeline import in_sentences


def letter_paragraph(assessment: Assessment, day: date) -> str:
    study = assessment.study
    answers = [f"{field.predictor.label}: {field.shown}" for field in assessment.fields]
    sentences = [
        f"{assessment.start_label} the" if assessment.start_label else "The",
        f"estimated risk of {study.outcome.phrase} is {wording.percent(assessment.risk)}",
        f"({wording.interval(assessment.low, assessment.high)}),",
        f"or {wording.people(assessment.risk)} people with similar results.",
        *explanation(study.outcome),
        *(in_sentences(assessment.timeline) if assessment.timeline else []),
        f"The estimate is based on these details. {'; '.join(answers)}.",
        *([f"{study.staging.label}: {assessment.stage}."] if study.staging and assessment.stage else []),
        *assessment.cautions,
        source(assessment, day),
        assessment.notice,
    ]
    return " ".join(" ".join(sentences).split())


def source(assessment: Assessment, day: date) -> str:
    return f"Calculated on {day.day} {day:%B %Y} with {assessment.model}."
