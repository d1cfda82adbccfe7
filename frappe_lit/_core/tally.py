"""What has been observed so far, in memory that does not grow with the number of samples."""

import numpy as np

from .jit import Bundle, inlined
from .types import Floats


class Tally(Bundle):
    """Counts and running means of K arms with L objectives, under a cone with m rows."""

    W: Floats  # (m, L) the cone
    counts: Floats  # (K,) pulls; offline, any positive weights
    means: Floats  # (K, L)
    scores: Floats  # (K, m) the means in cone coordinates, Y = means @ W.T
    moments: Floats  # (K, L, 4) indexed by the four names below


# Sums are taken around an arm's first reward. A constant then has a variance of exactly zero,
# and whole-number rewards with equal means tie exactly.
FIRST, SUM, SQUARES, VARIANCE = range(4)


def empty_tally(arms: int, W: Floats) -> Tally:
    """A tally with no observations."""
    m, L = W.shape
    return Tally(
        np.array(W, order="C"),
        np.zeros(arms),
        np.zeros((arms, L)),
        np.zeros((arms, m)),
        np.zeros((arms, L, 4)),
    )


@inlined
def record(tally: Tally, arm: int, rewards: Floats, index: int) -> None:
    """Add the observation `rewards[index]` to an arm."""
    W, counts, means, moments = tally.W, tally.counts, tally.means, tally.moments
    n = counts[arm] = counts[arm] + 1
    for j in range(W.shape[1]):
        if n == 1:
            moments[arm, j, FIRST] = rewards[index, j]
        first = moments[arm, j, FIRST]
        offset = rewards[index, j] - first
        total = moments[arm, j, SUM] = moments[arm, j, SUM] + offset
        moments[arm, j, SQUARES] += offset * offset
        moments[arm, j, VARIANCE] = (moments[arm, j, SQUARES] - total * total / n) / n
        means[arm, j] = first if total == 0 else (first * n + total) / n
    project(tally, arm)


@inlined
def project(tally: Tally, arm: int) -> None:
    """Work out an arm's scores from its means."""
    for f in range(tally.W.shape[0]):
        score = 0.0
        for j in range(tally.W.shape[1]):
            score += tally.W[f, j] * tally.means[arm, j]
        tally.scores[arm, f] = score
