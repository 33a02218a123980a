"""The script that Streamlit runs on every click: the frame around the chosen page."""

from pathlib import Path

import streamlit as st

from eroc.web.navigation import pages
from eroc.web.server.serving import current_model
from eroc.web.update_banner import update_banner

_HERE = Path(__file__).parent

# A local icon, since a named one would be fetched from a font host.
st.set_page_config(page_icon=str(_HERE / "icon.svg"), layout="wide")
st.html(_HERE / "style.css")
st.html(f"<script>{(_HERE / 'page.js').read_text(encoding='utf-8')}</script>", unsafe_allow_javascript=True)
with st.container(key="unseen-rerun"):
    st.button("Run again")  # page.js presses it when a lost connection is back
update_banner()
st.navigation(pages(current_model().study), position="top").run()
