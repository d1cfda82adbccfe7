"""A piece of the Alt-set, and the small quadratic programme that prices it. (Proposition 5.2)"""

import numpy as np

from .jit import Bundle, helper, inlined
from .types import NOBODY, Floats, Ints

SINGULAR = 1e-15  # the least pivot, relative to its entry before elimination
VIOLATED = 1e-11  # the least violation of a constraint, relative to its terms


class Piece(Bundle):
    """Room for the piece "arm k reaches arm `rivals[c]` on row `rows[c]`, for each c < n".

    Either every constraint names the same rival (k overtakes it) or no two do (k escapes them).
    """

    rivals: Ints
    rows: Ints
    slack: Floats  # (m,) how far beyond a rival k has to get
    alpha: Floats  # the multiplier of each constraint
    paid: Floats  # the part of the cost that falls on each constraint's rival
    own: Floats  # (1,) and the part that falls on k
    moved: Floats  # (m,) where k's scores end up
    gaps: Floats  # the dual's linear term ...
    Q: Floats  # ... and its quadratic term
    free: Ints  # room for the solver: the multipliers that may be positive,
    system: Floats  # and their equations


def empty_piece(arms: int, slack: Floats) -> Piece:
    """Room for the largest piece. Memory that is never touched costs nothing."""
    n = max(arms, len(slack))
    (rivals, rows, free), (alpha, paid, gaps) = np.zeros((3, n), np.int64), np.zeros((3, n))
    own, moved, Q, system = np.zeros(1), 0 * slack, np.empty((n, n)), np.empty((n, n + 1))
    return Piece(rivals, rows, slack, alpha, paid, own, moved, gaps, Q, free, system)


@helper
def maximise_dual(piece: Piece, n: int) -> float:
    """Maximise alpha.gaps - alpha.Q.alpha / 2 over alpha >= 0, starting at `piece.alpha`.

    An active-set method. Every iterate is feasible, so the result never exceeds the true cost.
    """
    alpha, gaps, Q, free = piece.alpha, piece.gaps, piece.Q, piece.free
    size, coupled = 0, False
    for c in range(n):
        for d in range(c):
            coupled |= Q[c, d] != 0
    for c in range(n):
        if not coupled:  # Corollary 3.6
            alpha[c] = max(gaps[c], 0.0) / Q[c, c]
        if alpha[c] > 0:
            free[size], size = c, size + 1
    for _ in range(10 + 5 * n if coupled else 0):
        _solve_free(piece, size)
        blocked = _step_towards_solution(piece, size)
        if blocked != NOBODY:
            alpha[free[blocked]], size = 0.0, size - 1
            free[blocked] = free[size]
            continue
        entering = _most_violated(piece, n, size)
        if entering == NOBODY:
            break
        free[size], size = entering, size + 1
    value = 0.0
    for r in range(size):
        value += alpha[free[r]] * gaps[free[r]]
        for s in range(size):
            value -= alpha[free[r]] * Q[free[r], free[s]] * alpha[free[s]] / 2
    return max(value, 0.0)


@inlined
def _solve_free(piece: Piece, size: int) -> None:
    """Solve Q x = gaps on the free constraints by elimination, leaving x in `system[:, size]`."""
    Q, free, system = piece.Q, piece.free, piece.system
    for r in range(size):
        for s in range(size):
            system[r, s] = Q[free[r], free[s]]
        system[r, size] = piece.gaps[free[r]]
    for r in range(size):
        inverse = 1 / max(system[r, r], SINGULAR * Q[free[r], free[r]])
        for s in range(r + 1, size + 1):
            system[r, s] *= inverse
        for other in range(size):
            if other != r:
                for s in range(r + 1, size + 1):
                    system[other, s] -= system[other, r] * system[r, s]


@inlined
def _step_towards_solution(piece: Piece, size: int) -> int:
    """Go as far as alpha >= 0 allows. Returns the place in `free` of what stood in the way."""
    alpha, free = piece.alpha, piece.free
    length, blocked = 1.0, NOBODY
    for r in range(size):
        now, goal = alpha[free[r]], piece.system[r, size]
        if goal < 0 and now / (now - goal) <= length:
            length, blocked = now / (now - goal), r
    for r in range(size):
        alpha[free[r]] = max(0.0, (1 - length) * alpha[free[r]] + length * piece.system[r, size])
    return blocked


@inlined
def _most_violated(piece: Piece, n: int, size: int) -> int:
    """The constraint whose multiplier would gain most from being freed."""
    Q, free = piece.Q, piece.free
    gain, entering = 0.0, NOBODY
    for c in range(n):
        left, terms, fixed = piece.gaps[c], abs(piece.gaps[c]), True
        for r in range(size):
            closed = Q[c, free[r]] * piece.alpha[free[r]]
            left, terms, fixed = left - closed, terms + abs(closed), fixed and free[r] != c
        if fixed and left > VIOLATED * terms and left * left > gain * Q[c, c]:
            gain, entering = left * left / Q[c, c], c
    return entering


@inlined
def ask_to_overtake(piece: Piece, rival: int) -> int:
    """Constrain every row against one rival. Returns the number of constraints."""
    for f in range(len(piece.moved)):
        piece.rivals[f], piece.rows[f], piece.alpha[f] = rival, f, 0.0
    return len(piece.moved)
