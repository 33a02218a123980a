"""The web app: the pages and the JSON routes. Run it with `eroc serve` or `streamlit run app.py`."""

import streamlit as st

from eroc.web import SHELL
from eroc.web.routes import ROUTES
from eroc.web.serving import model_ready

app = st.App(SHELL, routes=ROUTES, lifespan=model_ready)
