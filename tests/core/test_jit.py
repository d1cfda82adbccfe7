"""When the core is compiled, and that it gives the same answers when it is not."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import frappe_lit as fl
from frappe_lit._core import jit
from frappe_lit.cli import main

RELEASED = Path(__file__).parents[1] / "released"


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_ordinary_work_imports_no_numba_and_gives_the_compiled_json(tmp_path, capsys, monkeypatch):
    rng, arms = np.random.default_rng(0), np.arange(4000) % 20
    rows = rng.normal(rng.normal(0, 1.5, (20, 3))[arms])
    lines = [
        f"arm{a},{x:.3f},{y:.3f},{int(z > 0)}" for a, (x, y, z) in zip(arms, rows, strict=True)
    ]
    (tmp_path / "table.csv").write_text("\n".join(["arm,x,y,passed", *lines]))
    arguments = ["status", str(tmp_path / "table.csv"), "--json", "--next=200", "--epsilon=0.1"]
    interpreted = python(f"""
import sys, frappe_lit as fl, frappe_lit.cli
frappe_lit.cli.main({arguments})
fl.pareto_set([[1, 2], [0, 0]], fl.Cone.from_angle(60))
race = fl.Race(2, 10, fl.Bernoulli())
race.ask(), race.status()
for rule in "pairwise", "verify":
    learner = fl.Learner(2, fl.Bernoulli(), stopping=rule)
    while not learner.status().done:
        learner.tell(arm := learner.ask(), arm)
assert "numba" not in sys.modules
""")
    monkeypatch.setattr(jit, "PATIENCE", 0)
    assert main(arguments) == 0
    assert capsys.readouterr().out == interpreted
    found = json.loads(interpreted)
    assert found["dominated"] and found["forecast"]["median"] and len(found["next"]) == 200


def test_a_learner_that_is_compiled_midway_pulls_the_same_arms(monkeypatch):
    def pulls(compile_at):
        rng, means = np.random.default_rng(0), np.array([[0, 2], [2, 0], [-0.8, 1]])
        learner, asked = fl.Learner(3, fl.Gaussian(1.0), stopping="verify"), []
        while not learner.status().done:
            monkeypatch.setattr(jit, "PATIENCE", np.inf if len(asked) < compile_at else 0)
            asked.append(learner.ask())
            learner.tell(asked[-1], rng.normal(means[asked[-1]]))
        return asked

    assert pulls(np.inf) == pulls(10)


@pytest.mark.parametrize("busy", ["a large call", "many calls"])
def test_a_function_is_compiled_only_once_it_is_busy(busy, monkeypatch):
    class Compiler:
        def dispatcher(self, function):
            return lambda size: "compiled"

    clock = iter(range(100))  # a second for each interpreted call
    monkeypatch.setattr(jit, "compiler", Compiler)
    monkeypatch.setattr(jit, "MARKED", [])
    monkeypatch.setattr(jit.time, "thread_time", lambda: next(clock))
    monkeypatch.setattr(jit, "PATIENCE", 2)
    function = jit.compiled_if_busy(lambda size: size)(lambda size: "interpreted")
    sizes = [1, jit.LARGE + 1] if busy == "a large call" else [1, 1, 1]
    assert list(map(function, sizes)) == ["interpreted"] * (len(sizes) - 1) + ["compiled"]


def test_without_numba_everything_runs_and_old_pickles_load():
    printed = python(f"""
import pathlib, pickle, sys
sys.modules["numba"] = sys.modules["llvmlite"] = None
import frappe_lit as fl
instance = fl.Instance([[0.9, 0.9], [0.1, 0.1]], fl.Bernoulli())
print(fl.simulate(instance, runs=2, stopping="glr").correct.all())
print(round(fl.characteristic_time(fl.Instance([[1], [0]], fl.Gaussian(1.0))).upper))
for path in pathlib.Path({str(RELEASED)!r}).glob("*/*.pkl"):
    stored = pickle.loads(path.read_bytes())
    print("read" * bool(str(stored if "status" in path.name else stored.status())))
""")
    assert printed.split() == ["True", "8"] + ["read"] * len(list(RELEASED.glob("*/*.pkl")))
