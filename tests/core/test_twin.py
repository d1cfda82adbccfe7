"""The compiled core against the steps, which are its specification."""

import numpy as np
import pytest
from problems import CONES, KINDS, random_problem

import frappe_lit as fl
from frappe_lit import steps
from frappe_lit._core.drive.build import assume, listed
from frappe_lit._core.drive.strategies import SAMPLERS, STOPPING, new_evidence
from frappe_lit._core.evidence.costs import settle_below
from frappe_lit._core.loop import advance
from frappe_lit._core.simplex import solve_game
from frappe_lit._core.survey import weakest_value
from frappe_lit._verdicts.design import Design

DELTA = 0.1
each_cone = pytest.mark.parametrize("seed", range(len(CONES)))


def design_of(instance, stopping, epsilon=0.0):
    tolerance = np.full(len(instance.objectives), epsilon)
    names = instance.arms, instance.objectives
    return Design(*names, instance.family, instance.cone, DELTA, tolerance, stopping)


def trial_at(instance, counts):
    """The steps' state, if the estimates were the instance's means."""
    trial = steps.frappe.Trial(
        instance.means.__getitem__, len(counts), instance.cone.W, instance.family.cov
    )
    trial.N, trial.t = counts.astype(float), int(counts.sum())
    return trial


@each_cone
@pytest.mark.parametrize("stopping", ["pairwise", "glr", "stylised"])
def test_every_claim_has_the_value_that_the_steps_give(stopping, seed):
    instance, weights = random_problem("gaussian", seed, arms=7)
    counts, evidence = np.ceil(3000 * weights), new_evidence(design_of(instance, stopping))
    assume(evidence, instance.means, counts)
    weakest_value(evidence)
    if stopping != "pairwise":
        settle_below(evidence, np.inf)
    values, _, threshold = getattr(steps.frappe, stopping)(trial_at(instance, counts), DELTA)
    expected = values / threshold if stopping == "pairwise" else values
    assert listed(evidence)["value"] == pytest.approx(expected, rel=1e-6)


@each_cone
@pytest.mark.parametrize("stopping", ["pairwise", "glr", "stylised"])
def test_a_run_stops_in_the_round_that_the_steps_stop_in(stopping, seed):
    drawn, _ = random_problem("gaussian", seed, arms=3)
    scale = np.sqrt(fl.characteristic_time(drawn, tolerance=0.1).upper / 3)  # so that T* is 3
    instance = fl.Instance(drawn.means * scale, drawn.family, drawn.cone)
    arms, rewards = fl.simulate(instance, DELTA, 1, seed, stopping=stopping, trace=True).traces[0]
    passed = []
    for t in range(3, len(arms) + 1):
        means = [rewards[:t][arms[:t] == arm].mean(axis=0) for arm in range(3)]
        trial = trial_at(fl.Instance(means, drawn.family, drawn.cone), np.bincount(arms[:t]))
        passed.append(steps.frappe.passes_test(trial, DELTA, getattr(steps.frappe, stopping)))
    assert passed[-1] and not any(passed[:-1])


def test_the_direction_wins_as_much_as_that_of_the_steps():
    """A game can have several solutions, so compare what they win."""
    looks = games = 0
    for seed in range(60):
        instance, weights = random_problem("gaussian", seed, arms=6)
        learner = fl.Learner(6, instance.family, instance.cone, DELTA)
        learner.tell(range(6), instance.means)
        planned = 1 + np.bincount(learner.ask(200 + seed), minlength=6)  # several claims nearly tie
        counts = planned if seed % 2 else np.ceil(300 * weights**2)
        design, trial = design_of(instance, "pairwise"), trial_at(instance, counts)
        evidence = new_evidence(design)
        assume(evidence, instance.means, counts)
        sampler = SAMPLERS["frappe"](design, evidence, None)
        arm = sampler.choose(evidence, trial.t)
        z = sampler.owed + np.eye(6)[arm]
        values, slopes, _ = steps.frappe.pairwise(trial, DELTA)
        expected = steps.frappe.steer(trial, values, slopes)
        looked = steps.frappe.neglected_witness(trial, values, slopes) is not None
        if looked or steps.frank_wolfe.must_explore(trial.t, 6):
            looks += looked
            assert z == pytest.approx(expected)
        else:
            active = values <= values.min() + trial.t * steps.frank_wolfe.band(trial.t, 6)
            payoffs, games = (
                trial.t * slopes[active] - values[active, None],
                games + active[1:].any(),
            )
            assert (payoffs @ z).min() == pytest.approx((payoffs @ expected).min(), abs=1e-7)
    assert looks and games


def test_the_talks_sampler_pulls_as_its_step_does():
    """With noiseless rewards, both climb the same F."""
    instance = fl.Instance([[0.4, 2.0], [1.1, 1.1], [2.0, 0.5], [0.1, 1.4]], fl.Gaussian(1.0))
    trial = steps.frappe.Trial(instance.means.__getitem__, 4, np.eye(2), np.eye(2))
    steps.frappe.talk(trial, DELTA)
    rewards = instance.means[:, None].repeat(2000, axis=1)
    counts = np.bincount(pulls_of(instance, rewards, "stylised", sampler="talk"))
    assert counts == pytest.approx(trial.N, abs=0.02 * trial.t)


