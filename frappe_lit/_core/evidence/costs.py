"""Evidence in nats: the cost of undoing each claim. The least is F. (Algorithm 5.3)"""

import math
from enum import IntEnum

import numpy as np

from ..claims import ROUGH, SETTLED, Claims, claim_about, count_about
from ..game import MAX_PIECES, Game, add_pair, add_piece, add_slope
from ..jit import Bundle, compiled, helper, inlined
from ..models.leads import strongest_lead
from ..pareto import dominates
from ..programme import ask_to_overtake
from ..protocols import Likelihood
from ..search import Search, begin, cheapest_escape, remember
from ..survey import weigh_drop
from ..types import Floats, Ints, Lead, Record, Records


class Reading(IntEnum):
    """What a drop claim is charged. (Proposition B.2)"""

    EXACT = 0  # its cheapest joint escape
    WITNESS = 1  # its dearest escape from one dominator
    EVERY_PAIR = 2  # its cheapest escape from one dominator
    OVERTAKING_ONLY = 3  # its cheapest overtaking; and keep claims are not tested


PAYER = np.dtype([("arm", "i8"), ("slope", "f8")])  # the slope is the arm's KL divergence
ESCAPE = np.dtype([("payers", "i8"), ("runner_up", "f8")])  # how many; and as in the search
APART = 1 + 1e-6  # two escapes whose costs differ by less count as one


class Costs(Bundle):
    """An `Evidence` that prices a piece exactly only where a bound from two arms leaves doubt."""

    model: Likelihood
    claims: Claims
    effort: Floats
    reading: int
    search: Search
    escapes: Records  # (K,) the ESCAPE of each settled drop claim
    payers: Records  # (K, K) and its PAYERs. With none, the claim rests on its witness
    next_payers: Records  # (K,) those of a dearer escape

    def refresh(self, arm: int) -> None:
        self.model.refresh(arm)

    def adopt_front(self) -> None:
        self.claims.state[0]["nats"] = 1.0

    def dominance(self, i: int, k: int) -> Lead:
        if self.reading == Reading.EVERY_PAIR or self.reading == Reading.OVERTAKING_ONLY:
            return Lead(0.0, 0, 0.5)  # a witness does not bound these
        return self.model.weakest_lead(i, k)

    def quick_dominance(self, i: int, k: int) -> Lead:
        if self.reading == Reading.EXACT:
            return self.model.quick_lead(i, k)
        return self.dominance(i, k)

    def escape(self, i: int, j: int) -> Lead:
        if self.reading == Reading.OVERTAKING_ONLY:
            return Lead(math.inf, 0, 0.5)
        return strongest_lead(self.model, i, j, self.claims.margin)

    def settle(self, claim: Record) -> None:
        """Past the work limit the bound stands, which errs on the side of not stopping."""
        arm, result = claim["arm"], self.search.result[0]
        if claim["stage"] == ROUGH:
            weigh_drop(self, arm)
            return
        claim["stage"], escape = SETTLED, self.escapes[arm]
        escape["payers"], escape["runner_up"] = 0, math.inf
        solve_claim(self, claim)
        if result["complete"] and 0 < result["cost"] < math.inf:
            claim["value"] = max(claim["value"], result["cost"])
            if self.claims.on_front[arm]:
                claim["share"] = min(max(1 - result["own"] / result["cost"], 0.0), 1.0)
            else:
                escape["payers"] = list_payers(self, self.payers[arm])
                escape["runner_up"] = result["runner_up"]

    def enter(self, game: Game, top: float) -> None:
        for j in range(game.sizes[0]["claims"]):
            claim = game.active[j]
            n = self.escapes[claim["arm"]]["payers"]
            if self.claims.on_front[claim["arm"]] or n == 0:
                add_pair(game, claim, self.effort)
            else:
                _add_escape(game, claim["value"], self.payers[claim["arm"]], n)
        for j in range(game.sizes[0]["claims"]):
            if not self.claims.on_front[game.active[j]["arm"]]:
                _add_runners_up(self, game, game.active[j], top)


