"""Timings, each beside something to compare it with. Compilation is never timed."""

import importlib.util
import itertools
import runpy
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ... import (
    Bernoulli,
    Cone,
    Gaussian,
    Instance,
    Learner,
    Poisson,
    Race,
    characteristic_time,
    cov_boost,
    simulate,
)
from ...lower_bound import closest_alternative

Row = tuple[str, float, str]  # what was measured, the figure, and its unit
REPEATS = 3  # each figure is the best of this many


def seconds(work: Callable[[], Any]) -> float:
    """Wall-clock time."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def per_sample(instance: Instance, **options: Any) -> float:
    """Microseconds a sample, over whole calls of `simulate`: set-up and draws included."""
    samples = simulate(instance, **options).samples.sum()
    return 1e6 * seconds(lambda: simulate(instance, **options)) / samples


def rounds(scale: float) -> Iterator[Row]:
    """Cov-Boost at delta = 0.01, on one core."""
    instance, rng = cov_boost(), np.random.default_rng(0)
    draws = seconds(lambda: instance.draw_many(range(20), 1000, rng))
    yield "drawing the rewards alone", 1e6 * draws / 20_000, "us a sample"
    for stopping, runs in (("pairwise", 50), ("verify", 70), ("stylised", 100), ("glr", 8)):
        figure = per_sample(instance, stopping=stopping, runs=max(1, round(runs * scale)))
        yield f"FraPPE+, {stopping}", figure, "us a sample"
    yield "T* to 1e-6", 1e3 * seconds(lambda: characteristic_time(instance)), "ms"


def cvxpy_round() -> Iterator[Row]:
    """The same cost with one cvxpy solve for each piece, the programme being built only once."""
    if importlib.util.find_spec("cvxpy") is None:
        yield "cvxpy is not installed", np.nan, ""
        return
    import cvxpy as cp

    instance = cov_boost()
    means, front = _standardised(instance), instance.pareto_set
    shift, gaps = cp.Variable(9), cp.Parameter(3)  # of the raised arm and two rivals
    rows = cp.Parameter((3, 9))
    problem = cp.Problem(cp.Minimize(cp.sum_squares(shift) / 2), [rows @ shift >= gaps])
    pieces = [(j, [(i, 0, f) for f in range(3)]) for i, j in itertools.permutations(front)]
    for k in sorted(set(range(20)) - set(front)):
        for f, g in itertools.product(range(3), repeat=2):
            pieces.append((k, [(front[0], 0, f), (front[1], 1, g), (front[1], 1, g)]))

    def solve_all() -> None:
        best, unit = np.inf, np.eye(9)
        for k, constraints in pieces:
            rows.value = np.array([unit[f] - unit[3 + 3 * slot + f] for _, slot, f in constraints])
            gaps.value = np.array([means[i, f] - means[k, f] for i, _, f in constraints])
            best = min(best, problem.solve(solver=cp.CLARABEL, warm_start=False))
        _check("cvxpy", best, instance)

    yield f"cvxpy, {len(pieces)} pieces", 1e6 * seconds(solve_all), "us a sample"


def peer_round(checkout: Path) -> Iterator[Row]:
    """One call of the solver of Crepon et al., which their sampler makes for each sample."""
    source = next(checkout.rglob("pareto_nd.py"), None)
    if source is None:
        raise ValueError(f"{checkout} has no pareto_nd.py, so it is not a checkout of their code")
    sys.path.append(str(source.parent))  # it imports its neighbours
    try:
        solver = runpy.run_path(str(source))["PCnd"]
    finally:
        sys.path.pop()
    instance = cov_boost()
    means = _standardised(instance)

    def solve() -> None:
        _check("their solver", solver(means).get_cost(np.ones(20))[0], instance)

    yield "Crepon et al.'s solver", 1e6 * seconds(solve), "us a sample"


def _standardised(instance: Instance) -> Any:
    return instance.means / np.sqrt(instance.likelihood.covariances(20, 3)[0].diagonal())


def _check(who: str, cost: float, instance: Instance) -> None:
    ours = closest_alternative(instance, np.ones(20)).cost
    if abs(cost / ours - 1) > 1e-3:
        raise ValueError(f"{who} gives the cost {cost}, but the library {ours}")


def families(scale: float) -> Iterator[Row]:
    """Cov-Boost's means, mapped into [0.1, 0.9], under each family and two cones."""
    logs = cov_boost().means
    means = 0.1 + 0.8 * (logs - logs.min(axis=0)) / np.ptp(logs, axis=0)
    budget = round(20_000 * scale)
    cones = {"orthant": None, "wide cone": Cone(np.eye(3) + 0.2)}
    for (name, cone), stopping in itertools.product(cones.items(), ("pairwise", "stylised")):
        for family in (Gaussian(0.2), Bernoulli(), Poisson()):
            instance, runs = Instance(means, family, cone), max(1, round(3 * scale))
            figure = per_sample(instance, stopping=stopping, runs=runs, max_samples=budget)
            yield f"{type(family).__name__}, {name}, {stopping}", figure, "us a sample"


