"""What the model is, from its own data."""

import streamlit as st

from eroc.reports.about import about
from eroc.web.documents import show_sections
from eroc.web.markup import show
from eroc.web.serving import current_model

model = current_model()
document = about(model)

with st.container(key="document"):
    show("heading", document.title, document.subtitle)
    show("notice", model.provenance)
    show_sections(document.sections)
