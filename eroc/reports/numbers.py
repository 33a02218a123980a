"""Statistics as text."""

from typing import Any

MISSING = "–"
_MOST_DECIMALS = 6


def number(value: float | None, style: str = ".3f") -> str:
    if value is None:
        return MISSING
    text = format(value, style)
    return text.replace("-", "−" if text.strip("-+0.%") else "")


def with_interval(estimate: dict[str, Any] | None, style: str = ".3f") -> str:
    """With more decimals than `style` has, if rounding would make the limits look the same."""
    if not estimate or estimate["estimate"] is None:
        return MISSING
    if estimate["low"] is None or estimate["low"] == estimate["high"]:
        return f"{number(estimate['estimate'], style)} (no interval)"
    while number(estimate["low"], style) == number(estimate["high"], style) and int(style[-2]) < _MOST_DECIMALS:
        style = f"{style[:-2]}{int(style[-2]) + 1}{style[-1]}"
    return "{} ({} to {})".format(*(number(estimate[key], style) for key in ("estimate", "low", "high")))


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value)


def count_and_share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if total else MISSING
