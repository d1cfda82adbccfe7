"""What the rest of the library asks of a reward family."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.evidence.bets import Bets
from .._core.protocols import Likelihood, Model
from .._core.tally import Tally
from .._core.types import Floats


class Family(ABC):
    """An assumption about the noise, which turns observations into evidence."""

    #: The number of objectives, if the family fixes it.
    objectives: int | None = None
    low: float = -math.inf  # no reward is below this,
    high: float = math.inf  # nor above this
    exact = False  # whether an arm's rewards are all the same

    def part(self, objective: int) -> "Family":
        """The family of one objective."""
        return self

    def ranges(self, objectives: int) -> Floats:
        """(2, L) each objective's least and greatest value."""
        return np.array([(p.low, p.high) for p in map(self.part, range(objectives))], float).T

    @abstractmethod
    def proven_model(self, tally: Tally, delta: float) -> Model:
        """The compiled model whose thresholds are proven."""

    def check_shape(self, arms: int, objectives: int) -> None:
        """Raise ValueError unless the family fits this many arms and objectives."""
        if self.objectives not in (None, objectives):
            raise ValueError(
                f"the family describes {self.objectives} objectives, but the data {objectives}"
            )

    def allows(self, rewards: Floats) -> Any:
        """For each entry of a table of rewards, whether the family can produce it."""
        return (self.low <= rewards) & (rewards <= self.high)

    def check_rewards(self, rewards: Floats, where: Callable[[int, int], str]) -> None:
        """Raise ValueError at the first impossible reward; `where` names a row and a column."""
        allowed = self.allows(rewards)
        if not allowed.all():
            row, j = np.argwhere(~allowed)[0].tolist()
            raise ValueError(
                f"{where(row, j)} is {rewards[row, j]:g}, which is outside the family's support "
                f"({self.describe(j)})"
            )

    def describe(self, objective: int) -> str:
        """The assumption about one objective, in words."""
        return type(self).__name__

    def warm_up(self, arms: int, objectives: int, delta: float) -> int:
        """The pulls that each arm needs before it offers any evidence."""
        return 1

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class KnownFamily(Family):
    """A family in which the means fix the distribution, so it has a KL and can be drawn from."""

    rho = 0.0  # the precision by which its proven model shrinks a count

    def check_means(self, means: Floats) -> None:
        """Raise ValueError unless these can be the family's means."""
        self.check_shape(*means.shape)

    @abstractmethod
    def plain_model(self, tally: Tally) -> Likelihood:
        """The compiled model of the KL divergence alone."""

    @abstractmethod
    def bets(self, model: Any, before: Tally) -> Bets:
        """The martingales that test a guess, given its plain model and its tally at the guess."""

    @abstractmethod
    def covariances(self, arms: int, objectives: int) -> Floats:
        """(K, L, L) each arm's noise, before any scaling that depends on its mean."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, means: Floats, arms: Any, n: int) -> Floats:
        """(len(arms), n, L) fresh rewards of the given arms."""

    @abstractmethod
    def divergence(self, means: Floats, others: Floats) -> Floats:
        """(K,) the KL divergence from each arm's law to the law with the other mean."""

    @abstractmethod
    def pushed(self, means: Floats, push: Floats) -> Floats:
        """(K, L) for each arm, the y that minimises KL(mean, y) - push . y."""
