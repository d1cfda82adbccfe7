"""A verdict turns exactly where its level says, with each level written out again here.

The data have no luck in them, so a gap a millionth too short must fail and one a millionth too long
must pass. `test_levels.py` shows that these levels spend no more than delta.
"""

import json
import math
import pickle

import numpy as np
import pytest
from scipy.optimize import brentq

import frappe_lit as fl
from frappe_lit._core.drive.build import assume
from frappe_lit._core.drive.strategies import STOPPING, new_evidence
from frappe_lit._core.tally import empty_tally
from frappe_lit._verdicts.design import new_design
from frappe_lit.cli import main
from frappe_lit.steps import stopping, verify
from frappe_lit.steps.frappe import Trial
from frappe_lit.steps.your_experiment import bounded_interval, student_radius

DELTA, N = 0.05, 400
WOBBLE = np.resize([1.0, -1.0], N)  # of mean 0 and variance 1
each_side = pytest.mark.parametrize("side", [1 - 1e-6, 1 + 1e-6], ids=["short", "long"])


def drop_level(arms, remaining):
    harmonic = 1 / 2 + sum(1 / rank for rank in range(2, arms + 1))
    return math.log((arms - 1) * (remaining + 1) * harmonic / (0.7 * DELTA))


def keep_level(arms, rows):
    return math.log((arms - 1) * rows / (0.3 * DELTA))


def gaussian_gap(level):
    """The lead that two arms of N pulls and unit variance need, by (C.2)."""
    shrunk, penalties = N * N / (N + 100), math.log(1 + N / 100)
    gain = math.log(6) - math.log(math.pi / 2)  # of Proposition C.2, for a level above 6
    return math.sqrt(4 * (level + max(penalties - gain, 0)) / shrunk)


def status_at(means, family, **options):
    learner = fl.Learner(len(means), family, delta=DELTA, **options)
    learner.tell(np.repeat(range(len(means)), N), np.repeat(means, N, axis=0))
    return learner.status()


def command(tmp_path, capsys, means, sd, *options):
    """The JSON of `frappe-lit status`, when arm a's rows wobble around `means[a]`."""
    rows = [[f"arm{a}", *(mean + sd * x)] for a, mean in enumerate(means) for x in WOBBLE]
    lines = ["arm,x,y,z", *(",".join(map(str, row)) for row in rows)]
    (tmp_path / "table.csv").write_text("\n".join(lines))
    assert (
        main(["status", str(tmp_path / "table.csv"), "--json", f"--delta={DELTA}", *options]) == 0
    )
    return json.loads(capsys.readouterr().out)


@each_side
@pytest.mark.parametrize("epsilon", [0, 0.1])
def test_the_command_gives_each_of_k_l_intervals_an_equal_share(side, epsilon, tmp_path, capsys):
    gap = side * 2 * student_radius(N, 1.0, math.log(4 * 3 / DELTA))
    means = np.array([[0, 0, 0], [-gap, -9, -9], [epsilon - gap, 9, 9], [-50, -50, -50]])
    found = command(tmp_path, capsys, means, 1.0, f"--epsilon={epsilon}")
    assert ("arm1" in found["dominated"]) == (side > 1)
    assert ("arm0" in found["optimal"]) == found["done"] == (side > 1)


@each_side
def test_and_the_same_share_within_a_range(side, tmp_path, capsys):
    def overlap(mean):
        level = math.log(2 * 3 / DELTA)
        return bounded_interval(N, mean, 0.01, level)[1] - bounded_interval(N, 0.8, 0.01, level)[0]

    gap = side * (0.8 - brentq(overlap, 0.2, 0.8))
    means = 10 + 2 * np.array([[0.8, 0.8, 0.8], [0.8 - gap, 0.2, 0.2]])
    found = command(tmp_path, capsys, means, 0.2, "--range=x=10:12,y=10:12,z=10:12")
    assert ("arm1" in found["dominated"]) == (side > 1)


def test_the_warm_up_ends_at_the_first_finite_interval():
    for arms in range(2, 40):
        n, level = fl.UnknownVariance().warm_up(arms, 3, DELTA), math.log(3 * arms / DELTA)
        assert student_radius(n, 1.0, level) < student_radius(n - 1, 1.0, level) == math.inf


