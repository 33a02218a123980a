"""How a risk is rounded and worded."""

from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest

from eroc.consultation import wording


@pytest.mark.parametrize(
    ("risk", "words"),
    [(0, "<1%"), (0.0049, "<1%"), (0.005, "1%"), (0.125, "13%"), (0.9949, "99%"), (0.995, ">99%"), (1, ">99%")],
)
def test_a_risk_is_a_whole_percentage_and_never_certain(risk, words):
    assert wording.percent(risk) == words


def test_rounding_agrees_with_decimal_arithmetic():
    for thousandths in range(1001):
        expected = (Decimal(thousandths) / 10).quantize(1, ROUND_HALF_UP)
        assert wording.whole_percent(thousandths / 1000) == expected


@pytest.mark.parametrize("risk", [-0.01, 1.01, float("nan")])
def test_what_is_not_a_probability_is_never_worded(risk):
    with pytest.raises(ValueError, match="between 0 and 1"):
        wording.percent(risk)


@pytest.mark.parametrize(
    ("low", "high", "words"), [(0.114, 0.476, "11% to 48%"), (0.001, 0.999, "<1% to >99%"), (0.001, 0.002, "<1%")]
)
def test_an_interval_rounds_like_its_risk(low, high, words):
    assert wording.interval(low, high) == f"95% interval {words}"


def test_points_add_up_where_rounding_each_would_not():
    assert wording.whole_points(0.29, 0.302, [0.0035, 0.0045, 0.004, 0]) == [0, 1, 0, 0]


def test_points_always_add_up_and_stay_within_one_of_the_truth():
    random = np.random.default_rng(1)
    for _ in range(2000):
        average, risk = random.uniform(size=2)
        contributions = random.normal(0, random.choice([0.002, 0.1]), random.integers(1, 15))
        contributions[random.uniform(size=len(contributions)) < 0.3] = 0
        contributions[-1] += risk - average - contributions.sum()
        points = np.array(wording.whole_points(average, risk, contributions.tolist()))
        assert round(100 * average) + points.sum() == round(100 * risk)
        assert np.all(np.abs(points - 100 * contributions) < 1)
        assert np.all(points * contributions >= 0)


def test_contributions_that_miss_the_risk_are_not_rounded_into_agreement():
    with pytest.raises(ValueError, match="do not lead"):
        wording.whole_points(0.29, 0.31, [0.01])


@pytest.mark.parametrize(
    ("points", "short", "long"),
    [(1, "+1", "adds 1 point"), (-12, "−12", "takes off 12 points"), (0, "0", "changes it by less than a point")],
)
def test_a_change_is_worded_with_its_direction(points, short, long):
    assert (wording.signed(points), wording.change(points)) == (short, long)


def test_lists_read_as_english():
    assert [wording.listed(list(items)) for items in ["", "A", "AB", "ABC"]] == ["", "A", "A and B", "A, B and C"]
