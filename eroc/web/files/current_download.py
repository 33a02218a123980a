"""A download that is made from the page as it stood at the click."""

import secrets
from collections.abc import Callable

import streamlit as st

_PRESS_ONCE = """<script>
if (!(window.erocDownloads ??= new Set()).has("KEY")) {
  window.erocDownloads.add("KEY");
  const timer = setInterval(() => {
    const button = document.querySelector(".st-key-KEY button:enabled");
    if (button) {
      clearInterval(timer);
      button.click();
    }
  }, 50);
}
</script>"""


def current_download(label: str, make: Callable[[], bytes], name: str, key: str) -> None:
    """Streamlit's own button fetches the last run's file, which lacks whatever was changed just before the click.

    A plain button carries those changes to the server. The run that it starts draws the real one, unseen, and has it
    pressed. That stays for later runs, so that a quick second change cannot lose the download.
    """
    request = f"{key}-request"
    with st.container(width="content"):
        if st.button(label, key=key):
            st.session_state[request] = f"{key}-{secrets.token_hex(4)}"
        if real_key := st.session_state.get(request):
            with st.container(key=f"unseen-{key}"):
                st.download_button("Save", make, name, key=real_key, on_click="ignore")
                st.html(_PRESS_ONCE.replace("KEY", real_key), unsafe_allow_javascript=True)
