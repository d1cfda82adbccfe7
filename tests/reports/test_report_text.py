"""A status as text, HTML and JSON."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from learners import AWKWARD, MIXED, UNKNOWN, learner_at

import frappe_lit as fl
from frappe_lit._io.reports.json import as_json


def test_names_stay_text_in_html():
    page = learner_at(MIXED, arms=AWKWARD, objectives=["<i>", "$a$"]).status()._repr_html_()
    root = ElementTree.fromstring(page)
    assert ["".join(row[0].itertext()) for row in root.iter("tr")] == ["arm", *AWKWARD]
    assert not {"b", "i"} & {node.tag for node in root.iter()}
    assert "mathjax_ignore" in root.get("class")
    assert all(text.count("$") <= 1 for text in root.itertext())


def test_names_cannot_steer_a_terminal():
    text = str(learner_at(MIXED[:2], arms=["a\x1b[2J", "two\nlines"]).status())
    assert "a\\x1b[2J" in text and "two\\nlines" in text


def test_no_row_or_name_is_cut_short():
    names = [f"{'long ' * 20}{a}" for a in range(70)]
    status = learner_at(np.c_[np.arange(70)], n=30, arms=names).status()
    assert all(f"\n{name} " in str(status) for name in names[::23])
    assert all(f">{name}<" in status._repr_html_() for name in names[::23])


@pytest.mark.parametrize("unit", [1e-7, 1, 1e7])
def test_a_printed_interval_holds_the_true_one_closely(unit):
    learner = fl.Learner(1, UNKNOWN)
    learner.tell([0] * 99, unit * np.random.default_rng(0).normal(1000, 1, 99))
    status = learner.status()
    shown = json.loads(re.search(r"\[.*\]", str(status))[0])
    low, high = status.table().loc[0, ["low 0", "high 0"]]
    assert 0 <= low - shown[0] < (high - low) / 10 and 0 <= shown[1] - high < (high - low) / 10


def test_json_gives_the_intervals_and_null_for_what_is_unbounded():
    learner = learner_at(MIXED, objectives=["x", "y"], arms=["a", "b", "c", "d"])
    report = json.loads(json.dumps(as_json(learner.status()), allow_nan=False))
    ends = learner.status().table().loc["b", ["low y", "high y"]].tolist()
    assert report["arms"]["b"]["intervals"]["y"] == ends and ends[0] < -2 < ends[1]
    assert (report["shortlist"], report["covered"]) == (["a", "c", "d"], {})
    empty = as_json(fl.Learner(["a"], UNKNOWN, objectives=["x"]).status())
    assert empty["arms"]["a"] == {
        "verdict": "undecided",
        "count": 0,
        "means": {"x": None},
        "intervals": {"x": [None, None]},
    }
