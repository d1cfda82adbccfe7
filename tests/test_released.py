"""What users stored with each release opens whole, and goes on."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import frappe_lit as fl
from frappe_lit._stored.addresses import MOVED

RELEASED = Path(__file__).parent / "released"  # format 1 is commit 1b9ba8c, and format 2 is 0f44b6a


def stored(pattern):
    paths = sorted(RELEASED.glob(f"format_*/{pattern}.pkl"))
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


def loaded(path):
    """The object, after it has been stored again in the present format."""
    return pickle.loads(pickle.dumps(pickle.loads(path.read_bytes())))


def assert_whole(status, path):
    expected = json.loads((path.parent / "expected.json").read_text())
    expected = expected.get(path.stem) or expected[path.stem.removeprefix("learner_")]
    table = status.table()
    assert type(status) is fl.Status and status.samples == sum(expected["count"])
    assert table["count"].tolist() == expected["count"]
    assert table["pending"].tolist() == expected["pending"]
    for means, stored_means in zip(
        table[["mean x", "mean y"]].to_numpy().tolist(), expected["means"], strict=True
    ):
        assert means == pytest.approx(stored_means, rel=1e-14)


@stored("learner_*")
def test_a_learner_loads_whole_and_goes_on(path):
    learner = loaded(path)
    assert_whole(before := learner.status(), path)
    learner.tell(learner.ask(20), [[1, 0]] * 20)
    assert learner.status().samples == before.samples + 20


@stored("race")
def test_a_race_loads_whole_and_goes_on(path):
    race = loaded(path)
    assert_whole(race.status(), path)
    assert race.ask(2) == [("b", race.items[21]), ("c", race.items[21])]
    race.cancel()
    while pairs := race.ask(60):
        race.tell(*zip(*pairs, strict=True), [[arm == "a", arm == "b"] for arm, _ in pairs])
    assert race.status().done and race.status().pareto_set == ["a", "b"]


@stored("*status")
def test_a_status_loads_whole_and_says_what_its_experiment_says(path):
    status = loaded(path)
    source = loaded(path.with_stem("race" if "race" in path.stem else "learner_mixed")).status()
    assert_whole(status, path)
    for name in [
        "done",
        "question",
        "pareto_set",
        "optimal",
        "dominated",
        "undecided",
        "shortlist",
        "covered",
    ]:
        assert getattr(status, name) == getattr(source, name)
    assert (status.forecast, status.notes[:1]) == (source.forecast, source.notes[:1])
    assert f"Not done after {status.samples}" in str(status) and status.plot().axes


def test_an_old_address_is_found_before_the_library_is_imported():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).status().samples)"
    data = (RELEASED / "format_2" / "race.pkl").read_bytes()
    assert subprocess.check_output([sys.executable, "-c", code], input=data).strip() == b"60"


def test_a_log_loads_whole_and_goes_on(tmp_path):
    log = Path(shutil.copy(RELEASED / "format_2" / "log.csv", tmp_path))
    before, arms, options = log.read_bytes(), ["a", "-O2", "c"], {"log": log, "progress": False}
    means = pd.read_csv(log).groupby("arm", sort=False).mean().to_numpy()
    status = fl.identify(pytest.fail, arms, fl.Bounded(0, 1), budget=30, **options)
    assert status.table()[["mean x", "mean y"]].to_numpy() == pytest.approx(means)
    status = fl.identify(lambda _: {"x": 1, "y": 0}, arms, fl.Bounded(0, 1), budget=35, **options)
    assert status.samples == 35 == len(pd.read_csv(log)) and log.read_bytes().startswith(before)


@pytest.mark.parametrize("experiment", [fl.Learner(2, fl.Exact()), fl.Race(2, 5, fl.Exact())])
def test_the_objectives_may_still_be_open_and_a_newer_format_is_refused(experiment):
    again = pickle.loads(pickle.dumps(experiment))
    again.tell(*[0] * (1 + isinstance(again, fl.Race)), [1, 2, 3])
    assert (experiment.objectives, again.objectives) == ((), (0, 1, 2))
    with pytest.raises(ValueError, match="needs a newer"):
        object.__new__(type(experiment)).__setstate__(experiment.__getstate__() | {"format": 4})


def test_every_old_address_leads_somewhere():
    for module, classes in MOVED.items():
        for name in classes:
            assert isinstance(pickle.loads(f"cfrappe_lit.{module}\n{name}\n.".encode()), type)
