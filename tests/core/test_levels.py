"""The thresholds spend no more than delta, and the martingales behind them are not too bold.

Whole runs err far less often than delta, so they would pass with a threshold several nats too low.
Each test here also shows that it notices two nats.
"""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize_scalar

import frappe_lit as fl
from frappe_lit._core.drive.strategies import new_evidence
from frappe_lit._core.tally import empty_tally
from frappe_lit._verdicts.design import Design
from frappe_lit.steps.stopping import DROP_SHARE, drop_level, keep_level, one_sided_gain
from frappe_lit.steps.verify import guess_level, hedged_level, log_wealth
from frappe_lit.steps.your_experiment import bounded_radius, student_radius


@pytest.mark.parametrize("rows", [1, 3])
@pytest.mark.parametrize("arms", [2, 3, 20, 500])
def test_the_levels_of_pairwise_add_up_to_delta(arms, rows):
    drops = np.array([drop_level(arms, max(rank - 1, 1), 0.01) for rank in range(1, arms + 1)])
    assert (arms - 1) * np.exp(-drops).sum() == pytest.approx(DROP_SHARE * 0.01)
    keeps = (arms - 1) * rows * np.exp(-keep_level(arms, rows, 0.01))
    assert keeps == pytest.approx((1 - DROP_SHARE) * 0.01)


def test_the_levels_of_verify_add_up_to_delta():
    assert sum(np.exp(-guess_level(j, 0.01)) for j in range(1, 99)) == pytest.approx(0.01)
    favours = np.random.default_rng(0).dirichlet(np.ones(7))
    assert sum(np.exp(-hedged_level(favour, 7)) for favour in favours) == pytest.approx(1)


@pytest.mark.parametrize("level", [1, 5, 12, 60])
@pytest.mark.parametrize("share", [1e-4, 0.02, 0.3, 0.5, 0.95])
def test_one_sided_gain_is_a_lower_bound(level, share):
    """The least log-martingale over the null, found by search, is at least Z^2/2 plus the gain."""
    u = np.sqrt([share, 1 - share])
    for Z in np.sqrt(2 * level) * np.array([1, 1.5]):

        def log_martingale(s, Z=Z):
            z = Z * u + s * np.array([u[1], -u[0]])
            return np.sum(z**2 / 2 + np.log(2) + stats.norm.logcdf(z))

        assert minimize_scalar(log_martingale).fun >= Z**2 / 2 + one_sided_gain(level, share)