SHARED, OWN = fl.Gaussian(1.0), fl.Gaussian(np.tile(np.eye(3), (6, 1, 1)))
each_path = pytest.mark.parametrize("family", [SHARED, OWN], ids=["shared", "own covariances"])


@each_side
@each_path
@pytest.mark.parametrize("close", [0, 3])
def test_a_drop_pays_for_the_arms_that_remain_and_not_only_the_front(side, family, close):
    """Corollary C.4. Arm 0 is the whole front, and `close` others cannot be told from it."""
    gap = side * gaussian_gap(drop_level(6, 1 + close))
    behind = [[-1e-3] * 3] * close + [[-9] * 3] * (4 - close)
    status = status_at([[0, 0, 0], [-9, -gap, -9], *behind], family)
    assert (1 in status.dominated) == (side > 1)
    assert status.done == (side > 1 and not close)


@each_side
@each_path
@pytest.mark.parametrize("epsilon", [0, 0.1])
@pytest.mark.parametrize("rival", [[9, 9], [-1e-3, -1e-3]], ids=["on the front", "undecided"])
def test_a_keep_pays_for_each_rival_and_row(side, family, epsilon, rival):
    gap = side * gaussian_gap(keep_level(6, 3)) - epsilon
    status = status_at([[0, 0, 0], [-gap, *rival]] + [[-9] * 3] * 4, family, epsilon=epsilon)
    assert (0 in status.optimal) == (side > 1)


@pytest.mark.parametrize("family", [fl.Bernoulli(), fl.Poisson()], ids=repr)
def test_a_family_pays_both_arms_penalties_on_each_objective_of_the_row(family):
    """Arm 0 always gives 1 and arm 1 always 0, and the cone's one row adds two objectives."""
    learner = fl.Learner(2, family, fl.Cone([[1, 1]]), DELTA / 100)
    learner.tell([0] * 4 + [1] * 3, [[1, 1]] * 4 + [[0, 0]] * 3)
    cost = 2 * (4 * family.kl(1, 4 / 7) + 3 * family.kl(0, 4 / 7))
    penalties = 2 * (family.regret(4, 1) + family.regret(3, 0))
    expected = cost / (drop_level(2, 1) + math.log(100) + penalties)
    assert learner.status().blocking.progress == pytest.approx(expected, rel=5e-3)
    model = family.proven_model(tally := empty_tally(1, np.eye(2)), DELTA)
    tally.counts[:], tally.means[:] = 4, [1, 0.25]
    model.refresh(0)
    assert model.overhead(0) == pytest.approx(family.regret(4, 1) + family.regret(4, 0.25))


@each_side
@pytest.mark.parametrize("rule", ["glr", "stylised"])
def test_chernoff_stopping_pays_for_all_of_delta(side, rule):
    threshold, n = math.log((1 + math.log(2 * N)) / DELTA), N
    if rule == "glr":  # two arms, three objectives
        threshold, n = -math.log(DELTA) + 6 * math.log(1 + N / 100) / 2, N * N / (N + 100)
        assert stopping.glr_threshold(np.full(2, N), 3, DELTA) == pytest.approx(threshold)
    gap = side * math.sqrt(4 * threshold / n)
    assert status_at([[gap, 9, 9], [0, 0, 0]], SHARED, stopping=rule).done == (side > 1)


@each_side
def test_prets_pays_three_log_t(side):
    design = new_design((0, 1), SHARED, None, DELTA, 1, 0.0, stopping="prets")
    evidence, gap = new_evidence(design), side * math.sqrt(4 * math.log((2 * N) ** 3 / DELTA) / N)
    assume(evidence, np.array([[gap], [0]]), np.full(2, N))
    assert STOPPING["prets"].rule(design, evidence, None).holds(evidence, 2 * N) == (side > 1)


@each_side
def test_the_plain_certificates_share_delta_among_all_ordered_pairs(side):
    level, shrunk = math.log(3 * 2 / (0.7 * DELTA)), N * N / (N + 100)
    gap = side * math.sqrt(4 * (level + math.log(1 + N / 100)) / shrunk)
    Y = np.array([[0], [-gap], [-9]])
    values, _ = stopping.plain_certificates(Y, np.eye(1), np.full(3, N), DELTA)
    assert values.min() == pytest.approx(side**2, rel=1e-9)