def pulls_of(instance, rewards, stopping, epsilon=0.0, sampler="frappe", afresh=False):
    """The arms pulled. Afresh, each round lists and weighs every claim, and remembers none."""
    arms, rounds, L = rewards.shape
    evidence = new_evidence(design := design_of(instance, stopping, epsilon))
    parts = [make(design, evidence, None) for make in (SAMPLERS[sampler], STOPPING[stopping].rule)]
    flat = rewards.reshape(-1, L)
    used, pulls = np.zeros(arms, np.int64), np.zeros(rounds, np.int64)
    tally, t, stopped = evidence.model.tally, 0, False
    while t < rounds and not stopped:
        if afresh and t >= arms:
            assume(evidence, tally.means.copy(), tally.counts.copy())
        until = t + 1 if afresh else rounds
        t, stopped = advance(evidence, *parts, flat, used, pulls[t:], t, until, 1)
    return (pulls[:t] // rounds).tolist()


@pytest.mark.parametrize(
    ("stopping", "epsilon"), [("pairwise", 0), ("pairwise", 0.2), ("glr", 0), ("stylised", 0)]
)
@pytest.mark.parametrize("kind", [*KINDS, "cov-boost"])
def test_shortcuts_leave_every_decision_as_it_was(kind, stopping, epsilon):
    for seed in [1, 2, 4, 8]:
        instance = fl.cov_boost() if kind == "cov-boost" else random_problem(kind, seed, 9)[0]
        rewards = instance.draw_many(range(len(instance.means)), 800, np.random.default_rng(seed))
        quick = pulls_of(instance, rewards, stopping, epsilon)
        assert quick == pulls_of(instance, rewards, stopping, epsilon, afresh=True)


@each_cone
@pytest.mark.parametrize("kind", ["bernoulli", "poisson"])
def test_leads_in_a_family_lie_just_under_the_exact_cost(kind, seed):
    instance, weights = random_problem(kind, seed, arms=2)
    evidence = new_evidence(design_of(instance, "stylised"))
    assume(evidence, instance.means, counts := np.ceil(100 * weights))
    weakest_value(evidence)
    model, leads = evidence.model, []
    for f, row in enumerate(instance.cone.W):
        a, b = np.argsort(-instance.means @ row)
        alone = fl.Instance(instance.means, instance.family, fl.Cone([row]))
        exact = fl.closest_alternative(alone, counts).cost
        assert 0.99 * exact <= model.lead(a, b, f, 0.0).value <= exact * (1 + 1e-6)
        leads.append(model.lead(0, 1, f, 0.0).value)
    assert model.quick_lead(0, 1).value <= model.weakest_lead(0, 1).value + 1e-200
    assert model.weakest_lead(0, 1).value == pytest.approx(min(leads))


@pytest.mark.parametrize("seed", range(40))
def test_the_simplex_method_wins_as_much_as_the_linear_programme(seed):
    rng = np.random.default_rng(seed)
    arms, pieces = rng.integers(2, 12), rng.integers(1, 12)
    payoffs = rng.integers(0, 4, (arms, pieces)) * (rng.random((arms, pieces)) if seed % 2 else 1.0)
    payoffs[rng.integers(arms, size=pieces), np.arange(pieces)] += 1
    z = np.zeros(arms)
    solve_game(np.pad(payoffs, (0, 1)), arms, pieces, np.zeros(arms + pieces, np.int64), z)
    assert z.min() >= 0 and z.sum() == pytest.approx(1)
    best = steps.frank_wolfe.solve_game(payoffs.T)
    assert (z @ payoffs).min() == pytest.approx((best @ payoffs).min())


def test_the_sampler_climbs_a_ridge_inside_one_claim():
    """Arm 0 has several escapes of nearly equal cost; the cheapest alone stalls at 97%."""
    cov = np.eye(4)
    cov[0, 1] = cov[1, 0] = -0.9
    instance = fl.Instance([[0, 0, 0, 0], [1, 0.6, 10, 5], [0.6, 1, 5, 10]], fl.Gaussian(cov))
    learner = fl.Learner(3, instance.family, stopping="stylised")
    learner.tell(range(3), instance.means)
    weights = np.bincount(learner.ask(20_000)) / 20_000
    cost = fl.closest_alternative(instance, weights).cost
    assert cost * fl.characteristic_time(instance).lower > 0.995


@pytest.mark.parametrize("stopping", ["pairwise", "verify", "stylised"])
def test_the_sampler_does_not_stay_with_a_poor_witness(stopping):
    instance = fl.Instance([[0, 0], [0.5, 5], [5, 0.1]], fl.Gaussian(1.0))
    samples = fl.simulate(instance, runs=300, stopping=stopping).samples
    assert np.quantile(samples, 0.99) < 5 * np.median(samples)
