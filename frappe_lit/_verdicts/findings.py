"""What a status is made of: plain data, with the arms by number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..steps.preferences import Floats, pareto_front
from ..steps.race import Claim, verdicts
from ..steps.your_experiment import best_first, stand_ins

Ints = NDArray[np.int64]


class Weakest(NamedTuple):
    """The comparison with the least evidence."""

    winner: int
    loser: int | None  # None if the winner has yet to meet a limit, whose number is `row`
    row: int
    progress: float


class Verdicts(NamedTuple):
    """What is settled about each arm."""

    front: list[int]  # the answer that the data point to
    optimal: list[int]
    dominated: dict[int, int]  # each with its witness
    weakest: Weakest | None = None
    infeasible: dict[int, str] = {}  # noqa: RUF012 (never changed); each with a limit that it breaks


@dataclass
class Findings:
    """All that a status reports. A learner's has the same names, and fills them when asked."""

    done: bool
    counts: Ints
    pending: Ints
    means: Floats  # (K, L); nan for an arm with no observation
    intervals: tuple[Floats, Floats]  # (K, L) lower and upper ends
    verdicts: Verdicts
    notes: list[str]  # the gravest first
    covered: dict[int, int] = field(default_factory=dict)  # each with its stand-in
    forecast: Any = None
    contest: Any = None  # of a race: the differences of its weakest comparison
    shares: Floats | None = None  # of one look: how often each arm is on the front of a resample


class Standing(NamedTuple):
    """Where the claims of a race, or of one look, leave the arms."""

    witnesses: dict[int, int]  # for each dropped arm
    undecided: list[int]
    running: list[int]
    circular: bool = False  # every arm was dropped, which takes different items; so none is

    def with_guess(self, Y: Floats) -> Verdicts:
        """Add the answer that these scores point to. An arm with no result has nan."""
        standing = [a for a in range(len(Y)) if a not in self.witnesses]
        optimal = [a for a in standing if a not in self.undecided]
        tried = [a for a in standing if not np.isnan(Y[a, 0])]
        front = {tried[a] for a in pareto_front(Y[tried])}
        return Verdicts(sorted(front.union(optimal)), optimal, self.witnesses)


def settle(K: int, drop: Claim, keep: Claim) -> Standing:
    """`steps.race.verdicts`, with witnesses: one that still stands, if there is one."""
    arms, (standing, undecided, running) = list(range(K)), verdicts(K, drop, keep)
    if not standing:
        return Standing({}, arms, arms, circular=True)
    dropped = [k for k in arms if k not in standing]
    witnesses = {k: next(i for i in standing + arms if i != k and drop(i, k)) for k in dropped}
    return Standing(witnesses, undecided, running)


def covered_arms(
    Y: Floats, slack: Floats, gone: Any, cover: Callable[[list[int]], Any]
) -> dict[int, int]:
    """The arms not `gone` that have a stand-in. Of two that cover each other, the better stays.

    `cover` says, for a list of arms, whether each covers each.
    """
    arms = [a for a in best_first(Y, slack) if a not in gone and not np.isnan(Y[a, 0])]
    if not (arms and slack.any()):
        return {}
    chosen = zip(arms, stand_ins(np.array(cover(arms))), strict=True)
    return {k: arms[i] for k, i in sorted(chosen) if k != arms[i]}


def constant_note(objective: Any, arms: Sequence[Any]) -> str:
    """Data that never vary say nothing about a Gaussian's variance."""
    return (
        f"objective {objective!r} is constant for {some(arms)}. As a Gaussian it certifies nothing "
        "while that lasts: declare it Exact or Bounded (--exact or --range)."
    )


def some(names: Sequence[Any], most: int = 5) -> str:
    """The first few names, for a note or an error."""
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(map(repr, names[:most])) + more
