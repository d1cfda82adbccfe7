"""Chapter 9's steps, and the compiled `verify` rule against them and against SciPy."""

import math
import pickle

import numpy as np
import pytest
from problems import CONES, random_problem
from scipy import integrate, optimize, special, stats

import frappe_lit as fl
from frappe_lit.book.example import MEANS
from frappe_lit.steps import verify as steps
from frappe_lit.steps.frappe import Trial, frappe

I2 = np.eye(2)
FAMILIES = {  # with a mean, and the standard deviation there
    "gaussian": (fl.Gaussian(1.0), 0, 1),
    "bernoulli": (fl.Bernoulli(), 0.5, 0.5),
    "poisson": (fl.Poisson(), 4, 2),
}
NEAR_TIES = {  # the means and the tolerance in standard deviations, and the right answer
    "drop": ([[0.001, 0], [0, 0.9]], 0, [0, 1]),
    "keep": ([[0.001, 0.9], [0, 0]], 0, [0]),
    "tolerance": ([[0.101, 0.9], [0, 0]], 0.1, [0]),
}


def log_mixture(x, v, centre, variance):
    """The log of (9.3) averaged over its prior, by quadrature."""

    def log_term(theta):
        prior = -((theta - centre) ** 2) / (2 * variance) - math.log(2 * math.pi * variance) / 2
        return (theta * x - theta**2 / 2) / v + prior

    peak, reach = (x * variance + centre * v) / (variance + v), 10 * math.sqrt(min(v, variance))
    area = integrate.quad(
        lambda s: math.exp(log_term(s) - log_term(peak)), peak - reach, peak + reach
    )
    return log_term(peak) + math.log(area[0])


@pytest.mark.parametrize("seed", range(12))
def test_log_wealth_is_the_least_that_luck_can_have_won(seed):
    rng = np.random.default_rng(seed)
    old_a, old_b, v_a, v_b = 10 ** rng.uniform(-2.5, -0.5, 4)
    bet, gap = rng.uniform(0, 1) * (seed % 4 > 0), rng.uniform(-1, 1)
    doubt, share = (old_a + old_b + bet**2) / 10, (old_a / (old_a + old_b) + 0.5) / 2

    def both(x):
        a = log_mixture(x[0], v_a, share * bet, share * doubt)
        return a + log_mixture(x[1], v_b, (1 - share) * bet, (1 - share) * doubt)

    false = optimize.LinearConstraint([1, 1], lb=gap)
    least = optimize.minimize(both, [gap, 0], constraints=false, tol=1e-10).fun
    assert steps.log_wealth(bet, old_a, old_b, gap, v_a, v_b) == pytest.approx(least, abs=1e-4)


def test_the_risks_sum_to_delta_and_the_stakes_to_one():
    assert sum(math.exp(-steps.guess_level(j, 0.2)) for j in range(1, 30)) == pytest.approx(0.2)
    stakes = [math.exp(-steps.hedged_level(favour, 3)) for favour in (0.7, 0.3, 0)]
    assert sum(stakes) == pytest.approx(1) and min(stakes) > 0


def replay(instance, arms, rewards, delta):
    """The time at which the steps stop on a trace, their answer, and the number of guesses."""
    K, rule = len(instance.means), steps.Verify()
    rewards = iter(rewards)
    trial = Trial(lambda arm: next(rewards), K, instance.cone.W, instance.family.cov)
    for arm in [*arms[K:], None]:
        evidence, _, threshold = rule(trial, delta)
        if evidence.min() > threshold:
            return trial.t, rule.guesses[-1].front, len(rule.guesses)
        if arm is not None:
            trial.follow(np.eye(K)[arm])
    return None, None, len(rule.guesses)


