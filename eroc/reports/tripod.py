"""Where a validation report answers each item of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378)."""

from eroc.reports.document import Grid, Note, Section

AUTHORS = "FOR THE AUTHORS"
_ITEMS = [
    ("1, 2", "Title and abstract", AUTHORS),
    ("3, 4", "Background and objectives", AUTHORS),
    ("5", "Source and dates of the data", AUTHORS),
    ("6", "Setting, eligibility and treatments", f"Model and methods gives the eligibility. The rest: {AUTHORS}"),
    ("7", "Data preparation", "Patients; Model and methods"),
    ("8", "Outcome", f"Model and methods defines it. Who assessed it, and blinding: {AUTHORS}"),
    ("9", "Predictors", f"Patients lists them. Who measured them, and blinding: {AUTHORS}"),
    ("10", "Sample size", "Is the cohort big enough?"),
    ("11", "Missing data", "Patients; Model and methods"),
    ("12", "Analytical methods", "Model and methods"),
    ("13", "Class imbalance", "No correction was used"),
    ("14", "Fairness", f"Subgroups. Groups that the file does not record: {AUTHORS}"),
    ("15", "Model output", "A probability; Choosing a threshold"),
    ("16", "Development against evaluation data", f"Patients. Differences of setting: {AUTHORS}"),
    ("17", "Ethical approval", AUTHORS),
    ("18", "Funding, interests, protocol, registration, data and code", AUTHORS),
    ("19", "Patient and public involvement", AUTHORS),
    ("20", "Participants", "Patients"),
    ("21", "Numbers in each analysis", "Patients; Subgroups"),
    ("22", "Model specification", "The model folder named under Model and methods"),
    ("23", "Performance, and its variation by centre", "Performance; Subgroups"),
    ("24", "Model updating", "The report of eroc update, if one was made"),
    ("25", "Interpretation", f"In short is a starting point. {AUTHORS}"),
    ("26", "Limitations", f"Model and methods gives the model's. The study's: {AUTHORS}"),
    ("27", "Use in current care, and next steps", AUTHORS),
]


def tripod_section() -> Section:
    grid = Grid(["Item", "Topic", "Where"], [list(item) for item in _ITEMS])
    return Section("TRIPOD+AI checklist", [Note(f"Only you can supply the items marked {AUTHORS}."), grid], detail=True)
