"""The calculator's form without a browser: what form.js would send, and what it would be given."""

import dataclasses
import json

from eroc.web.calculator.form import ENTRIES, Entries


def answer(app, typed):
    """A blank takes an answer away."""
    before = app.session_state[ENTRIES] if ENTRIES in app.session_state else Entries()
    app.session_state[ENTRIES] = dataclasses.replace(before, typed=before.typed | typed)
    assert not app.run().exception
    return app


def form(app):
    return json.loads(app.get("bidi_component")[0].proto.json)


def problems(app):
    return " ".join(sentence for sentences in form(app)["problems"].values() for sentence in sentences)
