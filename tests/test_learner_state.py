"""A learner can be stored, copied and shared between threads, and loses nothing."""

import copy
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import frappe_lit as fl

MEANS = np.array([[0.0, 2.0], [2.0, 0.0], [-0.8, 1.0], [1.0, -1.5]])
UNIT = fl.Gaussian(1.0)


def test_a_status_that_has_been_read_loads_in_another_process():
    learner = fl.Learner(2, fl.Bernoulli())
    learner.tell([0, 1] * 50, [[1, 1], [0, 0]] * 50)
    status = learner.status()
    assert (status.pareto_set, status.dominated) == ([0], {1: 0})
    code = "import pickle, sys; s = pickle.load(sys.stdin.buffer); print(s.dominated, s.shortlist)"
    printed = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(status))
    assert printed.strip() == b"{1: 0} [0]"


def test_threads_may_share_a_learner():
    learner = fl.Learner(4, UNIT, objectives=2)

    def work(seed):
        rng = np.random.default_rng(seed)
        for _ in range(60):
            arms = learner.ask(50)
            learner.tell(arms, rng.normal(MEANS[arms]))
            assert learner.status().samples % 50 == 0

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert learner.status().table()[["count", "pending"]].sum().tolist() == [12_000, 0]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_shares_nothing(duplicate):
    learner = fl.Learner(4, UNIT)
    learner.tell(list(range(4)) * 5, np.tile(MEANS, (5, 1)))
    before = pickle.dumps(learner)
    other = duplicate(learner)
    other.tell(other.ask(7)[0], [0, 0])
    assert pickle.dumps(learner) == before


@pytest.mark.parametrize("epsilon", [0, 0.5])
def test_verify_replays_a_run_through_pickles_and_never_shows_a_guess_as_certified(epsilon):
    options = {"delta": 0.05, "stopping": "verify", "epsilon": epsilon}
    runs = fl.simulate(fl.Instance(MEANS, UNIT), runs=1, trace=True, **options)
    learner = fl.Learner(4, UNIT, objectives=2, **options)
    for t, (arm, reward) in enumerate(zip(*runs.traces[0], strict=True)):
        if t % 7 == 0:
            status, learner = learner.status(), pickle.loads(pickle.dumps(learner))
            assert not (status.done or status.optimal or status.dominated)
        learner.tell(arm, reward)
    status = pickle.loads(pickle.dumps(learner)).status()
    assert status.done and status.optimal == status.pareto_set == [0, 1]
    assert sorted(status.dominated) == [2, 3]


def test_verify_takes_neither_one_table_nor_planned_pulls_for_proof():
    learner, arms = fl.Learner(4, UNIT, stopping="verify"), np.tile(np.arange(4), 500)
    learner.tell(arms, MEANS[arms])
    assert not learner.status().done
    learner.tell(range(4), MEANS)
    batch = learner.ask(3000)
    assert not learner.status().done
    learner.tell(batch, MEANS[batch])
    assert learner.status().done


def test_results_as_mappings_and_one_cancelled():
    learner = fl.Learner(["a", "b"], UNIT, objectives=["x", "y"])
    assert learner.ask(4) == ["a", "b", "a", "b"]
    learner.tell(["a", "b"], [{"y": 2, "x": 1}, {"x": 3, "y": 4}])
    learner.cancel("a")
    table = learner.status().table()
    assert table[["pending", "mean x", "mean y"]].to_numpy().tolist() == [[0, 1, 2], [1, 3, 4]]
    with pytest.raises(ValueError, match="no pending result"):
        learner.cancel("a")


@pytest.mark.parametrize(
    ("make", "shape"),
    [
        (lambda: fl.Learner(2, UNIT).tell(0, np.zeros(30_000)), r"\(30000,\)"),
        (lambda: fl.Learner(2, UNIT).tell([0], np.zeros((1, 30_000))), r"\(1, 30000\)"),
        (lambda: fl.Instance(np.zeros((3, 30_000)), UNIT), r"\(3, 30000\)"),
        (lambda: fl.pareto_set(np.zeros((3, 30_000))), r"\(3, 30000\)"),
        (lambda: fl.Gaussian(np.ones(30_000)), r"\(30000,\)"),
        (lambda: fl.Cone.orthant(30_000), r"\(30000, 30000\)"),
        (lambda: fl.Learner(2000, UNIT, objectives=1000), r"\(2000, 1000, 1000\)"),
    ],
)
def test_a_shape_that_would_fill_the_memory_is_named(make, shape):
    with pytest.raises(ValueError, match=f"shape {shape}"):
        make()


def test_a_finished_guess_names_the_likeliest_witness():
    """Arm 0 also dominates arm 2 at these estimates, but by next to nothing."""
    means, learner = np.array([[0.001, 5], [1, 1], [0, 0]]), fl.Learner(3, UNIT, stopping="verify")
    while not learner.status().done:
        learner.tell(arms := learner.ask(10), means[arms])
    assert learner.status().dominated == {2: 1}


@pytest.mark.parametrize("call", [1, 2])
def test_ctrl_c_during_an_ask_leaves_no_planned_pull_behind(call, monkeypatch):
    learner, calls = fl.Learner(4, UNIT), []
    learner.tell(list(range(4)) * 5, np.tile(MEANS, (5, 1)))
    learner.ask(9)
    set_counts = learner._set_counts

    def interrupted(counts):
        calls.append(counts)
        if len(calls) == call:
            signal.raise_signal(signal.SIGINT)
        set_counts(counts)

    monkeypatch.setattr(learner, "_set_counts", interrupted)
    with pytest.raises(KeyboardInterrupt):
        learner.ask(100)
    assert learner.status().table()[["count", "pending"]].sum().tolist() == [20, 9]
