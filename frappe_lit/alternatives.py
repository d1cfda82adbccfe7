"""The closest instance with another Pareto set."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ._core.drive.evidence import assume, costs_of
from ._core.evidence.costs import PAYER, Costs, price_claims
from ._core.survey import weakest_value
from ._core.tally import empty_tally
from ._core.types import Floats, Records
from ._io.checks import as_count, as_floats
from .instances import Instance, as_instance

WORK_LIMIT = 100_000
FLOOR = 1e-12  # an arm of weight zero moves for free; it is given this part of the largest weight


@dataclass(frozen=True)
class Alternative:
    """The cheapest way found to change the Pareto set."""

    cost: float  #: the sum over arms of weight times KL; equal to ``weights @ gradient``
    means: Floats  #: (K, L) the alternative's means, on the boundary of the Alt-set
    gradient: Floats  #: (K,) each arm's KL divergence: a supergradient of the cost
    lower: float  #: no alternative costs less; below `cost` only if the work limit was met
    nodes: int  #: the convex programmes solved


def closest_alternative(
    instance: Instance, weights: ArrayLike, *, reading: str = "exact", work_limit: int = WORK_LIMIT
) -> Alternative:
    """F(weights): the cheapest change of means that changes the Pareto set. (Chapter 5)

    `weights` need not sum to one, and may be zero. With one arm there is no alternative, and the
    cost is infinite. The search is exponential at worst, so it solves at most about `work_limit`
    programmes for each dominated arm; past that, F lies between `.lower` and `.cost`.

    `reading` is for comparisons. "witness" and "every-pair" give lower bounds on F, and their
    means need not change the Pareto set. "unsafe-overtaking-only" can exceed F, so a stopping
    rule built on it is wrong far more often than delta.
    """
    family, means = as_instance(instance).likelihood, instance.means
    w = as_floats(weights, "weights", [1])
    if len(w) != len(means):
        raise ValueError(f"weights has {len(w)} entries, but there are {len(means)} arms")
    if (w < 0).any() or not w.any():
        raise ValueError("weights must not be negative, nor all zero")
    costs = costs_for(instance, reading, work_limit)
    assume(costs, means, np.maximum(w / w.max(), FLOOR))
    lower = weakest_value(costs) * w.max()
    if lower == math.inf:  # nothing is claimed
        return Alternative(math.inf, means.copy(), np.full(len(w), math.inf), math.inf, 0)
    nodes = int(costs.search.result[0]["nodes"])
    cuts(costs, costs.claims.weakest)
    result, push = costs.search.result[0], np.zeros(means.shape)
    for rival, row, alpha, _ in costs.search.best[: result["size"]].tolist():
        push[result["raised"]] += alpha * instance.cone.W[row]
        push[rival] -= alpha * instance.cone.W[row]
    others = family.pushed(means, push / costs.effort[:, None])
    gradient = family.divergence(means, others)
    cost = float(w @ gradient)
    lower = cost if result["complete"] else min(lower, cost)
    return Alternative(cost, others, gradient, lower, nodes)


def costs_for(instance: Instance, reading: str, work_limit: int) -> Costs:
    """Room to price the instance's claims at any weights."""
    model = instance.likelihood.plain_model(empty_tally(len(instance.means), instance.cone.W))
    return costs_of(model, reading, as_count(work_limit, "work_limit"))


def cuts(costs: Costs, claims: Records) -> sparse.csr_array:
    """A row for each of these claims: each arm's divergence in the alternative that undoes it."""
    dropped = ~costs.claims.on_front[claims["arm"]]
    room = 2 * len(claims) + dropped.sum() * costs.claims.on_front.sum()
    payers, ends = np.empty(room, PAYER), np.zeros(len(claims) + 1, np.int64)
    price_claims(costs, claims, payers, ends)
    slopes, arms = payers["slope"][: ends[-1]].copy(), payers["arm"][: ends[-1]].copy()
    return sparse.csr_array((slopes, arms, ends), (len(claims), len(costs.effort)))
