"""An arm's cheapest escape from the whole front, by branch and bound. (Algorithm 5.2)"""

import math

import numpy as np

from .claims import Claims
from .jit import Bundle, helper, inlined
from .programme import Piece, empty_piece
from .protocols import Likelihood
from .types import NOBODY, Floats, Records

CONSTRAINT = np.dtype([("rival", "i8"), ("row", "i8"), ("alpha", "f8"), ("paid", "f8")])
RESULT = np.dtype(
    [
        ("cost", "f8"),  # of the cheapest piece found
        ("raised", "i8"),  # the arm that it raises
        ("own", "f8"),  # what that arm pays
        ("size", "i8"),  # its number of constraints
        ("runner_up", "f8"),  # no other escape costs less than this
        ("complete", "?"),  # false if the search met its limit, so a cheaper piece may exist
        ("nodes", "i8"),  # the pieces solved by all searches so far
    ],
    align=True,
)


class Search(Bundle):
    """Room for the search, and its result."""

    piece: Piece
    result: Records  # one RESULT
    best: Records  # its CONSTRAINTs
    branches: Floats  # (depth, m) how far k is behind on each row still to try; else inf
    units: Floats  # (m,) makes gaps on different rows comparable; steers the search only
    limit: int  # pieces that the search for one arm may solve


def empty_search(arms: int, units: Floats, limit: int) -> Search:
    """Room for the deepest search."""
    piece, best = empty_piece(arms, 0 * units), np.zeros(max(arms, len(units)), CONSTRAINT)
    return Search(piece, np.zeros(1, RESULT), best, np.empty((arms, len(units))), units, limit)


@inlined
def begin(search: Search, k: int) -> None:
    """Forget the last result, and look for a piece that raises arm k."""
    result = search.result[0]
    result["cost"], result["runner_up"], result["complete"] = math.inf, math.inf, True
    result["raised"], result["own"], result["size"] = k, 0.0, 0


@helper
def remember(search: Search, cost: float, n: int) -> None:
    """Make the piece just solved the result."""
    piece, result = search.piece, search.result[0]
    result["cost"], result["own"], result["size"] = cost, piece.own[0], n
    for c in range(n):
        kept = search.best[c]
        kept["rival"], kept["row"] = piece.rivals[c], piece.rows[c]
        kept["alpha"], kept["paid"] = piece.alpha[c], piece.paid[c]


@helper
def cheapest_escape(
    model: Likelihood, search: Search, claims: Claims, k: int, least: float
) -> None:
    """Find k's cheapest escape that costs at least `least`: that is how to ask for the next one."""
    piece, result, solved, depth = search.piece, search.result[0], 0, 0
    begin(search, k)
    for f in range(len(piece.moved)):
        piece.moved[f] = model.tally.scores[k, f]
    if not _open_branch(model, search, claims, k, 0):
        result["cost"], depth = 0.0, -1  # k ties with each of its dominators on some row
    while depth >= 0 and (solved < search.limit or result["size"] == least == 0):
        row = _next_row(search.branches, depth)
        if row == NOBODY:
            depth -= 1
            continue
        cost = model.lead(piece.rivals[depth], k, row, 0.0).value  # of the new constraint alone
        if cost < result["cost"]:
            piece.rows[depth], piece.alpha[depth] = row, 0.0
            cost, solved = model.solve(piece, k, depth + 1), solved + 1
        if cost >= result["cost"]:  # more constraints can only cost more
            result["runner_up"] = min(result["runner_up"], cost)
        elif _open_branch(model, search, claims, k, depth + 1):
            depth += 1
        elif cost >= least:
            result["runner_up"] = min(result["runner_up"], result["cost"])
            remember(search, cost, depth + 1)
    result["nodes"] += solved
    result["complete"] = depth < 0


@inlined
def _next_row(branches: Floats, depth: int) -> int:
    """Take the nearest row that has not been tried at this depth."""
    row, nearest = NOBODY, math.inf
    for f in range(branches.shape[1]):
        if branches[depth, f] < nearest:
            row, nearest = f, branches[depth, f]
    if row != NOBODY:
        branches[depth, row] = math.inf
    return row


@inlined
def _open_branch(model: Likelihood, search: Search, claims: Claims, k: int, depth: int) -> bool:
    """Branch on the Pareto arm that most clearly dominates the moved k, if any."""
    piece, scores, counts = search.piece, model.tally.scores, model.tally.counts
    clearest, chosen = 0.0, NOBODY
    for position in range(claims.state[0]["kept"]):
        i, nearest = claims.front[position], math.inf
        for f in range(scores.shape[1]):
            nearest = min(nearest, (scores[i, f] - piece.moved[f]) * search.units[f])
        for c in range(depth):
            if piece.rivals[c] == i:
                nearest = 0.0
        if nearest > 0:
            clarity = nearest * nearest * counts[i] / (counts[i] + counts[k])
            if clarity > clearest:
                clearest, chosen = clarity, i
    if chosen != NOBODY:
        piece.rivals[depth] = chosen
        for f in range(scores.shape[1]):
            search.branches[depth, f] = (scores[chosen, f] - piece.moved[f]) * search.units[f]
    return chosen != NOBODY
