"""Statistics as text."""

from typing import Any

MISSING = "–"


def number(value: float | None, style: str = ".3f") -> str:
    if value is None:
        return MISSING
    text = format(value, style)
    return text.replace("-", "−" if text.strip("-+0.%") else "")


def with_interval(estimate: dict[str, Any] | None, style: str = ".3f") -> str:
    if not estimate or estimate["estimate"] is None:
        return MISSING
    return "{} ({} to {})".format(*(number(estimate[key], style) for key in ("estimate", "low", "high")))


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value)


def count_and_share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if total else MISSING
