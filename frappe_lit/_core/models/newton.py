"""Price a piece in an exponential family. Each Newton step is a Gaussian piece. (Algorithm 10.1)"""

import math

import numpy as np

from ..jit import Bundle, helper, inlined
from ..programme import Piece, maximise_dual
from ..tally import Tally
from ..types import Floats, Records
from .law import Law, dual_term, inside

TOLERANCE = 1e-7  # on a constraint, relative to how far its arms have moved
FLAT = 0.3  # a step may end where the dual's slope is within this part of what it was
STEP = np.dtype(
    [
        ("start", "f8"),  # a constraint's multiplier before the step
        ("change", "f8"),  # what the whole step adds to it
        ("gap", "f8"),  # what was left to close before the step
        ("travel", "f8"),  # how far the constraint's arms have moved
    ]
)


class Newton(Bundle):
    """What the method works on, and room for it."""

    law: Law
    tally: Tally
    push: Floats  # (K, L)
    steps: Records  # a STEP for each constraint


@helper
def ascend(newton: Newton, piece: Piece, k: int, n: int, guess: float) -> float:
    """Maximise the piece's dual, from `guess` for its first multiplier and 0 for the others."""
    for c in range(n):
        newton.steps[c]["start"], newton.steps[c]["change"] = guess if c == 0 else 0.0, 0.0
    _push_arms(newton, piece, k, n, 0.0)
    for _ in range(100):
        if _converged(newton, piece, n):
            break
        _approximate(newton, piece, k, n)
        slope = _aim(newton, piece, n)
        if _line_search(newton, piece, k, n, slope) == 0 or slope <= 0:
            break
    return _price(newton, piece, k, n)


@inlined
def _converged(newton: Newton, piece: Piece, n: int) -> bool:
    for c in range(n):
        left = abs(piece.gaps[c]) if piece.alpha[c] > 0 else piece.gaps[c]
        if left > TOLERANCE * newton.steps[c]["travel"]:
            return False
    return True


@inlined
def _approximate(newton: Newton, piece: Piece, k: int, n: int) -> None:
    """Fill Q with the dual's curvature where the arms now are."""
    W, rivals, rows = newton.tally.W, piece.rivals, piece.rows
    for c in range(n):
        for d in range(n):
            piece.Q[c, d] = 0.0
    for j in range(W.shape[1]):
        own = _ease(newton, k, j)
        for c in range(n):
            other = _ease(newton, rivals[c], j)
            for d in range(n):
                ease = own + (other if rivals[d] == rivals[c] else 0.0)
                piece.Q[c, d] += W[rows[c], j] * W[rows[d], j] * ease


@inlined
def _ease(newton: Newton, arm: int, j: int) -> float:
    law, tally = newton.law, newton.tally
    curvature = law.curvature(inside(law, tally.means[arm, j]), law.position[arm, j])
    return 1 / (tally.counts[arm] * curvature)


@inlined
def _aim(newton: Newton, piece: Piece, n: int) -> float:
    """Aim the step at the top of that approximation. Returns the dual's slope along it."""
    steps, slope = newton.steps, 0.0
    for c in range(n):
        steps[c]["start"], steps[c]["gap"] = piece.alpha[c], piece.gaps[c]
        for d in range(n):
            piece.gaps[c] += piece.Q[c, d] * piece.alpha[d]
    maximise_dual(piece, n)
    for c in range(n):
        steps[c]["change"] = piece.alpha[c] - steps[c]["start"]
        slope += steps[c]["change"] * steps[c]["gap"]
    return slope


@inlined
def _line_search(newton: Newton, piece: Piece, k: int, n: int, first: float) -> float:
    """Take the whole step unless it overshoots; then bisect. Returns the part taken."""
    length, low, high = 1.0, 0.0, 1.0
    for _ in range(120):
        slope = _push_arms(newton, piece, k, n, length)
        if slope >= -FLAT * first and (length == 1 or slope <= FLAT * first):
            return length
        low, high = (length, high) if slope > 0 else (low, length)
        length = (low + high) / 2
    _push_arms(newton, piece, k, n, low)
    return low


@helper
def _push_arms(newton: Newton, piece: Piece, k: int, n: int, length: float) -> float:
    """Go `length` along the step, and move the arms. Returns the dual's slope there."""
    law, steps, push, position = newton.law, newton.steps, newton.push, newton.law.position
    W, counts, means = newton.tally.W, newton.tally.counts, newton.tally.means
    for c in range(n):
        piece.alpha[c] = max(steps[c]["start"] + length * steps[c]["change"], 0.0)
        piece.gaps[c], steps[c]["travel"] = piece.slack[piece.rows[c]], 0.0
    for j in range(W.shape[1]):
        push[k, j] = 0.0
        for c in range(n):
            push[piece.rivals[c], j] = 0.0
        for c in range(n):
            i, force = piece.rivals[c], piece.alpha[c] * W[piece.rows[c], j]
            push[k, j] += force / counts[k]
            push[i, j] -= force / counts[i]
        x = inside(law, means[k, j])
        position[k, j] = law.move(x, push[k, j])
        for c in range(n):
            i, entry = piece.rivals[c], W[piece.rows[c], j]
            rival = inside(law, means[i, j])
            position[i, j] = law.move(rival, push[i, j])
            if position[i, j] == math.inf or position[k, j] == math.inf:
                return -math.inf
            piece.gaps[c] += entry * (position[i, j] - position[k, j])
            travel = abs(position[i, j] - rival) + abs(position[k, j] - x)
            steps[c]["travel"] += abs(entry) * travel
    slope = 0.0
    for c in range(n):
        slope += piece.gaps[c] * steps[c]["change"]
    return slope


@inlined
def _price(newton: Newton, piece: Piece, k: int, n: int) -> float:
    """The dual's value. Also fills in what each arm pays, and where k ends up."""
    W, scores = newton.tally.W, newton.tally.scores
    piece.own[0], cost = _payment(newton, k)
    for c in range(n):
        i, f, piece.paid[c] = piece.rivals[c], piece.rows[c], 0.0
        cost += piece.alpha[c] * (scores[i, f] - scores[k, f] + piece.slack[f])
        if c == 0 or i != piece.rivals[0]:  # each rival once
            piece.paid[c], term = _payment(newton, i)
            cost += term
    for f in range(len(piece.moved)):
        piece.moved[f] = 0.0
        for j in range(W.shape[1]):
            piece.moved[f] += W[f, j] * newton.law.position[k, j]
    return max(cost, 0.0)


@helper
def _payment(newton: Newton, arm: int) -> tuple[float, float]:
    """What an arm's move costs, and its term of the dual."""
    law, tally, paid, dual = newton.law, newton.tally, 0.0, 0.0
    for j in range(tally.W.shape[1]):
        kl, term = dual_term(law, tally.means[arm, j], newton.push[arm, j], law.position[arm, j])
        paid, dual = paid + kl, dual + term
    return tally.counts[arm] * paid, tally.counts[arm] * dual