@pytest.mark.parametrize("seed", range(2 * len(CONES)))
def test_the_core_stops_when_the_steps_do(seed):
    instance, _ = random_problem("gaussian", seed)
    scale = math.sqrt(fl.characteristic_time(instance, tolerance=0.1).upper / 15)
    instance = fl.Instance(scale * instance.means, instance.family, instance.cone)
    runs = fl.simulate(instance, 0.05, 1, seed, stopping="verify", trace=True)
    time, front, _ = replay(instance, *runs.traces[0], 0.05)
    assert time == runs.samples[0] and front == np.flatnonzero(runs.answers[0]).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_they_agree_after_a_wrong_guess_too(seed):
    instance = fl.Instance([[1, 1], [0, 0], [2, -1]], fl.Gaussian(I2))
    arms = np.arange(900) % 3
    rewards = instance.means[arms] + np.random.default_rng(seed).standard_normal((900, 2))
    rewards[:15] = np.array([[0, 0], [2, 2], [4, -2]])[arms[:15]]  # a misleading start
    time, front, made = replay(instance, arms, rewards, 0.05)
    learner = fl.Learner(3, instance.family, delta=0.05, stopping="verify")
    for t in range(time):
        assert not learner.status().done
        learner.tell(arms[t], rewards[t])
    assert learner.status().done and front == [0, 2] and made > 1


def stop_with_tolerance(trace, slack, delta):
    """Algorithm 9.2 for two arms, one objective of unit variance, and a slack."""
    made, answer, standing, pilot, passed = 0, None, False, None, set()
    pulled = np.eye(2)[trace.arms]
    counts, totals = pulled.cumsum(axis=0), (pulled * trace.rewards).cumsum(axis=0)
    for N, sums in zip(counts[1:], totals[1:], strict=True):
        gap = sums[0] / N[0] - sums[1] / N[1]
        signs = [1] if gap > slack / 2 else [-1] if gap < -slack / 2 else [1, -1]  # who is kept
        if standing:
            standing = abs(gap) <= 0.75 * slack if len(answer) == 2 else answer[0] * gap > slack / 4
        standing = standing or signs == answer
        if not standing:
            lead = abs(gap) if len(signs) == 1 else slack - abs(gap)
            evidence, pulls = lead**2 / (2 * sum(1 / N)), sum(1 / N) / sum(1 / N**2)
            if steps.readiness(evidence, pulls, 1) > 1:
                made, answer, standing, pilot, passed = made + 1, signs, True, (N, sums), set()
        elif (new := N - pilot[0]).min() > 0:
            allowed, stake = (slack, 0.975) if len(answer) == 2 else (0, 1)
            seen, fresh = pilot[1] / pilot[0] @ [1, -1], (sums - pilot[1]) / new @ [1, -1]
            for sign in answer:
                old, v = 1 / pilot[0][::sign], 1 / new[::sign]
                bet = steps.expected_gap(sign * seen + allowed, sum(old), 1)
                wealth = steps.log_wealth(bet, *old, sign * fresh + allowed, *v)
                if wealth > math.log(10**made / (9 * delta * stake)):
                    passed.add(sign)
            if len(passed) == len(answer):
                return N.sum(), len(answer), made
    return None, 0, made


def test_the_core_follows_the_three_changes_that_a_tolerance_makes():
    instance = fl.Instance([[0.4], [0]], fl.Gaussian(1.0))
    runs = fl.simulate(instance, 0.05, 40, stopping="verify", epsilon=0.8, trace=True)
    times, kept, made = zip(*(stop_with_tolerance(x, 0.8, 0.05) for x in runs.traces), strict=True)
    assert list(times) == runs.samples.tolist() and list(kept) == runs.answers.sum(axis=1).tolist()
    assert set(kept) == {1, 2} and max(made) > 1


def test_the_steps_find_the_vaccines_on_their_own():
    rng = np.random.default_rng(1)
    trial = Trial(lambda arm: MEANS[arm] + rng.standard_normal(2), 6, I2, I2)
    assert frappe(trial, 0.01, steps.Verify(), batch=0.02) == [0, 1, 2]
    assert trial.t < 5000 and trial.N[5] < trial.t / 8


