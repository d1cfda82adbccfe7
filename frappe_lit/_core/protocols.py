"""The four parts of a run, and what each asks of the others.

A *model* compares two arms. The *evidence* uses it to give each claim of the current answer a
value. A *sampler* reads those values to choose an arm, and a *rule* to decide whether to stop.
Each part is a `Bundle`, and its methods are compiled.
"""

from typing import TYPE_CHECKING, Any, Protocol

from .types import Floats, Lead, Record

if TYPE_CHECKING:
    from .claims import Claims
    from .game import Game
    from .programme import Piece
    from .tally import Tally


class Model(Protocol):
    """An assumption about the noise, applied to a tally."""

    @property
    def tally(self) -> "Tally": ...

    @property
    def noise(self) -> Floats:
        """(K, m) the variance of one reward's scores, or an estimate. It only steers."""

    @property
    def same_threshold(self) -> bool:
        """Whether a pair of arms has the same threshold on every row."""

    def refresh(self, arm: int) -> None:
        """Catch up with a change in an arm's count or mean."""

    def lead(self, a: int, b: int, f: int, slack: float) -> Lead:
        """The cost of undoing "a, plus slack, beats b on row f"."""

    def weakest_lead(self, a: int, b: int) -> Lead:
        """The least lead over the rows, with no slack but TIE."""

    def quick_lead(self, a: int, b: int) -> Lead:
        """That, or a lower bound on it if one is much cheaper."""

    def threshold(self, a: int, b: int, lead: Lead, level: float) -> float:
        """The cost above which that lead is certified at level exp(-level)."""


class Likelihood(Model, Protocol):
    """A model in which the means fix the distribution, so that any alternative has a price."""

    def solve(self, piece: "Piece", k: int, n: int) -> float:
        """The cost for arm k to meet the piece's first n constraints. Fills in the piece."""

    def overhead(self, arm: int) -> float:
        """An arm's part of the threshold of the `glr` rule."""

    def spread(self, arm: int, objective: int) -> float:
        """The factor by which the data rescale an objective's nominal noise."""


class Evidence(Protocol):
    """A way to value claims. `survey` keeps the values up to date."""

    @property
    def model(self) -> Model: ...

    @property
    def claims(self) -> "Claims": ...

    @property
    def effort(self) -> Floats:
        """(K,) the counts that the values grow in proportion to."""

    def refresh(self, arm: int) -> None:
        """Catch up with a change in an arm's count or mean."""

    def adopt_front(self) -> None:
        """Catch up with a change of the front."""

    def dominance(self, i: int, k: int) -> Lead:
        """The value of "i beats k on every row", or a lower bound that `settle` can tighten."""

    def quick_dominance(self, i: int, k: int) -> Lead:
        """That, or a lower bound on it if one is much cheaper."""

    def escape(self, i: int, j: int) -> Lead:
        """As `dominance`, for "i, with the tolerance, beats j on some row"."""

    def settle(self, claim: Record) -> None:
        """Take a claim that is only a bound to its next stage."""

    def enter(self, game: "Game", top: float) -> None:
        """Give the game the pieces of its active claims that are worth at most `top`."""


class Sampler(Protocol):
    def choose(self, evidence: Evidence, t: int) -> int:
        """The arm to pull, after t pulls."""


class StoppingRule(Protocol):
    def holds(self, evidence: Any, t: int) -> bool:
        """Whether to stop, after t pulls. Each rule reads its own kind of evidence."""
