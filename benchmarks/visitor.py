"""A visitor without a browser: it speaks Streamlit's own protocol over the websocket."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import requests
from loopback import PATIENCE
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from streamlit.runtime.state.common import user_key_from_element_id
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Origin, Subprotocol

from eroc.study.definition import Study

_XSRF = "_streamlit_xsrf"


class PageError(Exception):
    pass


class Visitor:
    def __init__(self, url: str, page: str, http: requests.Session, socket: ClientConnection) -> None:
        self._url, self._page, self._http, self._socket = url, page, http, socket
        self._session = self._page_hash = self._fragment = ""
        self._interval = 0.0
        self._widgets: dict[str, Any] = {}
        self._states: dict[str, WidgetState] = {}
        self.html = ""

    def run(self, fragment: str = "") -> float:
        """Send the widgets' values and read the page. Gives the seconds until its last message has come."""
        message = BackMsg()
        request = message.rerun_script
        request.page_name, request.page_script_hash = self._page, self._page_hash
        request.fragment_id, request.is_auto_rerun = fragment, bool(fragment)
        request.widget_states.widgets.extend(self._states.values())
        self.html, self._widgets = "", self._widgets if fragment else {}
        start = time.perf_counter()
        self._socket.send(message.SerializeToString())
        while self._receive("script_finished").script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            self.html = ""
        seconds = time.perf_counter() - start
        self._states = {key: state for key, state in self._states.items() if key in self._widgets}
        return seconds

    def answer(self, study: Study, patient: Mapping[Any, Any]) -> float:
        typed = {name: str(patient[name]) for name in study.names}
        sent = {"sent": {"filling": "", "edit": str(time.perf_counter()), "typed": typed, "opened": {}}}
        self._states["form"] = WidgetState(id=self._widgets["form"].id, json_value=json.dumps(sent))
        return self.run()

    def upload(self, content: bytes) -> None:
        key = next(key for key, widget in self._widgets.items() if widget.DESCRIPTOR.name == "FileUploader")
        message = BackMsg()
        message.file_urls_request.request_id, message.file_urls_request.session_id = "1", self._session
        message.file_urls_request.file_names.append(name := "patients.csv")
        self._socket.send(message.SerializeToString())
        (urls,) = self._receive("file_urls_response").file_urls_response.file_urls
        token = {"X-Xsrftoken": str(self._http.cookies[_XSRF])}
        sent = self._http.put(self._url + urls.upload_url, files={name: content}, headers=token, timeout=PATIENCE)
        sent.raise_for_status()
        state = self._states[key] = WidgetState(id=self._widgets[key].id)
        files = state.file_uploader_state_value.uploaded_file_info
        files.add(name=name, size=len(content), file_id=urls.file_id, file_urls=urls)
        self.run()

    def wait_for(self, words: str) -> None:
        """Follows a page that asks to be polled, as a browser does."""
        deadline = time.perf_counter() + PATIENCE
        while words not in self.html:
            if "eroc-working" not in self.html or time.perf_counter() > deadline:
                raise PageError(f"The page does not say {words!r}: {re.sub('<[^>]*>', '', self.html)[-300:]}")
            time.sleep(self._interval)
            self.run(self._fragment)

    def _receive(self, wanted: str) -> ForwardMsg:
        while True:
            message: ForwardMsg = ForwardMsg.FromString(self._socket.recv(PATIENCE, decode=False))
            kind = message.WhichOneof("type")
            if kind == wanted:
                return message
            if kind == "new_session":
                self._session = message.new_session.initialize.session_id
            elif kind == "navigation":
                self._page_hash = message.navigation.page_script_hash
            elif kind == "auto_rerun":
                self._fragment, self._interval = message.auto_rerun.fragment_id, message.auto_rerun.interval
            elif name := message.delta.new_element.WhichOneof("type"):
                element = getattr(message.delta.new_element, name)
                if name == "exception":
                    raise PageError("The page shows an error.")
                if name == "html":
                    self.html += "" if element.body.startswith("<style") else element.body
                elif key := user_key_from_element_id(getattr(element, "id", "")):
                    self._widgets[key] = element


@contextmanager
def visit(url: str, page: str = "") -> Iterator[Visitor]:
    with requests.Session() as http:
        http.trust_env = False  # never through a proxy
        http.get(f"{url}/_stcore/health", timeout=PATIENCE).raise_for_status()
        with connect(
            f"{url.replace('http', 'ws', 1)}/_stcore/stream",
            origin=Origin(url),
            subprotocols=[Subprotocol("streamlit"), Subprotocol(str(http.cookies[_XSRF]))],
            additional_headers={"Cookie": f"{_XSRF}={http.cookies[_XSRF]}"},
            proxy=None,
            open_timeout=PATIENCE,
            max_size=None,
        ) as socket:
            visitor = Visitor(url, page, http, socket)
            visitor.run()
            yield visitor
