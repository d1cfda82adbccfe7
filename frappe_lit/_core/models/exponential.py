"""Independent objectives from an exponential family, priced with its true KL divergence."""

import math

from ..jit import Bundle, inlined
from ..programme import Piece
from ..tally import Tally
from ..types import NOBODY, TIE, Callback, Floats, Ints, Lead
from .law import CLOSED, Law, close_gap, inside
from .newton import Newton, ascend


class ExponentialModel(Bundle):
    """A `Likelihood`."""

    tally: Tally
    noise: Floats
    same_threshold: bool
    law: Law
    newton: Newton
    axis: Ints  # (m,) the only objective that a row involves, or NOBODY
    mixture_penalty: Callback
    skew: Floats  # (m,) see `_floor`
    penalties: Floats  # (K, L)

    def refresh(self, arm: int) -> None:
        W, n = self.tally.W, self.tally.counts[arm]
        for j in range(W.shape[1]):
            self.penalties[arm, j] = self.mixture_penalty(n, self.tally.means[arm, j])
            self.law.variance[arm, j] = _variance(self, arm, j) * (n + 1) / n
        for f in range(W.shape[0]):
            self.noise[arm, f] = 0.0
            for j in range(W.shape[1]):
                self.noise[arm, f] += W[f, j] ** 2 * self.law.variance[arm, j]

    def lead(self, a: int, b: int, f: int, slack: float) -> Lead:
        counts, means, j = self.tally.counts, self.tally.means, self.axis[f]
        gap = self.tally.scores[a, f] - self.tally.scores[b, f] + slack
        if gap <= TIE:
            return Lead(0.0, f, 0.5)
        if j == NOBODY or slack > TIE:
            cost, share = close_gap(self.law, self.tally, a, b, self.tally.W[f], gap)
            return Lead(cost, f, share)
        # On a row with one objective, the two arms meet at their pooled mean.
        pooled = (counts[a] * means[a, j] + counts[b] * means[b, j]) / (counts[a] + counts[b])
        own = max(counts[a] * self.law.kl(means[a, j], pooled), 0.0)
        cost = own + max(counts[b] * self.law.kl(means[b, j], pooled), TIE)
        return Lead(cost, f, own / cost)

    def weakest_lead(self, a: int, b: int) -> Lead:
        """A lead may need Newton's method, so pass over the rows that a bound rules out."""
        likely, lowest = 0, math.inf
        for f in range(len(self.axis)):
            if _floor(self, a, b, f) < lowest:
                likely, lowest = f, _floor(self, a, b, f)
        weakest = self.lead(a, b, likely, TIE)
        for f in range(len(self.axis)):
            if f != likely and _floor(self, a, b, f) < weakest.value:
                lead = self.lead(a, b, f, TIE)
                if lead.value < weakest.value:
                    weakest = lead
        return weakest

    def quick_lead(self, a: int, b: int) -> Lead:
        lowest = Lead(math.inf, 0, 0.5)
        for f in range(len(self.axis)):
            newton = self.axis[f] == NOBODY and self.skew[f] < math.inf
            lead = Lead(_floor(self, a, b, f), f, 0.5) if newton else self.lead(a, b, f, TIE)
            if lead.value < lowest.value:
                lowest = lead
        return lowest

    def threshold(self, a: int, b: int, lead: Lead, level: float) -> float:
        """Both arms pay their mixture's penalty on each objective in the row. (Theorem 10.2)"""
        for j in range(self.tally.W.shape[1]):
            if self.tally.W[lead.row, j] != 0:
                level += self.penalties[a, j] + self.penalties[b, j]
        return level

    def overhead(self, arm: int) -> float:
        total = 0.0
        for j in range(self.tally.W.shape[1]):
            total += self.penalties[arm, j]
        return total

    def spread(self, arm: int, objective: int) -> float:
        return math.sqrt(_variance(self, arm, objective))

    def solve(self, piece: Piece, k: int, n: int) -> float:
        guess = _pooling_force(self, piece.rivals[0], k, piece.rows[0]) if n == 1 else 0.0
        return ascend(self.newton, piece, k, n, guess)


@inlined
def _floor(model: ExponentialModel, a: int, b: int, f: int) -> float:
    """A lower bound on a lead, of Bernstein's form.

    If the variance changes by at most s for each unit of the mean, a move d from a mean of variance
    v costs at least d^2 / (2 (v + 2 s d / 3)). Cauchy-Schwarz joins the moves, and `skew` is
    2 s / 3 times the row's largest entry. `noise` is at least v for the families that give an s.
    """
    counts, scores = model.tally.counts, model.tally.scores
    gap = max(scores[a, f] - scores[b, f], TIE)
    ease = model.noise[a, f] / counts[a] + model.noise[b, f] / counts[b]
    floor = gap * gap / (2 * (ease + model.skew[f] * gap / min(counts[a], counts[b])))
    return floor * (1 - 4 * CLOSED**2)  # below what `close_gap` finds, too


@inlined
def _variance(model: ExponentialModel, arm: int, j: int) -> float:
    """That of one reward, with one imaginary reward added to keep it positive."""
    law, n = model.law, model.tally.counts[arm]
    mean = (n * model.tally.means[arm, j] + law.low + min(1.0, law.high - law.low) / 2) / (n + 1)
    return 1 / law.curvature(mean, mean)


@inlined
def _pooling_force(model: ExponentialModel, i: int, k: int, f: int) -> float:
    """The multiplier that takes two arms to their pooled mean on a row of one objective, or 0."""
    counts, means, j = model.tally.counts, model.tally.means, model.axis[f]
    if j == NOBODY:
        return 0.0
    x, rival = inside(model.law, means[k, j]), inside(model.law, means[i, j])
    pooled = (counts[k] * x + counts[i] * rival) / (counts[k] + counts[i])
    push = (pooled - x) * model.law.curvature(pooled, pooled)
    return max(counts[k] * push / model.tally.W[f, j], 0.0)
