"""A document as one offline HTML file, or as Markdown."""

import re
from functools import cache

import jinja2

from eroc.reports.document import Block, Bullets, Chart, Document, Grid, Section, Text

_MARKUP = re.compile(r"([\\`*_\[\]<>|#$~&]|(?<=\w):(?=//)|(?<=www)\.)")


@cache
def templates() -> jinja2.Environment:
    return jinja2.Environment(loader=jinja2.PackageLoader("eroc.reports"), autoescape=True, trim_blocks=True)


def block_html(block: Block) -> str:
    return str(templates().get_template("block.html").module.draw(block))  # type: ignore[attr-defined]


def to_html(document: Document) -> str:
    from plotly.offline import get_plotlyjs

    charted = any(isinstance(block, Chart) for section in document.sections for block in section.blocks)
    return templates().get_template("report.html").render(document=document, plotly=get_plotlyjs() if charted else "")


def to_markdown(document: Document) -> str:
    """Without the charts, whose figures also stand in tables."""
    parts = [f"# {_literal(document.title)}", _literal(document.subtitle), f"> {_literal(document.notice)}"]
    for section in document.sections:
        if blocks := [text for block in section.blocks if (text := _markdown(block))]:
            parts += [f"## {_literal(section.title)}", *blocks]
    return "\n\n".join(parts) + "\n"


def to_plain_text(section: Section) -> str:
    """Its sentences, for a terminal."""
    texts = [[block.text] if isinstance(block, Text) else getattr(block, "items", []) for block in section.blocks]
    return "\n".join(line for lines in texts for line in lines)


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\1", " ".join(text.split()))


def _markdown(block: Block) -> str:
    if isinstance(block, Bullets):
        return "\n".join(f"- {_literal(item)}" for item in block.items)
    if isinstance(block, Grid):
        rows = [block.headers, ["---"] * len(block.headers), *block.rows]
        return "\n".join(f"| {' | '.join(map(_literal, row))} |" for row in rows)
    return "" if isinstance(block, Chart) else _literal(block.text)
