"""A list of patients, such as an MDT's, scored together."""

from functools import partial

from eroc.web.files.file_input import file_input
from eroc.web.lists.list_view import KEY, score, show_list
from eroc.web.markup import show
from eroc.web.server.serving import current_model
from eroc.workflows.matching import list_fields
from eroc.workflows.patient_list import demo_list

model = current_model()
study = model.study

show("heading", "Patient list", study.population)
intake = file_input(
    KEY, study, list_fields(study), partial(score, model), partial(demo_list, model), offer_template=True
)
if intake:
    show_list(intake)
