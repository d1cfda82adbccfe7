"""The steps of Chapter 8 and Appendix D: the loops, and the inequalities behind their proofs."""

import itertools
import math

import numpy as np
import pytest
from problems import CONES, random_problem

import frappe_lit as fl
from frappe_lit.book.example import MEANS
from frappe_lit.steps import frappe as steps
from frappe_lit.steps import line_reduction, stopping
from frappe_lit.steps.frank_wolfe import must_explore
from frappe_lit.steps.line_reduction import claim_costs

I2 = np.eye(2)
TWO_WITNESSES = np.array([[0, 0], [0.5, 5], [5, 0.1]])


def noisy(instance, seed=0):
    rng, K = np.random.default_rng(seed), len(instance.means)
    return steps.Trial(lambda arm: instance.draw(arm, rng), K, instance.cone.W, instance.family.cov)


def moderate(seed):
    """A random instance, scaled to a characteristic time of 20."""
    instance, _ = random_problem("gaussian", seed)
    scale = math.sqrt(fl.characteristic_time(instance, tolerance=0.1).upper / 20)
    return fl.Instance(scale * instance.means, instance.family, instance.cone)


def exact(means, counts=None, cov=I2):
    trial = steps.Trial(lambda arm: means[arm], len(means), I2, cov)
    if counts is not None:
        trial.N, trial.t = np.array(counts, dtype=float), sum(counts)
    return trial


def test_a_lead_has_the_value_of_the_round_by_hand():
    evidence = 0.3**2 / (2 * 600 / 500**2 * 2)
    assert stopping.lead_value(0.3, 500, 500, 8.0) == pytest.approx(evidence / (8 + math.log(6)))
    assert stopping.lead_value(-0.3, 500, 500, 8.0) == 0


def test_each_claim_rests_on_its_best_lead_at_its_own_level():
    N, sd = np.array([240.0, 290, 150, 220, 200, 100]), np.array([2.0, 5.0])
    values, pairs = stopping.best_leads(MEANS * sd, np.diag(sd**2), N, 0.01)
    assert pairs == [(0, 3), (1, 4), (1, 5), *itertools.permutations(range(3), 2)]
    assert values[1] == pytest.approx(stopping.lead_value(0.3, 290, 200, math.log(30 / 0.007)))
    assert values[6] == pytest.approx(stopping.lead_value(0.6, 290, 150, math.log(10 / 0.003)))


@pytest.mark.parametrize("seed", range(len(CONES)))
def test_the_simple_steps_agree_with_the_general_ones(seed):
    instance, w = random_problem("gaussian", seed)
    W, N = instance.cone.W, 1 + 1000 * w / w.sum()
    Y, G = instance.means @ W.T, W @ instance.family.cov @ W.T
    values, pairs = stopping.best_leads(Y, G, N, 0.05)
    expected, slopes = stopping.plain_certificates(Y, G, N, 0.05)
    assert values == pytest.approx(expected)
    assert steps.lead_slopes(values, pairs, N) == pytest.approx(slopes)


def test_the_slopes_are_near_the_gain_from_one_more_pull():
    """They leave out the growth of the penalties, which is under a tenth here."""
    N = 100 * np.array([240.0, 290, 150, 220, 200, 100])
    values, pairs = stopping.best_leads(MEANS, I2, N, 1e-6)
    gains = [stopping.best_leads(MEANS, I2, N + pull, 1e-6)[0] - values for pull in np.eye(6)]
    assert steps.lead_slopes(values, pairs, N) == pytest.approx(np.transpose(gains), rel=0.1)


def test_run_frappe_pulls_as_the_general_loop_does():
    first, second = noisy(moderate(4)), noisy(moderate(4))
    assert steps.run_frappe(first, 0.01) == steps.talk(second, 0.01)
    assert first.N.tolist() == second.N.tolist()


def test_run_frappe_obeys_the_rule_that_it_is_given():
    trial = exact(TWO_WITNESSES)
    assert steps.run_frappe(trial, 0.01, lambda Y, G, N, delta: N.sum() >= 9) == [1, 2]
    assert trial.t == 9