def test_a_guess_is_taken_up_again_only_if_it_was_the_last():
    trial, rule = Trial(lambda arm: np.zeros(2), 2, I2, I2), steps.Verify()
    trial.N[:], made = 100, []
    for lead in 1, -0.01, 1, -1, 1:  # guess, set aside, take up, guess again, and again
        trial.Y[0] = lead
        rule(trial, 0.01)
        made.append(len(rule.guesses))
    assert made == [1, 1, 1, 2, 3]
    assert rule.guesses[-1].level == pytest.approx(-math.log(0.9 * 0.01 * 0.01))


def test_a_claim_stays_passed_and_only_real_rewards_pass_it():
    """Each arm leads on one objective. Arm 0's fresh lead comes first, and then fades."""
    learner, arms = fl.Learner(2, fl.Gaussian(I2), stopping="verify"), [0, 1] * 50
    learner.tell(arms, [[1, 0], [0, 1]] * 50)
    learner.tell([0, 1], I2)
    learner.ask(2000)  # if these came out as expected, both claims would pass
    learner.cancel()
    assert not learner.status().done
    learner.tell(arms, [[1, 0], [0, 0]] * 50)
    assert not learner.status().done
    learner = pickle.loads(pickle.dumps(learner))
    learner.tell(arms, [[-1, 0], [0, 2]] * 50)
    assert learner.status().done and pickle.loads(pickle.dumps(learner)).status().done


def log_likelihood(kind, rewards, mean):
    law = stats.bernoulli if kind == "bernoulli" else stats.poisson
    return law.logpmf(rewards, mean).sum()


def log_prediction(kind, old, fresh):
    """The log probability of the fresh sequence under Jeffreys' posterior."""
    n, total = len(fresh), fresh.sum()
    if kind == "bernoulli":
        law = stats.betabinom(n, old.sum() + 0.5, len(old) - old.sum() + 0.5)
        return law.logpmf(total) - math.log(special.comb(n, total))
    law = stats.nbinom(old.sum() + 0.5, len(old) / (len(old) + n))
    return law.logpmf(total) + stats.multinomial.logpmf(fresh, total, np.full(n, 1 / n))


def stop_by_scipy(kind, trace, delta):
    """Algorithm 9.2 for two arms and one objective. Returns the time, and the guesses made."""
    made, guessed, old = 0, None, None
    for t in range(2, len(trace.arms) + 1):
        seen = [trace.rewards[:t, 0][trace.arms[:t] == arm] for arm in (0, 1)]
        N, means = np.array([len(x) for x in seen]), np.array([x.mean() for x in seen])
        if np.isclose(*means):
            continue
        if (a := means.argmax()) != guessed:
            pooled = trace.rewards[:t].mean()
            paid = np.array(
                [log_likelihood(kind, x, x.mean()) - log_likelihood(kind, x, pooled) for x in seen]
            )
            if steps.readiness(paid.sum(), paid.sum() / (paid / N).sum(), 1) > 1:
                made, guessed, old = made + 1, a, N
            continue
        fresh = [x[n:] for x, n in zip(seen, old, strict=True)]
        if min(map(len, fresh)) > 0 and fresh[a].mean() > fresh[1 - a].mean():
            predicted = sum(log_prediction(kind, seen[i][: old[i]], fresh[i]) for i in (0, 1))
            both = np.concatenate(fresh)
            wealth = predicted - log_likelihood(kind, both, both.mean())
            if wealth > math.log(10**made / (9 * delta)):
                return t, made
    return None, made


@pytest.mark.parametrize("kind", ["bernoulli", "poisson"])
def test_the_core_stops_when_the_posterior_predictor_has_won(kind):
    family, centre, sd = FAMILIES[kind]
    instance = fl.Instance([[centre + 0.4 * sd], [centre - 0.4 * sd]], family)
    runs = fl.simulate(instance, 0.05, 5, stopping="verify", trace=True)
    assert [stop_by_scipy(kind, trace, 0.05)[0] for trace in runs.traces] == runs.samples.tolist()


