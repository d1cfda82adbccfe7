"""Rewards that are counts."""

import math
from typing import Any

import numpy as np

from .._core.types import Floats
from .exponential import ExponentialFamily


class Poisson(ExponentialFamily):
    """Each objective is a Poisson count. (Chapter 10)

    If each row of the cone involves one objective, as the orthant's do, the `pairwise` rule holds
    under any dependence between objectives. Everything else assumes that they are independent.

    >>> import frappe_lit as fl
    >>> learner = fl.Learner(2, fl.Poisson())
    >>> learner.tell([0, 1] * 20, [7, 2] * 20)
    >>> learner.status().dominated
    {1: 0}
    """

    low, high = 0.0, math.inf
    _variance_slope = 1.0

    @staticmethod
    def kl(x: float, y: float) -> float:
        if x <= 0:
            return y
        return y - x - x * math.log(y / x) if y > 0 else math.inf

    @staticmethod
    def curvature(x: float, y: float) -> float:
        return x / (y * y)

    @staticmethod
    def move(x: float, push: float) -> float:
        return x / (1 - push) if push < 1 else math.inf

    @staticmethod
    def regret(n: float, mean: float) -> float:
        # The prior gives weight 1 / ((j + 1)(j + 2)) to Gamma(1/2, rate 10^-j), for j = 0, 1, ...
        # The mixture is at least any one of its terms, so take the one that suits the data.
        j = math.ceil(math.log10(mean)) if mean > 1 else 0
        rate, total = 10.0**-j, n * mean
        best = total * math.log(mean) - total if mean > 0 else 0.0
        mixture = math.lgamma(total + 0.5) - (total + 0.5) * math.log(n + rate)
        return best - mixture + math.log((j + 1) * (j + 2) * math.sqrt(math.pi / rate))

    @staticmethod
    def _conjugate_penalty(n: float, mean: float) -> float:
        # Jeffreys' prior, which one reward makes proper.
        total = n * mean
        best = total * math.log(mean) - total if mean > 0 else 0.0
        return best - math.lgamma(total + 0.5) + (total + 0.5) * math.log(n)

    def sample(self, rng: np.random.Generator, means: Floats) -> Any:
        return rng.poisson(means)
