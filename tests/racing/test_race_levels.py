"""Each level behind a race's verdicts, and behind one look, pinned by a case worked by hand."""

import itertools
import math

import numpy as np
import pytest
from scipy.optimize import brentq

import frappe_lit as fl
from frappe_lit.steps import race as steps
from frappe_lit.steps.your_experiment import bounded_interval, student_radius

K, L, DELTA = 4, 3, 0.05
DROP, KEEP = 0.7 * DELTA / (4 * 3), 0.3 * DELTA / (3 * 3)
UNIT, ANY = fl.Bounded(0, 1), fl.UnknownVariance()


def new_race(family, N, cone=None, **options):
    return fl.Race(K, N, family, cone, DELTA, L, seed=None, question="population", **options)


@pytest.mark.parametrize("arms, rows", [(2, 1), (4, 3), (30, 2)])
def test_the_claims_that_could_be_false_share_delta(arms, rows):
    drop, keep = np.exp(
        -np.array(fl.Race(arms, 5, UNIT, None, DELTA, rows).status()._design.claim_levels)
    )
    assert arms * (arms - 1) * drop + (arms - 1) * rows * keep == pytest.approx(DELTA)


def wealth(n, lead):
    """Eight gamblers start with one coin between them, and win the same lead n times."""
    return sum((1 + 0.95 * 0.6**g * lead) ** n / (g + 1) for g in range(8)) / (761 / 280)


def claims(A, B, family, cone=None, **options):
    """Does arm 0 drop arm 1, and keep against it? The race and the steps must agree."""
    n = A.shape[1]
    race = new_race(family, n, cone, **options)
    race.tell([0] * n + [1] * n, [*range(n)] * 2, np.r_[A.T, B.T])
    found = [race._board.holds(kind, 0, 1) for kind in (0, 1)]
    assert found == [step(A, B, n, race._board.rules) for step in (steps.drops, steps.keeps)]
    return found


@pytest.mark.parametrize("kind, eta", [(0, DROP), (1, KEEP)])
def test_a_bounded_claim_needs_a_wealth_of_one_over_its_error(kind, eta):
    lead, zeros = brentq(lambda x: wealth(40, x) - 1 / eta, 0, 1), np.zeros((L, 40))
    assert claims(zeros + lead * 1.0001, zeros, UNIT)[kind]
    assert not claims(zeros + lead * 0.9999, zeros, UNIT)[kind]


def test_epsilon_helps_only_to_keep():
    lead, zeros = brentq(lambda x: wealth(40, (x + 0.1) / 0.9) - 1 / KEEP, 0, 1), np.zeros((L, 40))
    assert claims(zeros + lead * 1.0001, zeros, UNIT, epsilon=0.1) == [False, True]
    assert claims(zeros + lead * 0.9999, zeros, UNIT, epsilon=0.1) == [False, False]


@pytest.mark.parametrize("kind, eta", [(0, DROP), (1, KEEP)])
def test_a_gaussian_claim_needs_the_radius_of_its_error(kind, eta):
    noise, lead = np.resize([1.0, -1.0], (L, 40)), student_radius(40, 1.0, -math.log(eta))
    assert claims(noise + lead * 1.0001, 0 * noise, ANY)[kind]
    assert not claims(noise + lead * 0.9999, 0 * noise, ANY)[kind]


def test_a_row_with_both_kinds_gives_each_half_of_its_error():
    """The Gaussian part's lead is just its radius, so the bounded part must beat 0."""
    eta, cone, family = DROP / 2, fl.Cone([[1, 1, 0]]), [UNIT, ANY, ANY]
    lead = brentq(lambda x: wealth(40, x) - 1 / eta, 0, 1)
    gaussian = np.resize([1.0, -1.0], 40) + student_radius(40, 1.0, -math.log(eta))
    for factor, expected in (1.0001, True), (0.9999, False):
        A = np.array([np.full(40, lead * factor), gaussian, gaussian])
        assert claims(A, 0 * A, family, cone)[0] == expected


def test_the_intervals_of_a_race_share_delta_among_all_the_means():
    race, level = new_race([UNIT, ANY, ANY], 50), math.log(4 * 3 / DELTA)
    race.tell([0] * 50, range(50), np.resize([[0.0] * 3, [1.0] * 3], (50, 3)))
    row = race.status().table().loc[0]
    assert [row["low 0"], row["high 0"]] == pytest.approx(bounded_interval(50, 0.5, 0.25, level))
    assert row["high 1"] - 0.5 == pytest.approx(student_radius(50, 0.25, level))


def test_the_blocking_interval_is_what_its_own_test_leaves_open():
    race = fl.Race(2, 40, ANY, None, DELTA, 1, seed=None, question="population")
    for arm, item in itertools.product(range(2), range(40)):
        race.tell(arm, item, arm * (0.1 + (-1) ** item))
    lead, radius = race.status().lead, student_radius(40, 1.0, -math.log(0.7 * DELTA / 2))
    assert lead[:4] == pytest.approx((0.1, 0.1 - radius, 0.1 + radius, 40), abs=1e-3)


def test_a_cover_is_bet_on_at_the_level_of_a_drop():
    lead = brentq(lambda x: wealth(40, (x + 0.1) / 0.9) - 1 / DROP, 0, 1)
    for factor, covered in (1.0001, {1: 0}), (0.9999, {}):
        race = new_race(UNIT, 40, epsilon=0.1)
        race.tell(
            [0] * 40 + [1] * 40, [*range(40)] * 2, [[lead * factor] * L] * 40 + [[0] * L] * 40
        )
        assert race.status().covered == covered