def growth(scale: float) -> Iterator[Row]:
    """Three Pareto arms, with so little noise that the estimated front stays at three."""
    rng = np.random.default_rng(0)
    for L, stopping in itertools.product((3, 20), ("pairwise", "stylised")):
        for K in (20, 200, 2000) if scale >= 1 else (20, 200):
            front = np.eye(3, L)
            behind = front[rng.integers(3, size=K - 3)] - rng.uniform(0.2, 2, (K - 3, 1))
            instance = Instance(np.vstack([front, behind]), Gaussian(0.03**2))
            budget = {"runs": max(1, round(2000 * scale / K)), "max_samples": 10 * K}
            figure = per_sample(instance, delta=1e-300, stopping=stopping, **budget)
            yield f"K = {K:,}, L = {L}, {stopping}", figure, "us a sample"


def noisy(scale: float) -> Iterator[Row]:
    """Unit noise on standard normal means. With 20 objectives nearly every arm is optimal."""
    rng, many = np.random.default_rng(0), 2000 if scale >= 1 else 200
    for K, L in (many, 3), (many // 10, 20):
        instance = Instance(rng.standard_normal((K, L)), Gaussian(1.0))
        yield f"T*, K = {K:,}, L = {L}", seconds(partial(characteristic_time, instance)), "s"
    means, learner = rng.standard_normal((many, 20)), Learner(many, Gaussian(1.0))
    arms = np.tile(np.arange(many), 5)
    learner.tell(arms, rng.normal(means[arms]))

    def pull(batch: int) -> None:
        for _ in range(200 // batch):
            asked = learner.ask(batch)
            learner.tell(asked, rng.normal(means[asked]))

    yield f"status, K = {many:,}, L = 20", seconds(lambda: learner.status().optimal), "s"
    for batch in 1, 100:
        yield f"ask and tell, {batch} at a time", 5 * seconds(partial(pull, batch)), "ms a pull"


def races(scale: float) -> Iterator[Row]:
    """Ten close arms, halfway through a benchmark. Then a table whose arms share no item."""
    rng, rates = np.random.default_rng(0), np.linspace([0.48, 0.52, 0.5], [0.52, 0.48, 0.5], 10)

    def play(race: Race, batch: int, times: int) -> None:
        for _ in range(times):
            arms, items = np.transpose(race.ask(batch))
            race.tell(arms, items, rng.random((len(arms), 3)) < rates[arms])

    for N in (1000, 10_000, 100_000) if scale >= 1 else (1000,):
        play(race := Race(10, N, Bernoulli(), objectives=3), 5 * N, 1)
        yield f"ask and tell, {N:,} items", 10 * seconds(partial(play, race, 1, 100)), "ms"

    def apart(K: int) -> None:
        race = Race(K, 100 * K, Bernoulli(), objectives=3, question="population")
        race.tell(np.repeat(range(K), 100), race.items, rng.random((100 * K, 3)) < 0.5)
        race.status()

    for K in (50, 200) if scale >= 1 else (50,):
        yield f"status, {K} arms, 100 items each", seconds(partial(apart, K)), "s"


def workers(scale: float) -> Iterator[Row]:
    """Throughput on Cov-Boost."""
    one, two = (per_sample(cov_boost(), runs=max(2, round(60 * scale)), workers=n) for n in (1, 2))
    yield "two workers over one", one / two, "times"
