"""One patient's risk over time as a Plotly figure."""

from html import escape

import plotly.graph_objects as go

from eroc.consultation.timeline import Timeline
from eroc.consultation.waterfall import LOWERS_COLOUR, RAISES_COLOUR

_LINES = [{"color": LOWERS_COLOUR}, {"color": RAISES_COLOUR, "dash": "6px,3px"}]  # from the start, and from now
_GRID = "rgba(135,147,163,0.3)"  # shows on light and on dark


def timeline_figure(timeline: Timeline) -> go.Figure:
    lines = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": escape(c.name, quote=False),
            "x": c.days,
            "y": c.risks,
            "line": line,
        }
        for c, line in zip(timeline.curves, _LINES, strict=False)
    ]
    risk_ticks = timeline.risk_ticks
    (unit, day_ticks) = timeline.day_ticks
    layout = {
        "template": {},
        "height": 270,
        "margin": {"l": 42, "r": 8, "t": 28, "b": 42},
        "font": {"size": 13},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "xaxis": _axis(day_ticks, timeline.last_day) | {"title": {"text": escape(unit, quote=False), "standoff": 4}},
        "yaxis": _axis(risk_ticks, max(risk_ticks)),
    }
    return go.Figure(lines, layout)


def _axis(ticks: dict[float, str], end: float) -> dict[str, object]:
    return {
        "range": [0, end],
        "tickvals": list(ticks),
        "ticktext": list(ticks.values()),
        "ticklabelstandoff": 3,
        "gridcolor": _GRID,
        "zerolinecolor": _GRID,
    }
