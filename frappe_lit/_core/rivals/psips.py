"""PSIPS, posterior sampling (Kone, Jourdan and Kaufmann, 2025), after their code.

We differ in three ways: the prior is flat where theirs shrinks means to zero, the sampler and the
stopping rule draw separately, and the sampler gives up a round's search after `PATIENCE` draws.
"""

import math

import numpy as np

from ..jit import Bundle, helper, inlined
from ..pareto import dominates, find_front
from ..protocols import Evidence, Likelihood
from ..types import Floats, Ints

INFLATION = 2.0  # of the posterior's variance, when the sampler looks for an alternative
PATIENCE = 2_000


class Psips(Bundle):
    """AdaHedge against alternatives drawn from the posterior. Also a stopping rule."""

    model: Likelihood
    delta: float
    rng: np.random.Generator
    loadings: Floats  # (K, m, L) how each arm's scores load on independent unit noise
    noise: Floats  # (K, L) the last draw's unit noise
    sd: Floats  # (K, L) what it is multiplied by
    drawn: Floats  # (K, m) and the scores that it gave
    front: Ints
    gains: Floats  # (K,) cumulative
    weights: Floats  # (K,)
    gap: Floats  # (1,) AdaHedge's cumulative mixability gap

    def choose(self, evidence: Evidence, t: int) -> int:
        """Learn from one alternative, then draw an arm from the weights."""
        arms = len(self.gains)
        if _draw_alternative(self, evidence.claims.margin, INFLATION, PATIENCE):
            _adahedge(self, self.model.tally.counts)
        left = self.rng.random()
        for a in range(arms):
            left -= (1 - 1 / t) * self.weights[a] + 1 / (t * arms)
            if left < 0:
                return a
        return arms - 1

    def holds(self, evidence: Evidence, t: int) -> bool:
        """Stop when a long run of inflated posterior draws finds no alternative."""
        delta = self.delta
        draws = int(min(math.log(t / delta) / -math.log1p(-delta), 1e15)) + 1
        inflation = 1 - math.log(max(math.log(t), 1.0)) / math.log(delta)
        return not _draw_alternative(self, evidence.claims.margin, inflation, draws)


def new_psips(model: Likelihood, delta: float, loadings: Floats, rng: np.random.Generator) -> Psips:
    arms, rows, L = loadings.shape
    (noise, sd), drawn = np.zeros((2, arms, L)), np.zeros((arms, rows))
    front, gains, weights = np.zeros(arms, np.int64), np.zeros(arms), np.full(arms, 1 / arms)
    return Psips(model, delta, rng, loadings, noise, sd, drawn, front, gains, weights, np.zeros(1))


@helper
def _draw_alternative(psips: Psips, margin: Floats, inflation: float, n: int) -> bool:
    """Draw up to n instances from the posterior, until one is an alternative."""
    model, size = psips.model, find_front(psips.model.tally.scores, margin, psips.front)
    for a in range(len(psips.sd)):
        for j in range(psips.sd.shape[1]):
            psips.sd[a, j] = model.spread(a, j) * math.sqrt(inflation / model.tally.counts[a])
    for _ in range(n):
        _draw(psips)
        if _changes_front(psips.drawn, psips.front, size, margin):
            return True
    return False


@inlined
def _draw(psips: Psips) -> None:
    arms, rows, L = psips.loadings.shape
    for a in range(arms):
        for j in range(L):
            psips.noise[a, j] = psips.rng.standard_normal()
        for f in range(rows):
            score = psips.model.tally.scores[a, f]
            for j in range(L):
                score += psips.loadings[a, f, j] * psips.sd[a, j] * psips.noise[a, j]
            psips.drawn[a, f] = score


@inlined
def _changes_front(scores: Floats, front: Ints, size: int, margin: Floats) -> bool:
    position = 0
    for a in range(len(scores)):
        kept, beaten = position < size and front[position] == a, False
        position += kept
        for other in range(size):
            beaten |= dominates(scores, front[other], a, margin)
        if beaten == kept:
            return True
    return False


@helper
def _adahedge(psips: Psips, counts: Floats) -> None:
    """Pay each arm its squared distance to the alternative, and reweigh."""
    arms, weights, gains = len(counts), psips.weights, psips.gains
    rate = math.log(arms) / psips.gap[0] if psips.gap[0] > 0 else 1e100
    before, earned = _soft_maximum(gains, rate), 0.0
    for a in range(arms):
        gain = 0.0
        for j in range(psips.noise.shape[1]):
            gain += psips.noise[a, j] ** 2 * INFLATION / counts[a]
        earned += weights[a] * gain
        gains[a] += gain
    psips.gap[0] += max(_soft_maximum(gains, rate) - before - earned, 1e-100)
    rate = math.log(arms) / psips.gap[0]
    top, total = _soft_maximum(gains, rate), 0.0
    for a in range(arms):
        weights[a] = math.exp(rate * (gains[a] - top))
        total += weights[a]
    for a in range(arms):
        weights[a] /= total


@helper
def _soft_maximum(values: Floats, rate: float) -> float:
    top, total = -math.inf, 0.0
    for a in range(len(values)):
        top = max(top, values[a])
    for a in range(len(values)):
        total += math.exp(rate * (values[a] - top))
    return top + math.log(total) / rate