@helper
def _add_escape(game: Game, cost: float, payers: Records, n: int) -> None:
    add_piece(game, cost)
    for d in range(n):
        add_slope(game, payers[d]["arm"], payers[d]["slope"])


@inlined
def _add_runners_up(costs: Costs, game: Game, claim: Record, top: float) -> None:
    """Add a drop claim's other escapes that cost at most `top`: a ridge can lie inside a claim."""
    k, result = claim["arm"], costs.search.result[0]
    cost, runner_up = claim["value"], costs.escapes[k]["runner_up"]
    while runner_up <= top and game.sizes[0]["pieces"] < MAX_PIECES:
        cheapest_escape(costs.model, costs.search, costs.claims, k, cost * APART)
        cost, runner_up = result["cost"], result["runner_up"]
        if cost > top or result["size"] == 0:
            break
        _add_escape(game, cost, costs.next_payers, list_payers(costs, costs.next_payers))


@helper
def list_payers(costs: Costs, payers: Records) -> int:
    """List the arms that the search's result moves, and count them."""
    result, n = costs.search.result[0], 1
    payers[0]["arm"], payers[0]["slope"] = result["raised"], result["own"]
    for c in range(result["size"]):
        constraint = costs.search.best[c]
        if constraint["rival"] != payers[n - 1]["arm"]:
            payers[n]["arm"], payers[n]["slope"], n = constraint["rival"], 0.0, n + 1
        payers[n - 1]["slope"] += constraint["paid"]
    for d in range(n):
        payers[d]["slope"] = max(payers[d]["slope"], 0.0) / costs.effort[payers[d]["arm"]]
    return n


@helper
def solve_claim(costs: Costs, claim: Record) -> None:
    """Make the claim's cheapest piece the search's result."""
    claims, search, piece = costs.claims, costs.search, costs.search.piece
    arm, rival = claim["arm"], claim["rival"]
    if claims.on_front[arm]:
        begin(search, rival)
        if claim["value"] < math.inf:
            _try_piece(costs, rival, ask_to_overtake(piece, arm))
    elif costs.reading == Reading.EXACT:
        cheapest_escape(costs.model, search, claims, arm, 0.0)
    else:
        begin(search, arm)
        for position in range(claims.state[0]["kept"]):
            i = claims.front[position]
            if costs.reading == Reading.OVERTAKING_ONLY:
                _try_piece(costs, arm, ask_to_overtake(piece, i))
            elif (i == rival or costs.reading == Reading.EVERY_PAIR) and dominates(
                costs.model.tally.scores, i, arm, claims.margin
            ):
                row = costs.model.weakest_lead(i, arm).row
                piece.rivals[0], piece.rows[0], piece.alpha[0] = i, row, 0.0
                _try_piece(costs, arm, 1)


@helper
def _try_piece(costs: Costs, k: int, n: int) -> None:
    cost, result = costs.model.solve(costs.search.piece, k, n), costs.search.result[0]
    result["nodes"] += 1
    if cost < result["cost"]:
        remember(costs.search, cost, n)


@compiled
def price_claims(costs: Costs, chosen: Records, payers: Records, ends: Ints) -> None:
    """List the payers of these claims' cheapest pieces; claim c's end at `ends[c + 1]`.

    The last piece is left as the search's result.
    """
    for c in range(len(chosen)):
        solve_claim(costs, chosen[c])
        ends[c + 1] = ends[c] + list_payers(costs, payers[ends[c] :])


@compiled
def settle_below(costs: Costs, top: float) -> None:
    """After a survey, settle every claim that may cost less than `top`."""
    claims = costs.claims
    for arm in range(len(claims.front)):
        for n in range(count_about(claims, arm)):
            claim = claim_about(claims, arm, n)
            while claim["value"] < top and claim["stage"] != SETTLED:
                costs.settle(claim)
