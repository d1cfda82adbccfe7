"""One look, at a sample size that was fixed in advance: t-tests, and the bootstrap."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from frappe_lit.steps.preferences import Floats, pareto_front


def t_radius(error: Floats, freedom: Floats, level: float) -> Floats:
    """A mean with this standard error overshoots the truth by more than this w.p. exp(-level).

    That is exact for Gaussian data. Otherwise it leans on the central limit theorem.
    """
    return -stdtrit(freedom, math.exp(-level)) * error


def standard_error(variance: Floats, n: Floats) -> Floats:
    """Of the mean of n values, whose mean squared deviation is `variance`."""
    return np.sqrt(variance / (n - 1))


def welch(errors: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """[i, k]: the standard error of the gap between two independent means, and its freedom."""
    variance = errors[:, None] ** 2 + errors**2
    share = errors[:, None] ** 2 / variance  # arm i's part of it
    freedom = 1 / (share**2 / (counts[:, None] - 1) + share.T**2 / (counts - 1))
    return np.sqrt(variance), freedom


def coin_variance(rate: Floats, n: Floats, level: float) -> Floats:
    """A cautious variance for 0/1 data, as if we had seen `level` more of each outcome.

    With few successes, a rate that is too low by chance also has too low a variance of its own.
    """
    padded = (n * rate + level) / (n + 2 * level)
    return padded * (1 - padded)


def flat_radius(span: Floats, n: Floats, level: float) -> Floats:
    """The radius if all n values were equal, and others could be up to `span` away.

    Values of probability p all stay unseen w.p. at most exp(-n p), so allow p = level / n.
    """
    return span * level / n


def resampled_means(scores: Floats, seen: Floats, rng: np.random.Generator) -> Floats:
    """(K, L) the means on one bootstrap resample of the N items, the same for every arm.

    `scores` is (K L, N), with 0 where an arm has not done an item, and `seen` is (K, N).
    """
    K, N = seen.shape
    times_drawn = np.bincount(rng.integers(N, size=N), minlength=N)
    return (scores @ times_drawn).reshape(K, -1) / (seen @ times_drawn)[:, None]


def front_shares(resamples: Floats, competing: NDArray[np.bool_], W: Floats) -> Floats:
    """For each arm, the share of these (B, K, L) means in which it is on the front.

    `competing` is (B, K): in a resample where an arm breaks a limit, it takes no part.
    """
    times = np.zeros(resamples.shape[1])
    for means, allowed in zip(resamples, competing, strict=True):
        arms = np.flatnonzero(allowed)
        times[arms[pareto_front(means[arms] @ W.T)]] += 1
    return times / len(resamples)