def test_run_frappe_plus_stops_in_the_first_round_that_is_certified():
    trial = exact(np.array([[0.0, 0], [2, 5], [-4, -4]]))
    before, pull = [], trial.pull
    trial.pull = lambda arm: before.append(trial.N - np.eye(3)[arm]) or pull(arm)
    assert steps.run_frappe_plus(trial, 0.01) == [1]
    weakest = [stopping.best_leads(trial.Y, I2, N, 0.01)[0].min() for N in [*before, trial.N]]
    assert max(weakest[:-1]) <= 1 < weakest[-1]
    assert trial.N[:2].min() > 1.3 * trial.N[2]


@pytest.mark.parametrize("loop", [steps.run_frappe, steps.run_frappe_plus])
@pytest.mark.parametrize("seed", [3, 8])
def test_the_loops_of_chapter_8_take_any_cone_and_covariance(loop, seed):
    instance = moderate(seed)
    assert loop(noisy(instance), 0.001, batch=0.2) == instance.pareto_set


def test_the_five_steps_find_the_pareto_set_of_cov_boost(monkeypatch):
    sizes, solve = [], line_reduction.maximise_dual

    def counted(g, Q):
        sizes.append(len(g))
        return solve(g, Q)

    monkeypatch.setattr(line_reduction, "maximise_dual", counted)
    trial = noisy(fl.cov_boost())
    assert steps.frappe(trial, 0.001, steps.stylised, batch=0.025) == [8, 18]
    assert trial.N[[8, 14, 18]].sum() > trial.t / 2
    assert {1, 2, 3} <= set(sizes)  # single escapes, joint escapes and overtakings were priced


def test_the_default_rule_finds_it_too():
    trial = noisy(fl.cov_boost())
    assert steps.frappe(trial, 0.01, batch=0.05) == [8, 18]
    assert trial.t < 100_000


@pytest.mark.parametrize("rule", [steps.stylised, steps.glr, steps.pairwise])
@pytest.mark.parametrize("seed", [0, 3, 4, 7, 8])
def test_any_cone_and_covariance(rule, seed):
    instance = moderate(seed)
    trial = noisy(instance)
    assert steps.frappe(trial, 0.001, rule, batch=0.2) == instance.pareto_set
    assert trial.N.sum() == trial.t


@pytest.mark.parametrize("name", ["stylised", "glr", "pairwise"])
@pytest.mark.parametrize("seed", [4, 8])
def test_each_rule_passes_in_the_round_where_the_library_stops(name, seed):
    instance = moderate(seed)
    arms, rewards = fl.simulate(instance, 0.01, 1, stopping=name, trace=True).traces[0]
    for t in len(arms) - 1, len(arms):
        means = [rewards[:t][arms[:t] == arm].mean(axis=0) for arm in range(4)]
        trial = steps.Trial(means.__getitem__, 4, instance.cone.W, instance.family.cov)
        trial.N, trial.t = np.bincount(arms[:t]).astype(float), t
        evidence, slopes, _ = getattr(steps, name)(trial, 0.01)
        assert slopes @ trial.N == pytest.approx(evidence, rel=1e-6)
        assert steps.passes_test(trial, 0.01, getattr(steps, name)) == (t == len(arms))


@pytest.mark.parametrize("loop", [steps.frappe, steps.talk, steps.phased])
def test_each_loop_favours_the_hard_pair(loop):
    trial = exact(np.array([[0.0, 0], [1, 5], [-4, -4]]))
    assert loop(trial, 0.01, steps.glr) == [1]
    assert steps.passes_test(trial, 0.01, steps.glr)
    assert trial.N[:2].min() > 1.3 * trial.N[2]


@pytest.mark.parametrize(
    "loop", [steps.run_frappe, steps.run_frappe_plus, steps.frappe, steps.talk, steps.phased]
)
def test_tied_estimates_do_not_stall_a_loop(loop):
    first = iter(np.zeros((10, 2)))
    trial = steps.Trial(lambda arm: next(first, np.full(2, 3.0 * arm)), 2, I2, I2)
    assert loop(trial, 0.1) == [1]


