"""A document as one offline HTML file, or as Markdown."""

import re
from functools import cache
from urllib.parse import quote

import jinja2

from eroc.reports.document import Block, Bullets, Chart, Document, Folded, Grid, Note, Section, Text, unfolded
from eroc.reports.spreadsheets import texts_to_csv

_MARKUP = re.compile(r"([\\`*_\[\]<>|#$~&]|(?<=\w):(?=//)|(?<=www)\.)")


@cache
def templates() -> jinja2.Environment:
    return jinja2.Environment(loader=jinja2.PackageLoader("eroc.reports"), autoescape=True, trim_blocks=True)


def block_html(block: Text | Note | Bullets | Grid) -> str:
    return str(templates().get_template("block.html").module.draw(block))  # type: ignore[attr-defined]


def to_html(document: Document) -> str:
    """With contents, and with its sections, tables and figures numbered."""
    from plotly.offline import get_plotlyjs

    template = templates().get_template("report.html")
    return template.render(document=document, csv_address=_csv_address, plotly_source=get_plotlyjs)


def to_markdown(document: Document) -> str:
    """Without the charts, whose figures also stand in tables."""
    parts = [f"# {_literal(document.title)}", _literal(document.subtitle), f"> {_literal(document.notice)}"]
    parts += [_markdown_part(section, level=2) for section in document.sections]
    return "\n\n".join(filter(None, parts)) + "\n"


def to_plain_text(section: Section) -> str:
    """Its sentences, for a terminal."""
    lines = []
    for block in unfolded(section.blocks):
        if isinstance(block, Text):
            lines.append(block.text)
        elif isinstance(block, Bullets):
            lines.extend(block.items)
    return "\n".join(lines)


def _csv_address(grid: Grid) -> str:
    """An address that holds the whole file. Excel needs the byte-order mark to read it as UTF-8."""
    return "data:text/csv;charset=utf-8," + quote(texts_to_csv(grid.headers, grid.rows), encoding="utf-8-sig")


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\1", " ".join(text.split()))


def _markdown_part(part: Section | Folded, level: int) -> str:
    """Empty if there is nothing to put under its heading."""
    blocks = [text for block in part.blocks if (text := _markdown(block, level))]
    return "\n\n".join([f"{'#' * level} {_literal(part.title)}", *blocks]) if blocks else ""


def _markdown(block: Block, level: int) -> str:
    if isinstance(block, Folded):
        return _markdown_part(block, level + 1)
    if isinstance(block, Bullets):
        return "\n".join(f"- {_literal(item)}" for item in block.items)
    if isinstance(block, Grid):
        rows = [block.headers, ["---"] * len(block.headers), *block.rows]
        table = "\n".join(f"| {' | '.join(map(_literal, row))} |" for row in rows)
        return f"**{_literal(block.title)}**\n\n{table}" if block.title else table
    return "" if isinstance(block, Chart) else _literal(block.text)
