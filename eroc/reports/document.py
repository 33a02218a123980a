"""A report as plain blocks, which the web page, the HTML file and the model card each draw in their own way.

Every string in a block is text, never markup.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypedDict

Attributes = dict[str, Any]  # JSON in Plotly's schema: of a trace, an axis or a layout


class Figure(TypedDict):
    """A chart as Plotly takes it."""

    data: list[Attributes]
    layout: Attributes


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
    title: str = ""  # without one, a report gives it the title of its section or fold


@dataclass(frozen=True)
class Chart:
    figure: Figure
    caption: str


@dataclass(frozen=True)
class Folded:
    """Secondary material, closed until the reader opens or prints it."""

    title: str
    blocks: list["Block"]


Block = Text | Note | Bullets | Grid | Chart | Folded


def unfolded(blocks: list[Block]) -> Iterator[Block]:
    """In reading order, with each fold replaced by what it holds."""
    for block in blocks:
        if isinstance(block, Folded):
            yield from unfolded(block.blocks)
        else:
            yield block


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
