"""The waterfall as a Plotly figure."""

from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go

from eroc.reports.waterfall import AVERAGE_COLOUR, LOWERS_COLOUR, PATIENT_COLOUR, RAISES_COLOUR, Step

_ROW_PIXELS = 22
_TEXT_PIXELS = 38
_TEXT_SHARE = 0.16  # of the bars' span


def waterfall_figure(steps: Sequence[Step]) -> go.Figure:
    rows = list(range(len(steps)))
    ends = [step.end for step in steps]
    low, high = min(0, *ends), max(1, *ends)
    # A falling bar has its text on the left, which needs room only near zero.
    left = min([low, *(step.end - _TEXT_SHARE * (high - low) for step in steps if step.points < 0)])
    bars = {
        "type": "waterfall",
        "orientation": "h",
        "y": rows,
        "x": [step.points for step in steps],
        "measure": ["absolute" if step.total else "relative" for step in steps],
        "text": [_styled(step.text, step) for step in steps],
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
        "height": _ROW_PIXELS * len(steps),
        "margin": {"l": 0, "r": _TEXT_PIXELS, "t": 0, "b": 0},
        "font": {"size": 14},
        "showlegend": False,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "xaxis": {"visible": False, "range": [left, high]},
        "yaxis": {
            "range": [len(steps) - 0.5, -0.5],
            "tickvals": rows,
            "ticktext": [_styled(step.label, step) for step in steps],
            "ticklabelstandoff": 8,
            "automargin": True,
            "showgrid": False,
            "zeroline": False,
        },
    }
    return go.Figure([bars, patient], layout)


def _styled(text: str, step: Step) -> str:
    plain = escape(text, quote=False)
    return f"<b>{plain}</b>" if step.total else plain
