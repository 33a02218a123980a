"""A validation in a few plain sentences. Each follows from an interval, so that too little data never reads as good."""

from typing import Any

from eroc.reports.numbers import with_interval

Estimate = dict[str, Any]

FEWEST_EVENTS = 10
CLOSE_ENOUGH = (0.8, 1.25)  # an interval inside this shows agreement; one that merely includes 1 does not
_FRACTIONS = {
    0.05: "a twentieth",
    0.1: "a tenth",
    0.2: "a fifth",
    0.25: "a quarter",
    1 / 3: "a third",
    0.5: "a half",
    2 / 3: "two thirds",
}
TOO_FEW = "There are too few patients to tell"


def verdict(figures: dict[str, Any]) -> list[str]:
    measures, flow = figures["measures"], figures["flow"]
    enough = min(flow["events"], flow["non_events"]) >= FEWEST_EVENTS
    expected_enough = measures["expected"]["estimate"] * flow["patients"] >= 2 * FEWEST_EVENTS
    sentences = [
        _ranking(measures["auc"]) if enough else f"{TOO_FEW} whether it ranks patients well.",
        _level(measures, enough or (expected_enough and flow["non_events"] >= FEWEST_EVENTS)),
        _spread(measures["calibration_slope"], enough),
    ]
    if "stage" in figures and enough:
        sentences.append(_against_stage(figures["stage"]["gain"]))
    return sentences


def _ranking(area: Estimate) -> str:
    if area["low"] >= 0.75:
        finding = "It ranks patients well"
    elif area["low"] >= 0.65:
        finding = "It ranks patients fairly well"
    elif area["high"] < 0.6:
        finding = "It does not rank patients usefully"
    elif area["low"] <= 0.5:
        finding = f"{TOO_FEW} whether it ranks patients better than chance"
    elif area["high"] < 0.75:
        finding = "It ranks patients only modestly"
    else:
        finding = "It ranks patients better than chance, but there are too few to tell how well"
    return f"{finding}: AUC {with_interval(area, '.2f')}."


def _about(fraction: float) -> str:
    if fraction > 0.75:
        return f"by a factor of about {1 + fraction:.1f}"
    return f"by about {_FRACTIONS[min(_FRACTIONS, key=lambda each: abs(each - fraction))]}"


def _level(measures: dict[str, Estimate], enough: bool) -> str:
    ratio = measures["observed_expected"]
    if enough and ratio["high"] < 1:
        finding = f"It overestimates risk {_about(1 / ratio['estimate'] - 1)}"
    elif enough and ratio["low"] > 1:
        finding = f"It underestimates risk {_about(1 - 1 / ratio['estimate'])}"
    elif enough and _close(ratio):
        finding = "Its risks are about right on average"
    else:
        finding = f"{TOO_FEW} whether its risks are right on average"
    predicted = measures["expected"]["estimate"]
    return f"{finding}: it predicted {predicted:.0%}, and {with_interval(measures['observed'], '.0%')} was observed."


def _spread(slope: Estimate, enough: bool) -> str:
    undecided = f"{TOO_FEW} whether its high and low risks are too extreme"
    if not enough or slope["low"] is None:
        return f"{undecided}."
    if slope["high"] < 1:
        finding = "Its risks are too extreme, the high ones too high against the low"
    elif slope["low"] > 1:
        finding = "Its risks are too cautious: patients differ more than it says"
    else:
        finding = "The spread between its high and low risks is about right" if _close(slope) else undecided
    return f"{finding} (slope {with_interval(slope, '.2f').replace(' (', ', ')}."


def _close(ratio: Estimate) -> bool:
    return bool(CLOSE_ENOUGH[0] <= ratio["low"] and ratio["high"] <= CLOSE_ENOUGH[1])


def _against_stage(gain: Estimate) -> str:
    if gain["low"] > 0 or gain["high"] < 0:
        finding = f"It ranks patients {'better' if gain['low'] > 0 else 'worse'} than stage alone"
    elif gain["high"] < 0.02:
        finding = "It ranks patients no better than stage alone"
    else:
        finding = f"{TOO_FEW} whether it ranks patients better than stage alone"
    return f"{finding}: the AUC differs by {with_interval(gain, '+.2f')}."
