"""The board's running sums certify exactly what the steps of Chapter 12 do."""

import itertools

import numpy as np
import pytest

import frappe_lit as fl
from frappe_lit._verdicts.design import new_design
from frappe_lit._verdicts.racing.board import DROP, KEEP, Board
from frappe_lit.steps.race import drops, keeps

UNIT, ANY = fl.Bounded(0, 1), fl.UnknownVariance()
FAMILIES = [[UNIT] * 3, [UNIT, ANY, fl.Exact()], [ANY, ANY, fl.Exact()], [UNIT, UNIT, fl.Exact()]]
CONES = [np.eye(3), [[1, 0.5, 0], [0.2, 1, 0.1], [0, 0, -1]], [[1, 1, 1]]]


@pytest.mark.parametrize("seed", range(24))
def test_every_claim_agrees_with_the_steps_as_scores_arrive(seed):
    rng, K, N = np.random.default_rng(seed), 3, 120
    X = rng.uniform(0, 0.6, (K, 3, 1)) + rng.uniform(0, 0.4, (K, 3, N))
    X[:, 2] = rng.integers(2, size=(K, 1)) / 10
    question, ordered = "population" if seed % 8 < 5 else "benchmark", seed % 5 > 0
    settings = FAMILIES[seed % 4], fl.Cone(CONES[seed % 3]), 0.2, 3, 0.05 * (seed % 7 < 3)
    design = new_design((0, 1, 2), *settings, items=tuple(range(N)), question=question)
    board, seen, found = Board(design, ordered), np.full(X.shape, np.nan), set()
    late = np.arange(K * N) + rng.exponential(6, K * N)  # results come a little out of order
    for batch in np.array_split(np.argsort(late), 24):
        items, arms = np.divmod(batch, K)
        board.add(arms, items, X[arms, :, items])
        seen[arms, :, items] = X[arms, :, items]
        done = ~np.isnan(seen[:, 0])
        usable = (np.logical_and.accumulate(done, axis=1) if ordered else done).sum(axis=1)
        for a, b in itertools.permutations(range(K), 2):
            for kind, step in (DROP, drops), (KEEP, keeps):
                if rng.random() < 0.7:  # so that a bet has to catch up
                    expected = step(seen[a], seen[b], usable[[a, b]].min(), board.rules)
                    assert board.holds(kind, a, b) == expected
                    found.add(expected)
    assert found == {False, True}


def test_a_tie_on_a_trade_off_survives_many_small_additions():
    race = fl.Race(2, 3000, fl.UnknownVariance(), fl.Cone([[3, 1]]), objectives=2)
    race.tell([1] * 3000, range(3000), [[0, 0.3]] * 3000)
    for item in range(3000):
        race.tell(0, item, [0.1, 0])
    assert race.status().optimal == [0, 1]
