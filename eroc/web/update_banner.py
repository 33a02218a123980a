"""The sign, on every page, that this visitor is trying an updated model."""

from pathlib import Path

import streamlit as st

from eroc.web.server.serving import stop_trying, tried_update

_STYLE = Path(__file__).with_name("update_banner.css")


def update_banner() -> None:
    if (update := tried_update()) is None:
        # It keeps the place: were the page to move up, its old copy would show until the run had ended.
        st.empty()
        return
    st.html(_STYLE)
    with st.container(key="update-banner", horizontal=True, wrap=False, vertical_alignment="center", gap="small"):
        st.markdown(f"**You are trying updated model {update.model.version}.** Only you see it.", width="stretch")
        st.button("Undo", key="update-banner-undo", on_click=stop_trying)
