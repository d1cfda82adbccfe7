"""`frappe-lit status`, from a file to its report."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from frappe_lit.cli import main

BASIC = ("--arm", "config", "--minimise", "cost,latency", "--delta", "0.05")


def results(n=400):
    """007 is the most accurate and =cheap the cheapest. NA is worse than 007 in everything."""
    rng, arms = np.random.default_rng(0), np.tile([0, 1, 2], n)
    return pd.DataFrame(
        {
            "config": np.array(["007", "=cheap", "NA"])[arms],
            "passed": rng.random(3 * n) < np.array([0.9, 0.5, 0.5])[arms],
            "cost": rng.normal(np.array([5, 1, 8])[arms]).round(2),
            "latency": rng.normal(np.array([100, 300, 200])[arms], 30).round(1),
            "comment": "fine",
        }
    )


@pytest.fixture
def command(tmp_path, capsys):
    def run(frame, *options, code=0, **saving):
        frame.to_csv(tmp_path / "results.csv", index=False, **saving)
        assert main(["status", str(tmp_path / "results.csv"), *options]) == code
        return capsys.readouterr()

    return run


@pytest.fixture
def report(command):
    def run(frame, *options, **saving):
        text = command(frame, *BASIC, "--json", *options, **saving).out
        return json.loads(text, parse_constant=pytest.fail)

    return run


def test_a_finished_experiment(report):
    found = report(results(), "--next", "50")
    assert (found["done"], found["pareto_set"]) == (True, ["007", "=cheap"])
    assert (found["undecided"], found["next"], found["dominated"]) == ([], [], {"NA": "007"})
    assert (found["ignored"], found["warnings"]) == (["comment"], [])
    assert [(o["direction"], o["noise"]) for o in found["objectives"].values()] == [
        ("maximise", "any distribution on [0, 1]"),
        *[("minimise", "Gaussian, unknown variance")] * 2,
    ]


def test_an_unfinished_experiment(report):
    found = report(results(60), "--next", "50")
    assert not found["done"] and "NA" in found["undecided"]
    assert found["blocking"]["objective"] == "passed"
    assert len(found["next"]) == 50 and found["next"].count("=cheap") < 5
    assert 0 < found["forecast"]["low"] < found["forecast"]["high"]


def test_the_text_says_what_was_used_and_assumed(command):
    out, err = command(results(60), *BASIC, "--next", "7")
    for line in (
        "Arms: column config",
        "passed: maximise; any distribution on [0, 1]",
        "cost: minimise; Gaussian, unknown variance",
        "Ignored columns: comment",
        "Not done after 180 samples.",
        "Run next (7):",
    ):
        assert line in out
    assert err == ""


def test_a_european_file_and_a_workbook_give_the_same_report(report, tmp_path, capsys):
    frame = results(20).replace("=cheap", "cheap")
    clean = report(frame)
    assert report(frame, "--decimal", ",", sep=";", decimal=",", encoding="utf-16") == clean
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        frame[:9].to_excel(writer, sheet_name="pilot", index=False)
        frame.to_excel(writer, sheet_name="main", index=False)
    assert main(["status", str(tmp_path / "book.xlsx"), *BASIC, "--json", "--sheet", "main"]) == 0
    assert json.loads(capsys.readouterr().out) == clean


@pytest.mark.parametrize(
    ("text", "expected"),
    [("0.5", [0.5] * 3), ("0.1, 2,30", [0.1, 2, 30]), ("Latency=30,passed=0.1", [0.1, 0, 30])],
)
def test_three_ways_to_give_epsilon(report, text, expected):
    found = report(results(), "--epsilon", text)
    assert [objective["epsilon"] for objective in found["objectives"].values()] == expected


def test_epsilon_ends_a_tie(report):
    frame = results()
    tied = pd.concat([frame, frame[frame["config"] == "007"].assign(config="twin")])
    assert not report(tied)["done"]
    found = report(tied, "--epsilon", "cost=1")
    assert (found["done"], found["pareto_set"]) == (True, ["007", "=cheap", "twin"])


def test_a_constant_column_needs_a_declaration(report):
    frame = results().assign(cost=np.tile([5, 1, 8], 400))
    found = report(frame)
    assert not found["done"]
    assert found["forecast"] == {"low": None, "median": None, "high": None}
    assert "'cost' is constant" in found["notes"][0]
    assert report(frame, "--exact", "cost")["done"]
    assert report(frame, "--range", "cost=-1:10")["done"]


def test_a_single_row_an_arm(report):
    found = report(results(1))
    assert (found["done"], found["forecast"]) == (False, None)
    assert found["undecided"] == found["next"] == ["007", "=cheap", "NA"]
    assert "too few rows" in str(found["notes"])


@pytest.mark.parametrize(
    ("name", "values", "warned"),
    [
        ("n", np.arange(30), True),
        ("n", np.arange(30) // 3, True),
        ("user_id", np.arange(30) % 4, True),
        ("paid", np.arange(30) % 4, False),
    ],
)
def test_a_column_like_an_id_draws_a_note(command, name, values, warned):
    frame = results(10).assign(**{name: values})
    out, err = command(frame, *BASIC, "--json")
    assert (f"{name!r} was guessed to be a score" in str(json.loads(out)["notes"])) == warned
    out, err = command(frame, "--arm", "config", "--objectives", "cost", "--minimize", "cost")
    assert f"latency, comment, {name}" in out and "cost: minimise" in out and err == ""


def test_the_verdict_owns_up_to_its_guesses_and_its_command_states_them(command, capsys):
    frame = results(30).drop(columns="comment")
    frame = frame.assign(config=list("abc") * 30, cache=list("YNN") * 30)
    found = json.loads(command(frame, "--minimise", "cost", "--json").out)
    assert found["guessed"] == {
        "arm": "config",
        "objectives": ["passed", "cost", "latency", "cache"],
        "directions": ["passed", "latency", "cache"],
        "ranges": ["passed", "cache"],
    }
    assert "'cache' should be maximised" in found["notes"][-1]
    (line,) = re.findall("frappe-lit (.*)", command(frame, "--minimise", "cost").out)
    assert main([*shlex.split(line), "--json"]) == 0
    stated = json.loads(capsys.readouterr().out)
    assert not any(stated["guessed"].values()) and "rests on a guess" not in str(stated["notes"])
    assert stated["arms"] == found["arms"]


def test_a_lone_guessed_arm_is_refused(command):
    trials = results(8).assign(config="COMPLETE", depth=[3, 6] * 12, trees=[10, 10, 40, 40] * 6)
    trials = trials.drop(columns="comment")
    assert "only one arm, 'COMPLETE'" in command(trials, code=2).err
    found = json.loads(command(trials, "--arm", "depth,trees", "--json").out)
    assert sorted(found["arms"]) == ["3 / 10", "3 / 40", "6 / 10", "6 / 40"]


@pytest.mark.parametrize("slip", ["na", "NA.", "N A"])
def test_arms_that_look_alike_draw_a_warning(report, slip):
    frame = results(3)
    frame.loc[8, "config"] = slip
    assert f"'NA' and {slip!r} look alike" in report(frame)["warnings"][0]


def test_the_plot_is_saved_and_the_json_stays_pure(report, tmp_path):
    assert report(results(), "--plot", str(tmp_path / "front.png"))["done"]
    assert (tmp_path / "front.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--minimise price", "--minimise: no column is called 'price'"),
        ("--delta 5", "delta must be"),
        ("--next -1", "--next must be"),
        ("--epsilon 1,2", "2 numbers"),
        ("--epsilon cost=1,2", "only numbers or only NAME=VALUE"),
        ("--epsilon cost=1,cost=2", "given twice"),
        ("--epsilon small", "'small' is not a number"),
        ("--epsilon -1", "negative"),
        ("--range cost", "NAME=LOW:HIGH"),
        ("--range cost=0-9", "LOW:HIGH"),
        ("--range cost=9:0", "low must be below high"),
        ("--range cost=0:1", "row 2, objective 'cost' of arm '007'"),
        ("--exact cost", "row 5, objective 'cost' of arm '007' is declared exact"),
        ("--exact cost --range cost=0:9", "choose one"),
        ("--range cost=0:1e-309", "narrower than the limit"),
        ("--minimise cost --maximise cost", "choose one"),
        ("--sd cost", "NAME=COLUMN"),
        ("--sd cost=latency", "needs count"),
        ("--items list.txt", "needs --item"),
        ("--decimal x", "decimal must be"),
    ],
)
def test_bad_options_name_their_cause(command, options, cause):
    out, err = command(results(5), "--arm", "config", *options.split(), code=2)
    assert out == "" and cause in err


def test_an_empty_cell_is_refused_by_row_and_column(command):
    frame = results(5)
    frame.loc[3, "cost"] = np.nan
    assert "row 5, column 'cost': the cell is empty" in command(frame, *BASIC, code=2).err