@each_side
def test_a_drop_pays_as_much_just_after_its_witness_has_moved(side):
    """The survey then only bounds the claim, and a bound that is too high would hide it."""
    gap = side * gaussian_gap(drop_level(4, 2))
    learner = fl.Learner(4, SHARED, delta=DELTA)
    means = np.array([[0, 0], [-gap, -9], [1.05 * gaussian_gap(keep_level(4, 2)), -20], [-30, -30]])
    arms = np.repeat([1, 2, 3, 0], N)
    learner.tell(arms[:-1], means[arms[:-1]])
    assert not learner.status().done
    learner.tell(0, means[0])
    assert learner.status().done == (side > 1)


def test_rows_with_unequal_penalties_are_each_held_to_their_own_threshold():
    """The row of three objectives has the greater cost, but less for its threshold."""
    rewards = [[1, 0, 0]] + [[1, 1, 0]] * 39 + [[0, 0, 0]] * 40

    def progress(W):
        learner = fl.Learner(2, fl.Bernoulli(), fl.Cone(W), 1e-20)
        learner.tell([0] * 40 + [1] * 40, rewards)
        return learner.status().blocking.progress

    rows = [[0, 1, 0], [1, 1e-3, 1e-3]]
    assert progress(rows) == pytest.approx(progress(rows[1:]))
    assert progress(rows) < progress(rows[:1])


def bet_wealth(seen, pilot, gap):
    """A bet on one row, after `pilot` pulls of each arm that showed `seen`, and then N more."""
    bet = verify.expected_gap(seen, 2 / pilot, 1)
    return verify.log_wealth(bet, 1 / pilot, 1 / pilot, gap, 1 / N, 1 / N)


def verified(pilots, fresh):
    """Whether the core, a learner restored from it and the steps stop. Each pilot makes a guess."""
    K, L = np.shape(fresh)
    learner = fl.Learner(K, SHARED, delta=DELTA, stopping="verify")
    trial, rule = Trial(lambda arm: np.zeros(L), K, np.eye(L), np.eye(L)), verify.Verify()
    trial.N[:] = 0
    for means, n in *pilots, (fresh, N):
        learners = learner, pickle.loads(pickle.dumps(learner))
        for one in learners:
            one.tell(np.repeat(range(K), n), np.repeat(means, n, axis=0))
        trial.Y += n * (means - trial.Y) / (trial.N[0] + n)
        trial.N += n
        values, _, threshold = rule(trial, DELTA)
    return {values.min() > threshold, *(one.status().done for one in learners)}


@each_side
def test_a_second_guess_gets_a_tenth_of_the_first_ones_share(side):
    pilots = [([[0], [1.0]], 20), ([[2.0], [0]], 30)]  # the second brings the lead to 0.8
    gap = brentq(lambda gap: bet_wealth(0.8, 50, gap) + math.log(0.09 * DELTA), 0, 1)
    assert verified(pilots, [[side * gap], [0]]) == {side > 1}


@each_side
@pytest.mark.parametrize("row", [0, 1])
def test_a_witness_is_staked_by_its_evidence_and_must_win_on_every_row(side, row):
    """Arms 0 and 1 lead arm 2 by at least 1 and 0.5, so arm 0 has four fifths of the favour."""
    pilot, stake = [[1.0, 3], [4, 0.5], [0, 0]], 0.95 * 0.8 + 0.05 / 2
    gap = brentq(lambda x: bet_wealth(pilot[0][row], 50, x) + math.log(0.9 * DELTA * stake), 0, 3)
    fresh = np.array([[0.4, 3], [4, 0], [0, 0]])
    fresh[0, row] = side * gap
    assert verified([(pilot, 50)], fresh) == {side > 1}


@each_side
@pytest.mark.parametrize(("row", "stake"), [(0, 0.95 + 0.05 / 4), (1, 0.05 / 4)])
def test_a_keep_is_staked_on_the_guessed_row_and_hedged_on_the_others(side, row, stake):
    pilot = [[0.5, 0, 0], [0, 0, 3]]
    gap = brentq(lambda x: bet_wealth(pilot[0][row], 100, x) + math.log(0.9 * DELTA * stake), 0, 3)
    fresh = np.array([[0.0, 0, 0], [0, 0, 3]])
    fresh[0, row] = side * gap
    assert verified([(pilot, 100)], fresh) == {side > 1}
