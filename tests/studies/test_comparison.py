"""What a comparison keeps of its runs, and how it shows them."""

import numpy as np
import pytest
from scipy.stats import binom

import frappe_lit as fl
from frappe_lit.book.studies.comparison import Result, label, run_entry
from frappe_lit.book.studies.comparison_plots import plot_stopping_times
from frappe_lit.book.studies.comparison_tables import error_curve


def result(samples, not_stopped=0, wrong_at=()):
    return Result(np.array(samples), not_stopped, 0, np.ones(2), np.array(wrong_at), 1.0)


def test_a_run_cut_off_is_kept_and_is_no_error():
    close = fl.Instance([[0.0], [0.05]], fl.Gaussian(1.0))
    runs = run_entry(close, ("frappe", "stylised"), 200, delta=0.5, budget=60)
    kept = Result.of(runs)
    assert 0 < kept.errors < (~runs.correct).sum()
    assert 0 < kept.not_stopped <= (kept.samples == 60).sum()
    assert kept.runs == 200 and kept.pulls.sum() == pytest.approx(200 * kept.mean)


def test_the_bands_are_exact_binomial_intervals():
    curve = error_curve(result(range(20), wrong_at=[20, 7, 0]))
    assert curve.wrong.tolist() == [1, 0.35, 0] and curve.samples.tolist() == [50, 100, 200]
    assert (curve.high[0], curve.low[2]) == (1, 0)
    assert binom.sf(6, 20, curve.low[1]) == pytest.approx(0.025)
    assert binom.cdf(7, 20, curve.high[1]) == pytest.approx(0.025)


def test_a_figure_shows_every_run_and_says_which_did_not_stop():
    (ax,) = plot_stopping_times({("ape", "ape"): result([10, 90, 20], 1)}, 5.0).axes
    assert [list(line.get_xdata()) for line in ax.lines] == [[10, 20], [90], [5, 5]]
    assert "3 runs, 1 not stopped" in ax.get_yticklabels()[0].get_text()


def test_a_label_names_the_sampler_and_its_rule_and_frappe_is_the_authors():
    assert label(("talk", "stylised")) == "FraPPE with stylised"
    assert label(("frappe", "verify"), "`") == "FraPPE+ with `verify`"
    assert label(("ape", "ape"), "`") == "APE with its own rule"
    assert label(("uniform", "never")) == "equal groups"
