"""The waterfall as a Plotly figure."""

import textwrap
from collections.abc import Sequence
from html import escape
from itertools import accumulate

import plotly.graph_objects as go

from eroc.consultation.waterfall import AVERAGE_COLOUR, LOWERS_COLOUR, PATIENT_COLOUR, RAISES_COLOUR, Step

_ROW_PIXELS = 22
_LEAST_ROW_PIXELS = 20  # rows close up this far for a wrapped label before the figure grows
_FURTHER_LINE = 0.7  # of a row
_TEXT_PIXELS = 38
_TEXT_SHARE = 0.16  # of the bars' span
_LABEL_LETTERS = 34  # on a line; more would leave a phone no room for the bars
_SHARED_FONT_PIXELS = 12
_SHARED_LETTER_PIXELS = 6


def waterfall_figure(steps: Sequence[Step], shared_with: Sequence[Step] = ()) -> go.Figure:
    """Figures of one width that are `shared_with` the same steps have the same scale."""
    heights = [1 + _FURTHER_LINE * (len(_lines(step)) - 1) for step in steps]
    rows = [bottom - height / 2 for bottom, height in zip(accumulate(heights), heights, strict=True)]
    ends = [step.end for step in steps]
    bars = {
        "type": "waterfall",
        "orientation": "h",
        "y": rows,
        "x": [step.points for step in steps],
        "measure": ["absolute" if step.total else "relative" for step in steps],
        "text": [_styled([step.text], step) for step in steps],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "width": 0.68,
        "increasing": {"marker": {"color": RAISES_COLOUR}},
        "decreasing": {"marker": {"color": LOWERS_COLOUR}},
        "totals": {"marker": {"color": AVERAGE_COLOUR}},
        "connector": {"line": {"color": AVERAGE_COLOUR, "width": 1}},
    }
    # A waterfall gives all its totals one colour, so the patient's is painted over.
    patient = {
        "type": "bar",
        "orientation": "h",
        "y": rows[-1:],
        "x": ends[-1:],
        "width": bars["width"],
        "marker": {"color": PATIENT_COLOUR, "line": {"width": 0}},
    }
    layout = {
        "template": {},  # a stock template takes longer to build than the figure
        "height": max(_ROW_PIXELS * len(steps), round(_LEAST_ROW_PIXELS * sum(heights))),
        "margin": {"l": 0, "r": _TEXT_PIXELS, "t": 0, "b": 0},
        "font": {"size": 14},
        "showlegend": False,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "xaxis": {"visible": False, "range": _span([*steps, *shared_with])},
        "yaxis": {
            "range": [sum(heights), 0],
            "tickvals": rows,
            "ticktext": [_styled(_lines(step), step) for step in steps],
            "ticklabelstandoff": 8,
            "automargin": True,
            "showgrid": False,
            "zeroline": False,
        },
    }
    figure = go.Figure([bars, patient], layout, _validate=False)
    if shared_with:
        # A margin fitted to each figure's own labels would leave each a different width for its bars.
        letters = max(len(line) for step in [*steps, *shared_with] for line in _lines(step))
        figure.update_layout(font_size=_SHARED_FONT_PIXELS, margin_l=_SHARED_LETTER_PIXELS * letters)
    return figure


def _span(steps: Sequence[Step]) -> list[float]:
    low = min(0, *(step.end for step in steps))
    high = max(1, *(step.end for step in steps))
    # A falling bar has its text on the left, which needs room only near zero.
    left = min([low, *(step.end - _TEXT_SHARE * (high - low) for step in steps if step.points < 0)])
    return [left, high]


def _lines(step: Step) -> list[str]:
    return textwrap.wrap(step.label, _LABEL_LETTERS)


def _styled(lines: Sequence[str], step: Step) -> str:
    plain = "<br>".join(escape(line, quote=False) for line in lines)
    return f"<b>{plain}</b>" if step.total else plain
