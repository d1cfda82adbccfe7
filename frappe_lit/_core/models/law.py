"""A one-parameter exponential family, and the cost of closing one gap in it. (Chapter 10)

The dual of a piece *pushes* each mean x with some force, and the mean settles at the y that
minimises kl(x, y) - push * y. A family supplies that y as `move(x, push)`.
"""

import math

from ..jit import Bundle, helper, inlined
from ..tally import Tally
from ..types import TIE, Callback, Floats

# A mean at the end of its range leaves the dual flat. Newton's method starts this far inside,
# and the cost is then evaluated at the true mean, so it remains a lower bound.
NUDGE = 1e-9
CLOSED = 0.04  # the part of a gap that may stay open. The cost falls short by about its square
IMPOSSIBLE = 1e100  # a multiplier this large means that no means in range can close the gap


class Law(Bundle):
    """A family's functions, the range of its mean, and room for the solvers."""

    kl: Callback
    curvature: Callback
    move: Callback
    low: float
    high: float
    variance: Floats  # (K, L) an estimate for one reward, which is never zero
    position: Floats  # (K, L) where the last push left each mean


@inlined
def inside(law: Law, x: float) -> float:
    return law.low + NUDGE if x <= law.low else law.high - NUDGE if x >= law.high else x


@inlined
def dual_term(law: Law, x: float, push: float, position: float) -> tuple[float, float]:
    """The divergence of a pushed mean, and its term of the dual."""
    paid = max(law.kl(x, position), 0.0)
    if law.low < x < law.high:
        return paid, paid - push * (position - x)
    y = law.move(x, push)  # the position came from a nudged mean
    return paid, max(law.kl(x, y), 0.0) - push * (y - x)


@helper
def close_gap(law: Law, tally: Tally, a: int, b: int, z: Floats, gap: float) -> tuple[float, float]:
    """The cost of closing a's lead over b along z, and a's share. Never too high.

    One constraint has one multiplier, found by Newton's method in a bracket.
    """
    ease = 0.0
    for j in range(len(z)):
        ease += z[j] ** 2 * (law.variance[a, j] / tally.counts[a])
        ease += z[j] ** 2 * (law.variance[b, j] / tally.counts[b])
    alpha, low, high = gap / ease, 0.0, math.inf  # exact if the rewards were Gaussian
    for attempt in range(101):
        left = gap - _pull_together(law, tally, a, b, z, alpha)
        if abs(left) <= CLOSED * gap or attempt == 100:
            break
        low, high = (alpha, high) if left > 0 else (low, alpha)
        if left > -math.inf:  # Newton's step in log alpha, where the gap closes more evenly
            growth = left / max(alpha * _closing_rate(law, tally, a, b, z), TIE)
            alpha *= math.exp(min(max(growth, -2.0), 2.0))
        if attempt == 99:
            alpha = low
        elif not low < alpha < high:
            alpha = (low + high) / 2
        if alpha > IMPOSSIBLE:
            return math.inf, 0.5
    own, both, dual = 0.0, TIE, alpha * gap
    for arm, sign in ((a, -1.0), (b, 1.0)):
        n = tally.counts[arm]
        for j in range(len(z)):
            if z[j] != 0:
                push = sign * alpha * z[j] / n
                paid, term = dual_term(law, tally.means[arm, j], push, law.position[arm, j])
                both, dual = both + n * paid, dual + n * term
        own = both if arm == a else own
    return max(dual, 0.0), own / both


@inlined
def _pull_together(law: Law, tally: Tally, a: int, b: int, z: Floats, alpha: float) -> float:
    """Push a down and b up with this multiplier. Returns how much of the gap that closes."""
    closed = 0.0
    for arm, sign in ((a, -1.0), (b, 1.0)):
        force = sign * alpha / tally.counts[arm]
        for j in range(len(z)):
            if z[j] != 0:
                law.position[arm, j] = law.move(inside(law, tally.means[arm, j]), force * z[j])
                closed += sign * z[j] * (law.position[arm, j] - tally.means[arm, j])
    return closed


@inlined
def _closing_rate(law: Law, tally: Tally, a: int, b: int, z: Floats) -> float:
    """The derivative of that in the multiplier."""
    rate = 0.0
    for arm in (a, b):
        for j in range(len(z)):
            if z[j] != 0:
                x, y = inside(law, tally.means[arm, j]), law.position[arm, j]
                rate += z[j] ** 2 / (tally.counts[arm] * law.curvature(x, y))
    return rate
