"""Statistics as text."""

import math

from eroc.results.disclosure import FEWEST_SHOWN, Count
from eroc.results.estimate import Estimate

MISSING = "–"
WITHHELD = "*"
WHY_WITHHELD = f"* Withheld: it is a count under {FEWEST_SHOWN}, or one from which such a count would follow."
_MOST_DECIMALS = 6


def number(value: float, style: str = ".3f") -> str:
    if not math.isfinite(value):
        return MISSING
    text = format(value, style)
    return text.replace("-", "−" if text.strip("-+0.%") else "")


def with_interval(estimate: Estimate, style: str = ".3f") -> str:
    """With more decimals than `style` has, if rounding would make the limits look the same."""
    if not estimate.known:
        return MISSING
    if not estimate.has_limits or math.isclose(estimate.low, estimate.high, rel_tol=1e-11):
        return f"{number(estimate.estimate, style)} (no interval)"
    while number(estimate.low, style) == number(estimate.high, style) and int(style[-2]) < _MOST_DECIMALS:
        style = f"{style[:-2]}{int(style[-2]) + 1}{style[-1]}"
    return "{} ({} to {})".format(*(number(each, style) for each in estimate))


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value)


def count_text(count: Count) -> str:
    return WITHHELD if count is None else f"{count:,}"


def count_and_share(count: Count, total: Count) -> str:
    if count is None or total is None:
        return count_text(count)
    return f"{count:,} ({count / total:.1%})" if total else MISSING