def hostile_looks(family, rng, runs, looks):
    """Two tied arms' counts and means at each look. The sampler knows the truth: it leaves alone
    whichever arm's luck does more for a false lead, and adds a fifth to the other's pulls."""
    law = {
        "Gaussian": lambda n: rng.normal(0.5 * n, np.sqrt(n)),
        "Bernoulli": lambda n: rng.binomial(n, 0.5),
        "Poisson": lambda n: rng.poisson(0.5 * n),
    }[type(family).__name__]
    counts = np.full((runs, 2), 2)
    sums = law(counts).astype(float)
    for _ in range(looks):
        luck = (sums - 0.5 * counts) / np.sqrt(counts) * [1, -1]
        more = (luck == luck.min(axis=1, keepdims=True)) * (1 + counts // 5)
        counts, sums = counts + more, sums + law(more)
        yield counts.astype(float), sums / counts


def assert_sharp(surplus, level):
    """`surplus` is each run's greatest log wealth, less the level."""
    runs, bound = len(surplus), np.exp(-level)
    assert stats.binomtest(int((surplus > 0).sum()), runs, bound, "greater").pvalue > 0.01
    assert stats.binomtest(int((surplus > -2).sum()), runs, bound, "greater").pvalue < 0.01


@pytest.mark.parametrize("family", [fl.Gaussian(1.0), fl.Bernoulli()], ids=repr)
@pytest.mark.parametrize("rule", ["pairwise", "glr"])
def test_a_false_lead_is_certified_within_its_level(rule, family):
    """Two-sided mixtures lie far above their least over the null, so take them at the truth."""
    runs, level = 250, 2.0
    model = family.proven_model(tally := empty_tally(2, np.eye(1)), 0.5)
    surplus = np.full(runs, -np.inf)
    for counts, means in hostile_looks(family, np.random.default_rng(0), runs, 60):
        for run in range(runs):
            tally.counts[:], tally.means[:, 0], tally.scores[:, 0] = counts[run], *[means[run]] * 2
            model.refresh(0), model.refresh(1)
            lead = model.lead(0, 1, 0, 0.0)
            chernoff = level + model.overhead(0) + model.overhead(1)
            threshold = model.threshold(0, 1, lead, level) if rule == "pairwise" else chernoff
            evidence = lead.value
            if isinstance(family, fl.ExponentialFamily):
                evidence = counts[run] @ [family.kl(mean, 0.5) for mean in means[run]]
                assert lead.value <= evidence + 1e-9
            elif rule == "glr":
                evidence = ((means[run] - 0.5) ** 2 / model.ease).sum() / 2
            surplus[run] = max(surplus[run], evidence - threshold)
    assert_sharp(surplus, level)


def test_poisson_thresholds_charge_each_arm_its_whole_penalty():
    """Two of its mixtures waste two nats, so no rate can tell. test_families sums one exactly."""
    model = fl.Poisson().proven_model(tally := empty_tally(2, np.eye(1)), 0.5)
    tally.counts[:], tally.means[:, 0] = [30, 70], [2.5, 0.4]
    model.refresh(0), model.refresh(1)
    penalties = fl.Poisson.regret(30, 2.5) + fl.Poisson.regret(70, 0.4)
    assert model.threshold(0, 1, model.lead(0, 1, 0, 0.0), 3.0) == pytest.approx(3 + penalties)
    assert model.overhead(0) + model.overhead(1) == pytest.approx(penalties)


def test_a_false_guess_is_verified_within_its_level():
    best = np.full(400, -np.inf)
    for counts, means in hostile_looks(fl.Gaussian(1.0), np.random.default_rng(1), 400, 40):
        gaps, (v_a, v_b) = means[:, 0] - means[:, 1], 1 / counts.T
        best = np.maximum(best, np.vectorize(log_wealth)(0.5, 0.1, 0.1, gaps, v_a, v_b))
    assert_sharp(best - 2.5, 2.5)


def test_student_intervals_miss_within_their_level():
    draws, n = np.random.default_rng(2).normal(size=(300, 3000)), np.arange(1, 3001)
    looks = np.unique(np.geomspace(2, 3000, 80).astype(int)) - 1
    means = (draws.cumsum(axis=1) / n)[:, looks]
    variances = ((draws**2).cumsum(axis=1) / n)[:, looks] - means**2
    for level, fails in (3.0, False), (1.0, True):
        misses = (abs(means) > np.vectorize(student_radius)(n[looks], variances, level)).any(axis=1)
        assert (
            stats.binomtest(int(misses.sum()), 300, np.exp(-3), "greater").pvalue < 0.01
        ) == fails


@pytest.mark.parametrize("n", [30, 1000])
def test_a_bounded_radius_is_where_the_best_stake_reaches_its_level(n):
    """Its intervals are too cautious to fail in a simulation, so solve Theorem F.1 again."""
    radius, stakes = bounded_radius(n, 0.05, 3.0), 0.5 ** np.arange(1, 13)
    wealth = n * (stakes * radius + (np.log1p(-stakes) + stakes) * (0.05 + radius**2))
    assert wealth.max() == pytest.approx(3.0 + np.log(2 * len(stakes)))


@pytest.mark.parametrize("family", [fl.Bernoulli(), fl.Poisson()], ids=repr)
def test_a_false_guess_in_a_family_is_verified_within_its_level(family):
    design = Design((0, 1), (0,), family, fl.Cone.orthant(1), 0.5, np.zeros(1), "verify")
    evidence, best = new_evidence(design), np.full(200, -np.inf)
    before, tally, seen = evidence.guess.before, evidence.model.tally, np.array([0.6, 0.4])
    before.counts[:], before.means[:, 0] = 20, seen
    for counts, means in hostile_looks(family, np.random.default_rng(3), 200, 40):
        for run in np.flatnonzero(means[:, 0] > means[:, 1]):
            tally.counts[:] = 20 + counts[run]
            tally.means[:, 0] = (20 * seen + counts[run] * means[run]) / tally.counts
            evidence.bets.refresh(0), evidence.bets.refresh(1)
            best[run] = max(best[run], evidence.bets.on_row(0, 1, 0, 0.0))
    assert_sharp(best - 2.5, 2.5)
