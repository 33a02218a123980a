"""A report as plain blocks, which the web page, the HTML file and the model card each draw in their own way.

Every string in a block is text, never markup.
"""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Note:
    """Small print: a method or a caveat."""

    text: str


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Grid:
    headers: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Chart:
    figure: dict[str, Any]  # Plotly's data and layout
    caption: str


Block = Text | Note | Bullets | Grid | Chart


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]
    detail: bool = False  # for the statistician: a page may fold it away
    key: str = ""  # by which a page finds it


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    notice: str
    sections: list[Section] = field(default_factory=list)

    def section(self, key: str) -> Section:
        return next(section for section in self.sections if section.key == key)
