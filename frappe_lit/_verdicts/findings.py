"""What a status is made of: plain data, with the arms by number."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..steps.preferences import Floats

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


def some(names: Sequence[Any], most: int = 5) -> str:
    """The first few names, for a note or an error."""
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(map(repr, names[:most])) + more
