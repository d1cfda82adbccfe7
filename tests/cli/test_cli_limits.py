"""Limits and tolerances, as the command and Python both take them."""

import json

import numpy as np
import pandas as pd
import pytest

import frappe_lit as fl
from frappe_lit.cli import main

RNG, ARM = np.random.default_rng(0), np.arange(300) % 3
ROWS = pd.DataFrame({"arm": np.array(list("abc"))[ARM], "price": 10.0 * ARM})
ROWS = ROWS.assign(conv=RNG.normal(ARM, 0.3), ms=RNG.normal(150 + 100 * ARM, 9))
CONE = fl.Cone.from_trade_offs({"conv": "max", "ms": "limited"})


@pytest.fixture
def status(tmp_path, capsys):
    def run(frame, *flags):
        frame.to_csv(path := tmp_path / "results.csv", index=False)
        assert main(["status", str(path), "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_a_column_named_only_in_a_limit_is_not_optimised(status, tmp_path):
    flags = "--objectives", "conv", "--require", "ms < 300", "--require", "MS > 1"
    found = status(ROWS, *flags, "--plot", str(tmp_path / "front.png"))
    assert (found["optimal"], found["infeasible"]) == (["b"], {"c": "ms < 300"})
    assert found["objectives"]["ms"]["direction"] == "limited"
    assert status(ROWS, *flags, "--minimise", "ms")["optimal"] == ["a", "b"]
    options = {"objectives": ["conv", "ms"], "require": "ms < 300", "check": False}
    learner = fl.Learner.from_observations(ROWS, fl.UnknownVariance(), CONE, **options)
    assert learner.status().optimal == ["b"]


@pytest.mark.parametrize("limit, best", [("<= 10", "b"), ("< 10", "a"), ("< control + 10", "a")])
def test_an_exact_value_on_a_strict_limit_breaks_it(status, limit, best):
    flags = "--objectives", "conv", "--exact", "price", "--control", "a"
    assert status(ROWS, *flags, "--require", f"price {limit}")["optimal"] == [best]


def test_epsilon_by_name():
    assert fl.Learner(2, fl.Bernoulli(), CONE, epsilon={"ms": 5}).status().epsilon == [0, 5]
    with pytest.raises(ValueError, match="'sec' is not one of"):
        fl.Race(2, 9, fl.Bernoulli(), CONE, epsilon={"sec": 5})
    aim = {"epsilon": {"y": 0.5}, "goal": "shortlist", "progress": False}
    assert fl.identify(lambda a: {"x": a, "y": a}, 2, fl.Bernoulli(), **aim).epsilon == [0, 0.5]


def test_the_printed_options_run_when_a_name_starts_with_a_dash(status):
    frame = ROWS[["arm", "conv"]].rename(columns={"conv": "-logp"})
    flags = status(frame)["notes"][-1].partition("add ")[2].split()
    assert not any(status(frame, *flags)["guessed"].values())


def test_a_report_says_how_summaries_were_read(status):
    frame = pd.DataFrame({"arm": ["a", "b"], "n": 90, "k": [9, 40], "x": [1, 2], "s": 0.1})
    notes = " ".join(status(frame, "--count", "n", "--sd", "x=s")["notes"])
    assert "'k' as successes" in notes and "standard error" in notes


def test_a_broken_limit_owns_up_to_the_gaussian_guess(status):
    frame = ROWS.assign(conv=ROWS.conv - ARM)
    found = status(frame, "--objectives", "conv", "--require", "ms <= 300")
    assert found["undecided"] == ["a", "b"] and "guessed to be Gaussian" in str(found["notes"])


def test_a_trial_that_failed_before_its_last_setting_is_no_arm(status):
    frame = pd.DataFrame({"a": [1, 2, 2, 3], "b": ["x", "", "y", ""], "y": [1, None, None, 2]})
    found = status(frame, "--arm", "a,b", "--skip-incomplete")
    assert list(found["arms"]) == ["1 / x", "2 / y", "3 / -"]
