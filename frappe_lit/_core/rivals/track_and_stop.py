"""Track-and-Stop with Hedge, as the code of Crepon, Garivier and Koolen (2024) runs it."""

import math

from ..claims import note_change
from ..evidence.costs import Costs
from ..game import Game, clear
from ..jit import Bundle, inlined
from ..protocols import Evidence
from ..survey import survey
from ..types import Floats

LEAST_WEIGHT = 1e-12


class TrackAndStop(Bundle):
    """Exponential weights on the gradient of F, with D-tracking."""

    hedge: Costs  # at the estimated means, with the weights in place of the counts
    game: Game  # with one piece, the lowest, for its gradient
    steepest: Floats  # (1,) the largest gradient entry so far, which scales the step

    def choose(self, evidence: Evidence, t: int) -> int:
        weights, game = self.hedge.effort, self.game
        for a in range(len(weights)):
            note_change(self.hedge.claims, a)
        if 0 < survey(self.hedge) < math.inf:
            clear(game)
            game.active[0], game.sizes[0]["claims"] = self.hedge.claims.weakest[0], 1
            self.hedge.enter(game, 0.0)
            _reweigh(weights, game, self.steepest, t)
        return _d_track(evidence.model.tally.counts, weights, t)


@inlined
def _reweigh(weights: Floats, game: Game, steepest: Floats, t: int) -> None:
    players, total = game.sizes[0]["players"], 0.0
    for seat in range(players):
        steepest[0] = max(steepest[0], game.table[seat, 0])
    rate = math.sqrt(math.log(len(weights)) / (1 + t)) / steepest[0]
    for seat in range(players):
        weights[game.players[seat]] *= math.exp(rate * game.table[seat, 0])
    for a in range(len(weights)):
        total += weights[a]
    for a in range(len(weights)):
        weights[a] = max(weights[a] / total, LEAST_WEIGHT)


@inlined
def _d_track(counts: Floats, weights: Floats, t: int) -> int:
    """The rarest arm if it is starved; else the arm furthest below t times its weight."""
    rarest, behind = 0, 0
    for a in range(len(counts)):
        if counts[a] < counts[rarest]:
            rarest = a
        if t * weights[a] - counts[a] > t * weights[behind] - counts[behind]:
            behind = a
    return rarest if counts[rarest] <= math.sqrt(t) - len(counts) / 2 else behind
