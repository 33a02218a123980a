"""Where a report answers each item of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378)."""

from eroc.reports.document import Folded, Grid, Note, Section

AUTHORS = "FOR THE AUTHORS"
_TOPICS = {
    "1, 2": "Title and abstract",
    "3, 4": "Background and objectives",
    "5": "Source and dates of the data",
    "6": "Setting, eligibility and treatments",
    "7": "Data preparation",
    "8": "Outcome",
    "9": "Predictors",
    "10": "Sample size",
    "11": "Missing data",
    "12": "Analytical methods",
    "13": "Class imbalance",
    "14": "Fairness",
    "15": "Model output",
    "16": "Development against evaluation data",
    "17": "Ethical approval",
    "18": "Funding, interests, protocol, registration, data and code",
    "19": "Patient and public involvement",
    "20": "Participants",
    "21": "Numbers in each analysis",
    "22": "Model specification",
    "23": "Performance, and its variation by centre",
    "24": "Model updating",
    "25": "Interpretation",
    "26": "Limitations",
    "27": "Use in current care, and next steps",
}

# By item. Any other is for the authors.
EVALUATION = {
    "6": f"Model and methods gives the eligibility. The rest: {AUTHORS}",
    "7": "Patients; Model and methods",
    "8": f"Model and methods defines it. Who assessed it, and blinding: {AUTHORS}",
    "9": f"Patients lists them. Who measured them, and blinding: {AUTHORS}",
    "10": "Is the cohort big enough?",
    "11": "Patients; Model and methods",
    "12": "Model and methods",
    "13": "No correction was used",
    "14": f"Subgroups. Groups that the file does not record: {AUTHORS}",
    "15": "A probability; Choosing a threshold",
    "16": f"Patients. Differences of setting: {AUTHORS}",
    "20": "Patients",
    "21": "Patients; Subgroups",
    "22": "The model folder named under Model and methods",
    "23": "Performance; Subgroups",
    "24": "The report of eroc update, if one was made",
    "25": f"In short is a starting point. {AUTHORS}",
    "26": f"Model and methods gives the model's. The study's: {AUTHORS}",
}
DEVELOPMENT = {
    "6": f"Use and limits gives any eligibility. The rest: {AUTHORS}",
    "7": "Patients; How the file was read",
    "8": f"Use and limits defines it. Who assessed it, and blinding: {AUTHORS}",
    "9": f"Patients lists them. How they were chosen, who measured them, and blinding: {AUTHORS}",
    "10": "In short; Performance",
    "11": "Patients",
    "12": "Model and methods; Performance; The learners compared",
    "13": "No correction was used",
    "14": f"Not assessed: training does not report performance by subgroup. {AUTHORS}",
    "15": "A probability, with no threshold",
    "16": "The same patients, by cross-validation: Performance",
    "20": "Patients",
    "21": "Patients; Leaving out each centre",
    "22": "The model folder. Model and methods gives the blend, the settings and the elastic net's coefficients",
    "23": "Performance; Leaving out each centre",
    "24": "Not applicable: this is a new model",
    "25": f"In short is a starting point. {AUTHORS}",
    "26": f"Use and limits gives the model's. The study's: {AUTHORS}",
}


def tripod_section(answers: dict[str, str]) -> Section:
    rows = [[item, topic, answers.get(item, AUTHORS)] for item, topic in _TOPICS.items()]
    grid = Grid(["Item", "Topic", "Where"], rows, "Where this report answers each item of TRIPOD+AI")
    lead = Note(f"For a paper. Only you can supply the items marked {AUTHORS}.")
    return Section("TRIPOD+AI checklist", [lead, Folded("The items", [grid])], detail=True)