@pytest.mark.parametrize("kind", ["bernoulli", "poisson"])
def test_a_preference_that_mixes_objectives_pays_each_shortfall(kind):
    """Arm 0 leads a little on three objectives, alike in the pilot, and trails far on a fourth."""
    family, centre, sd = FAMILIES[kind]
    means = centre + sd * np.array([[0.25, 0.25, 0.25, -0.9], [-0.25, -0.25, -0.25, 0.9]])
    rng, instance = np.random.default_rng(0), fl.Instance(means, family)
    old, fresh = (instance.draw_many(np.arange(2), n, rng) for n in (60, 200))
    old[:, :, 1:3] = old[:, :, :1]  # so the programme's preference is the sum of the three
    learner, done = fl.Learner(2, family, delta=0.001, stopping="verify"), 0
    learner.tell([0] * 60 + [1] * 60, np.concatenate(old))
    while not learner.status().done:
        learner.tell([0, 1], fresh[:, done])
        done += 1

    def wealth(n):
        x = fresh[:, :n, :3].transpose(0, 2, 1).reshape(6, n)
        best = optimize.minimize(
            lambda means: -log_likelihood(kind, x, means[:, None]),
            np.full(6, centre),
            bounds=[(0.01, 0.99 if kind == "bernoulli" else 20)] * 6,
            constraints=optimize.LinearConstraint([1, 1, 1, -1, -1, -1], ub=0),
        )
        return best.fun + sum(log_prediction(kind, old[c // 3, :, 0], x[c]) for c in range(6))

    level = -math.log(0.9 * 0.001 * (0.95 + 0.05 / 5))
    assert max(map(wealth, range(done - 5, done))) < level < wealth(done)


def near_tie(kind, tie):
    (family, centre, sd), (means, epsilon, right) = FAMILIES[kind], NEAR_TIES[tie]
    return fl.Instance(centre + sd * np.array(means), family), sd * epsilon, right


def hostile_run(near, epsilon, rng, budget=1000):
    """Rest the arm whose luck most favours the wrong answer. None if the run is cut off."""
    learner = fl.Learner(2, near.family, delta=0.3, epsilon=epsilon, stopping="verify")
    N, luck = np.zeros(2), np.zeros(2)
    while N.sum() < budget:
        arm = int((luck / np.sqrt(N)).argmin() if N.max() < 2 * N.min() else N.argmin())
        rewards = near.draw_many(np.array([arm]), 1 + int(N[arm] / 3), rng)[0]
        learner.tell([arm] * len(rewards), rewards)
        N[arm] += len(rewards)
        luck[arm] += (2 * arm - 1) * (rewards[:, 0] - near.means[arm, 0]).sum()
        if (status := learner.status()).done:
            return list(status.pareto_set)
    return None


@pytest.mark.parametrize("tie", NEAR_TIES)
@pytest.mark.parametrize("kind", FAMILIES)
def test_errors_at_a_near_tie_occur_and_stay_within_delta(kind, tie):
    near, epsilon, _ = near_tie(kind, tie)
    runs = fl.simulate(near, 0.3, 400, stopping="verify", max_samples=600, epsilon=epsilon)
    assert 0 < (runs.stopped & ~runs.correct).mean() < 0.3


@pytest.mark.parametrize("kind", FAMILIES)
def test_errors_stay_within_delta_in_batches_under_a_hostile_sampler(kind):
    rng, rates = np.random.default_rng(0), []
    for tie in NEAR_TIES:
        near, epsilon, right = near_tie(kind, tie)
        answers = [hostile_run(near, epsilon, rng) for _ in range(30)]
        rates.append(np.mean([answer not in (None, right) for answer in answers]))
    assert max(rates) < 0.3


@pytest.mark.parametrize(
    ("means", "W"),
    [([[0.95, 0.2], [0.949, 0.8]], np.eye(2)), ([[0.1, 0.1], [0.09, 0.5]], [[1, 0.02], [0.02, 1]])],
)
def test_fresh_rewards_that_are_all_alike_verify_no_near_tie(means, W):
    near = fl.Instance(means, fl.Bernoulli(), fl.Cone(W))
    assert not fl.simulate(near, 1e-6, 200, stopping="verify", max_samples=400).stopped.any()
