"""The characteristic time, between two bounds that anyone can check."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from ._core.drive.evidence import assume, listed
from ._core.evidence.costs import Costs, settle_below
from ._core.survey import weakest_value
from ._core.types import Flags, Floats
from ._io.checks import as_delta, as_floats
from .alternatives import WORK_LIMIT, costs_for, cuts
from .instances import Instance, as_instance

MAX_ROUNDS = 300
MAX_CUTS = 8_000  # kept from round to round: those that bound the solution most recently


@dataclass(frozen=True)
class CharacteristicTime:
    """A bracket on T*, and the weights that achieve its upper end."""

    lower: float
    upper: float
    weights: Floats

    def samples(self, delta: float) -> float:
        """No delta-correct algorithm takes fewer samples than this on average. (Chapter 2)"""
        factor = -math.log(2.4 * as_delta(delta))
        return self.lower * factor if factor > 0 else 0.0


def characteristic_time(
    instance: Instance,
    *,
    tolerance: float = 1e-6,
    reading: str = "exact",
    work_limit: int = WORK_LIMIT,
) -> CharacteristicTime:
    """Bracket T* = 1 / max F by cutting planes, to a relative width `tolerance`. (Chapter 6)

    Any weights bound T* from above, and any mixture of alternatives bounds it from below, so
    the bracket holds even if it stays wider: after 300 rounds, or when the search meets
    `work_limit` (see `closest_alternative`). Ties give infinity, and one arm gives zero.

    The "witness" reading is not concave: its `.upper` is the best found, and its `.lower` is T*'s.
    """
    means = as_instance(instance).means
    if not 0 < as_floats(tolerance, "tolerance", [0]) < 1:
        raise ValueError(f"tolerance must be between 0 and 1, not {tolerance!r}")
    arms, costs = len(means), costs_for(instance, reading, work_limit)
    best = weights = np.full(arms, 1 / arms)
    floor, ceiling, idle = 0.0, math.inf, 0
    known = sparse.csr_array((0, arms))  # the cuts so far
    unused = np.zeros(0)  # for each, the rounds since it last bound the solution
    for _ in range(MAX_ROUNDS):
        assume(costs, means, weights)
        within = min(max(ceiling / floor, 1.0), 1e6) if floor else 1e6
        cost = weakest_value(costs)
        if cost <= 1e-300:
            return CharacteristicTime(math.inf, math.inf, best)
        if cost == math.inf:
            return CharacteristicTime(0.0, 0.0, best)
        before = ceiling - floor
        if cost > floor:
            floor, best = cost, weights
        known = sparse.vstack([known, _lowest_cuts(costs, 2 * within * cost)], format="csr")
        target, bound, binding = _best_against(known, best, floor)
        unused = np.where(binding, 0, 1 + np.pad(unused, (0, len(binding) - len(unused))))
        kept = np.sort(np.argsort(unused, kind="stable")[:MAX_CUTS])
        known, unused = known[kept], unused[kept]
        ceiling = min(ceiling, bound)
        idle = idle + 1 if ceiling - floor > 0.999 * before else 0
        if ceiling <= floor * (1 + tolerance) or idle == 15:
            break
        weights = 0.3 * best + 0.7 * target  # stay clear of the simplex's faces
    lower = (1 - 1e-9) / max(ceiling, floor)  # a margin for rounding
    if reading == "witness":
        lower = characteristic_time(instance, tolerance=tolerance, work_limit=work_limit).lower
    return CharacteristicTime(lower, (1 + 1e-9) / floor, best)


def _lowest_cuts(costs: Costs, top: float) -> sparse.csr_array:
    """A row for each of the lowest claims, whose product with any weights is at least F there."""
    settle_below(costs, top)
    claims = listed(costs)
    claims = claims[claims["value"] < top]
    return cuts(costs, claims[np.argsort(claims["value"], kind="stable")[: 3 * len(costs.effort)]])


def _best_against(
    cuts: sparse.csr_array, scale: Floats, size: float
) -> tuple[Floats, float, Flags]:
    """The weights that are best against the cuts so far, a bound on max F, and the cuts that bind.

    The linear programme finds the least total weight that gives every cut the value `size`. The
    bound is worked out again from its multipliers, so it does not rest on the solver's accuracy.
    """
    scale = scale + 1e-3 / len(scale)
    result = linprog(scale, -cuts * (scale / size), -np.ones(cuts.shape[0]), options=_ACCURACY)
    if not result.success:
        return scale / scale.sum(), math.inf, np.ones(cuts.shape[0], bool)
    weights, mixture = np.maximum(result.x, 0) * scale, np.maximum(-result.ineqlin.marginals, 0)
    return weights / weights.sum(), float((mixture @ cuts).max() / mixture.sum()), mixture > 0


_ACCURACY = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}
