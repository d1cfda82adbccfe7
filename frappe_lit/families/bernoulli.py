"""Rewards of 0 or 1."""

import math
from typing import Any

import numpy as np

from .._core.types import Floats
from .exponential import ExponentialFamily


class Bernoulli(ExponentialFamily):
    """Each objective is 0 or 1. (Chapter 10)

    If each row of the cone involves one objective, as the orthant's do, the `pairwise` rule holds
    under any dependence between objectives. Everything else assumes that they are independent.

    >>> import frappe_lit as fl
    >>> learner = fl.Learner(2, fl.Bernoulli())
    >>> learner.tell([0, 1] * 20, [1, 0] * 20)
    >>> learner.status().dominated
    {1: 0}
    """

    low, high = 0.0, 1.0
    _variance_slope = 1.0

    @staticmethod
    def kl(x: float, y: float) -> float:
        total = 0.0
        if x > 0:
            total += x * math.log(x / y) if y > 0 else math.inf
        if x < 1:
            total += (1 - x) * math.log((1 - x) / (1 - y)) if y < 1 else math.inf
        return total

    @staticmethod
    def curvature(x: float, y: float) -> float:
        return x / (y * y) + (1 - x) / ((1 - y) * (1 - y))

    @staticmethod
    def move(x: float, push: float) -> float:
        # The root in [0, 1] of y - x = push y (1 - y), in forms that do not cancel. By symmetry,
        # a push upwards on x is a push downwards on 1 - x.
        start, force = (x, -push) if push <= 0 else (1 - x, push)
        root = math.sqrt((1 - force) ** 2 + 4 * force * (1 - start))
        end = 2 * start / (1 + force + root)
        return end if push <= 0 else min(1 - end, 1 - 1e-16)

    @staticmethod
    def regret(n: float, mean: float) -> float:
        # Against the Beta(1/2, 1/2) mixture.
        ones, zeros = n * mean, n * (1 - mean)
        best = ones * math.log(mean) + zeros * math.log(1 - mean) if 0 < mean < 1 else 0.0
        mixture = math.lgamma(ones + 0.5) + math.lgamma(zeros + 0.5) - math.lgamma(n + 1)
        return best - mixture + math.log(math.pi)

    _conjugate_penalty = regret

    def sample(self, rng: np.random.Generator, means: Floats) -> Any:
        return rng.random(means.shape) < means
