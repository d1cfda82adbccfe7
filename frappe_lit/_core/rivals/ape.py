"""APE, Adaptive Pareto Exploration (Kone, Kaufmann and Richert, 2023), after their code.

We differ in two ways: theirs shrinks each mean by N / (N + 1), and gives a tie in counts to the
challenger.
"""

import math

import numpy as np

from ..jit import Bundle, helper, inlined
from ..protocols import Evidence, Likelihood
from ..types import Floats, Records

RANKING = np.dtype([("time", "i8"), ("leader", "i8"), ("challenger", "i8"), ("index", "f8")])


class Ape(Bundle):
    """Confidence bonuses on standardised scores. One object is both sampler and stopping rule."""

    model: Likelihood
    delta: float
    loadings: Floats  # (K, m, L) how each arm's scores load on independent unit noise
    sd: Floats  # (K, m) of one reward's scores
    scaled: Floats  # (K, m) scores over the largest s.d. of their row
    bonus: Floats  # (K,)
    seen: Floats  # (K,) the counts for which `sd` and `bonus` were worked out
    ranking: Records  # one RANKING: the least settled arm, as of that time

    def choose(self, evidence: Evidence, t: int) -> int:
        _rank_arms(self, t)
        leader, challenger = self.ranking[0]["leader"], self.ranking[0]["challenger"]
        return leader if self.seen[leader] <= self.seen[challenger] else challenger

    def holds(self, evidence: Evidence, t: int) -> bool:
        _rank_arms(self, t)
        return self.ranking[0]["index"] >= 0


def new_ape(model: Likelihood, delta: float, loadings: Floats) -> Ape:
    (sd, scaled), (bonus, seen) = np.zeros((2, *model.noise.shape)), np.zeros((2, len(loadings)))
    return Ape(model, delta, loadings, sd, scaled, bonus, seen, np.zeros(1, RANKING))


@helper
def _rank_arms(ape: Ape, t: int) -> None:
    ranking = ape.ranking[0]
    if ranking["time"] == t:
        return
    for a in range(len(ape.seen)):
        if ape.seen[a] != ape.model.tally.counts[a]:
            _update_arm(ape, a)
    _standardise(ape)
    ranking["time"], ranking["index"] = t, math.inf
    for a in range(len(ape.seen)):
        index, challenger = _index(ape.scaled, ape.bonus, a)
        if index < ranking["index"]:
            ranking["index"], ranking["leader"], ranking["challenger"] = index, a, challenger


@inlined
def _update_arm(ape: Ape, a: int) -> None:
    n = ape.seen[a] = ape.model.tally.counts[a]
    level = -2 * math.log(ape.delta) + 3 * math.log(max(-math.log(ape.delta), 1.0))
    ape.bonus[a] = math.sqrt((level + math.log(1 + math.log(n))) / n)
    for f in range(ape.loadings.shape[1]):
        variance = 0.0
        for j in range(ape.loadings.shape[2]):
            variance += (ape.loadings[a, f, j] * ape.model.spread(a, j)) ** 2
        ape.sd[a, f] = math.sqrt(variance)


@inlined
def _standardise(ape: Ape) -> None:
    arms, rows = ape.sd.shape
    for f in range(rows):
        largest = 0.0
        for a in range(arms):
            largest = max(largest, ape.sd[a, f])
        for a in range(arms):
            ape.scaled[a, f] = ape.model.tally.scores[a, f] / largest


@inlined
def _index(Y: Floats, bonus: Floats, a: int) -> tuple[float, int]:
    """By how much arm a's verdict clears the bonuses, and its closest challenger."""
    ahead, behind, dominated, challenger = math.inf, -math.inf, False, a
    for b in range(len(Y)):
        if b != a:
            lead = -math.inf
            for f in range(Y.shape[1]):
                lead = max(lead, Y[a, f] - Y[b, f])
            dominated |= lead < 0
            behind = max(behind, -lead - bonus[b])
            if lead - bonus[b] < ahead:
                ahead, challenger = lead - bonus[b], b
    return (behind if dominated else ahead) - bonus[a], challenger
