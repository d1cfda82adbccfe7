"""The fixed part of a race."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..cones import Cone
from ..families.exponential import ExponentialFamily
from ..families.unknown import Bounded, Exact
from ..steps.preferences import Floats
from ..steps.race import Rules

MAX_ARMS, MAX_ITEMS, MAX_SCORES = 500, 1_000_000, 30_000_000


@dataclass(frozen=True)
class RaceDesign:
    """What was settled before any scores came in. Making one checks that a race can run on it."""

    arms: tuple[Any, ...]
    items: tuple[Any, ...]  # in the order of the race
    objectives: tuple[Any, ...]
    family: Any
    cone: Cone
    delta: float
    epsilon: Floats
    question: str

    def __post_init__(self) -> None:
        K, N, L = len(self.arms), len(self.items), len(self.objectives)
        if K * N * L > MAX_SCORES:
            raise ValueError(
                f"{K:,} arms by {N:,} items by {L} objectives is {K * N * L:,} scores, "
                f"and a race's limit is {MAX_SCORES:,}"
            )
        self.family.check_shape(K, L)
        counts = isinstance(self.family, ExponentialFamily) and math.isinf(self.family.high)
        if counts and self.question == "population":
            raise ValueError(
                f"a race has no test for the population when rewards are {self.family!r}: cap "
                "them and use Bounded(0, cap), or make each item an average of many and use "
                "UnknownVariance()"
            )

    @cached_property
    def ranges(self) -> Floats:
        """(2, L) each objective's least and greatest value. An exact one has 0 for both."""
        parts = getattr(self.family, "parts", [self.family] * len(self.objectives))
        return np.array([_range(part) for part in parts], float).T

    @cached_property
    def rules(self) -> Rules:
        """The same, as the steps take it."""
        N = len(self.items) if self.question == "benchmark" else math.inf
        W, (low, high) = self.cone.W, self.ranges
        return Rules(len(self.arms), N, W, high - low, np.abs(W) @ self.epsilon, self.delta)


def _range(family: Any) -> tuple[float, float]:
    if isinstance(family, Bounded | ExponentialFamily):
        return family.low, family.high
    return (0, 0) if isinstance(family, Exact) else (-math.inf, math.inf)
