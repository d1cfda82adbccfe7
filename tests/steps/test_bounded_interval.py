"""The interval for bounded scores: against its gamblers, and against the radius of Theorem F.1."""

import itertools
import math

import numpy as np
import pytest
from scipy.optimize import brentq

import frappe_lit as fl
from frappe_lit.steps.your_experiment import (
    ODDS,
    bounded_interval,
    bounded_low,
    bounded_radius,
    interval_level,
    student_radius,
)


def gamblers_low(x, eta):
    """The highest mean against which one of 14 gamblers, of 28 in all, holds 28 / eta."""

    def richest(m):
        return max(np.log((1 + c * x) / (1 + c * m)).sum() for c in ODDS) - math.log(28 / eta)

    return brentq(richest, 0, 1, xtol=1e-14) if richest(0) > 0 else 0.0


@pytest.mark.parametrize("n", [3, 30, 1000, 100_000])
def test_it_is_exact_for_coins_and_constants_and_safe_for_all_else(n):
    rng = np.random.default_rng(n)
    coins = [rng.random(n) < 0.5, 0.7 * (rng.random(n) < 0.05), np.full(n, 0.95), np.zeros(n)]
    for x in coins:
        assert bounded_low(n, x.mean(), x.var(), 3.0) == pytest.approx(gamblers_low(x, np.exp(-3)))
    for x in rng.beta(0.2, 3, n), rng.beta(20, 1, n), rng.random(n):
        assert bounded_low(n, x.mean(), x.var(), 3.0) <= gamblers_low(x, np.exp(-3)) + 1e-12


def test_it_is_never_two_percent_wider_than_the_radius_and_often_far_narrower():
    ratios = []
    for n, mean, part, level in itertools.product(
        np.geomspace(1, 1e10, 120).round(), [1e-4, 0.02, 0.2, 0.5], [0, 0.03, 0.3, 1], [1.4, 4, 12]
    ):
        variance = part * mean * (1 - mean)
        low, high = bounded_interval(n, mean, variance, level)
        radius = bounded_radius(n, variance, level)
        ratios.append((high - low) / (min(mean + radius, 1) - max(mean - radius, 0)))
    assert max(ratios) <= 1.02 and min(ratios) < 1 / 3


def test_the_intervals_share_delta_equally():
    assert 7 * 3 * math.exp(-interval_level(7, 3, 0.2)) == pytest.approx(0.2)


@pytest.mark.parametrize("racing", [False, True])
def test_a_table_shows_the_intervals_at_that_level(racing):
    rng, level = np.random.default_rng(0), math.log(3 * 2 / 0.1)
    x = np.c_[1 + 4 * rng.beta(9, 1, 40), rng.normal(size=40)]
    family = [fl.Bounded(1, 5), fl.UnknownVariance()]
    if racing:
        run = fl.Race(3, 40, family, delta=0.1, question="population")
        run.tell([0] * 40, range(40), x)
    else:
        run = fl.Learner(3, family, delta=0.1)
        run.tell([0] * 40, x)
    row, unit = run.status().table().iloc[0], (x[:, 0] - 1) / 4
    ends = 1 + 4 * np.array(bounded_interval(40, unit.mean(), unit.var(), level))
    assert [row["low 0"], row["high 0"]] == pytest.approx(ends)
    assert row["high 1"] == pytest.approx(x[:, 1].mean() + student_radius(40, x[:, 1].var(), level))


@pytest.mark.parametrize("way", ["max", "min"])
def test_a_learner_stops_just_when_the_intervals_of_its_table_part(way):
    rng = np.random.default_rng(1)
    learner = fl.Learner(2, fl.Bounded(1, 5), fl.Cone.from_directions([way]), 0.1)
    apart = False
    while not apart:
        learner.tell([0, 1], 1 + 4 * rng.beta([[9], [3]], [[1], [2]]))
        status = learner.status()
        apart = status.table()["low 0"].max() > status.table()["high 0"].min()
        assert status.done == apart
