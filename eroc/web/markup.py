"""Putting text on a page so that it stays text, whoever wrote it."""

import re
from functools import cache

import jinja2
import streamlit as st

from eroc.consultation import waterfall, wording

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def literal(text: str) -> str:
    """Text for a label or tooltip, which Streamlit would otherwise read as Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def show(part: str, *arguments: object) -> None:
    """Draw one macro of parts.html."""
    st.html(str(getattr(_macros("parts"), part)(*arguments)))


def markup(path: str, *arguments: object) -> str:
    """The macro that has a file of its own name, such as "calculator/form"."""
    return str(getattr(_macros(path), path.rpartition("/")[2])(*arguments))


@cache
def _macros(file: str) -> jinja2.environment.TemplateModule:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("eroc.web", "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return templates.get_template(f"{file}.html", globals={"wording": wording, "waterfall": waterfall}).module