@pytest.mark.parametrize(
    ("second_arm", "counts", "neglected"),
    [
        ([0, 5], [100, 20, 100], 1),  # unlucky, and little tried
        ([-1, 5], [100, 20, 100], None),  # too far behind for bad luck to explain
        ([0.5, 5], [100, 90, 100], None),  # already the witness
        ([0.11, 5], [300, 310, 3000], None),  # the best lead, but pulled more than arm 0
    ],
)
def test_the_second_look(second_arm, counts, neglected):
    for sd in 1.0, 7.0:
        trial = exact(sd * np.array([[0, 0], second_arm, [5, 0.1]]), counts, sd**2 * I2)
        evidence, slopes, _ = steps.pairwise(trial, 0.01)
        assert evidence.argmin() == 0
        assert steps.neglected_witness(trial, evidence, slopes) == neglected


def test_an_unlucky_witness_is_tried_again():
    bad_luck = iter([[0.0, 5.0]] * 20)

    def pull(arm):
        return next(bad_luck, TWO_WITNESSES[1]) if arm == 1 else TWO_WITNESSES[arm]

    trial = steps.Trial(pull, 3, I2, I2)
    assert steps.frappe(trial, 0.01, batch=0.03) == [1, 2]
    assert trial.t < 800  # certifying by arm 2 takes about 8,000


def test_a_plan_meets_its_tolerance():
    trial = exact(MEANS, [500] * 6)
    best = 1 / fl.characteristic_time(fl.Instance(MEANS, fl.Gaussian(I2))).lower
    assert claim_costs(MEANS, I2, steps.plan(trial))[0].min() >= (1 - 3000**-0.5) * best


@pytest.mark.parametrize("seed", range(len(CONES)))
def test_the_root_of_the_cost_moves_no_further_than_the_means(seed):
    """Lemma D.8, also across a change of the Pareto set."""
    instance, w = random_problem("gaussian", seed)
    rng, W, cov = np.random.default_rng(seed), instance.cone.W, instance.family.cov
    for scale in 0.01, 0.1, 1:
        shift = scale * rng.normal(size=instance.means.shape)
        a, b = (
            claim_costs(means @ W.T, W @ cov @ W.T, w)[0].min() ** 0.5
            for means in (instance.means, instance.means + shift)
        )
        distance = w @ (shift @ np.linalg.inv(cov) * shift).sum(axis=1) / 2
        assert (a - b) ** 2 <= distance * (1 + 1e-6)


def test_the_pairwise_threshold_is_as_low_as_the_bound_on_the_wait_needs():
    counts = [101, 1e3, 1e6, 1e12]
    for K, m, delta, *pair in itertools.product([2, 3, 50], [1, 4], [0.99, 1e-9], counts, counts):
        B, (a, b) = math.log(K**3 * m / delta), stopping.shrunk(np.array(pair))
        penalties = sum(stopping.mixture_penalty(n, stopping.RHO) for n in pair)
        drops = [stopping.drop_level(K, kept, delta) for kept in (1, K)]
        for level in *drops, stopping.plain_drop_level(K, delta), stopping.keep_level(K, m, delta):
            assert 1 <= level <= B
            threshold = stopping.pair_threshold(level, penalties, b / (a + b))
            assert threshold <= B + 2 * math.log(sum(pair))


@pytest.mark.parametrize("iterates", [False, True])
@pytest.mark.parametrize("K", [2, 5])
def test_forced_rounds_feed_an_arm_that_no_direction_wants(K, iterates):
    """The floor (D.5), whether the directions or the iterates are tracked."""
    trial = exact(np.zeros((K, 2)))
    x = trial.uniform
    for n in range(2, 25):
        while trial.t < K * n**2:
            z = trial.uniform if must_explore(trial.t, K) else np.eye(K)[0]
            x = x + (z - x) / (trial.t + 1)
            trial.follow(x if iterates else z)
        assert n - K <= trial.N.min() <= 3 * n
