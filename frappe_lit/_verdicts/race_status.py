"""Where a race stands."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..steps.preferences import Floats, pareto_front
from ..steps.your_experiment import bounded_radius, student_radius
from .board import Board, Ints

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class RaceStatus:
    """A snapshot of a race, with the attributes of a learner's status. (Chapter 12)

    With probability at least 1 - delta, no status of the whole race has a wrong entry in
    `optimal` or `dominated`. A race names no `blocking` claim, makes no `forecast`, and takes
    no arm off its `shortlist` for being `covered`.
    """

    blocking = forecast = None

    def __init__(self, board: Board, pending: Ints) -> None:
        found, design = board.verdicts(), board.design
        arms, self._design, self._pending = design.arms, design, pending
        self._counts = board.seen.sum(axis=1)
        self._means, self._low, self._high = np.stack(
            [_estimate(board, a) for a in range(len(arms))], axis=1
        )
        standing = [a for a in range(len(arms)) if a not in found.witnesses]
        tried = [a for a in standing if self._counts[a]]
        front = [tried[a] for a in pareto_front(self._means[tried] @ design.cone.W.T)]

        self.question = design.question  #: "benchmark" or "population": which one this answers
        self.done = not found.undecided  #: whether you may stop and report `pareto_set`
        self.samples = int(self._counts.sum())  #: the pairs (arm, item) that have a score
        #: the arms certified Pareto optimal, to within epsilon
        self.optimal = [arms[a] for a in standing if a not in found.undecided]
        #: the arms certified dominated, each with an arm that dominates it
        self.dominated = {arms[k]: arms[i] for k, i in found.witnesses.items()}
        self.undecided = [arms[a] for a in found.undecided]  #: the other arms
        #: the answer that the data point to; it carries the guarantee only once `done`
        self.pareto_set = [arms[a] for a in standing if a in front or a not in found.undecided]
        self.shortlist = [arms[a] for a in standing]  #: the arms not dominated so far
        self.covered: dict[Any, Any] = {}
        #: the question in words, and what stands in the way of stopping
        self.notes = [_question(board), *([] if self.done else _obstacles(board))]

    def table(self) -> "DataFrame":
        """A row for each arm: its verdict, witness, count, pending results, means and intervals.

        A mean is over the arm's own items. On a benchmark its interval is all that the other
        items could still make of it; for a population it is that of Chapter 11. Verdicts come
        from differences on shared items, so arms can part while their intervals overlap.
        """
        import pandas as pd

        arms = pd.Index(self._design.arms, dtype=object, name="arm")
        verdict = dict.fromkeys(self.optimal, "optimal") | dict.fromkeys(
            self.dominated, "dominated"
        )
        columns = {
            "verdict": [verdict.get(arm, "undecided") for arm in arms],
            "witness": pd.Series([self.dominated.get(arm) for arm in arms], arms, object),
            "count": self._counts,
            "pending": self._pending,
        }
        for part, values in ("mean", self._means), ("low", self._low), ("high", self._high):
            columns |= {f"{part} {n}": values[:, j] for j, n in enumerate(self._design.objectives)}
        return pd.DataFrame(columns, arms)

    def plot(self, log: Any = ()) -> "Figure":
        """The means and intervals of `table`. The objectives named in `log` get a log axis."""
        from .._io.reports.plot import as_figure

        bars = "what the items not yet run could change"
        bars = bars if self.question == "benchmark" else "each arm on its own"
        return as_figure(self, f"Bars: {bars}. Verdicts use paired differences.", log)

    def __repr__(self) -> str:
        return (
            f"<RaceStatus: question={self.question!r}, done={self.done}, samples={self.samples}, "
            f"pareto_set={self.pareto_set}, undecided={self.undecided}>"
        )

    def __str__(self) -> str:
        from .._io.reports.text import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from .._io.reports.html import as_html

        return as_html(self)


def some(names: Sequence[Any], most: int = 5) -> str:
    """The first few names."""
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(map(repr, names[:most])) + more


def _estimate(board: Board, arm: int) -> Floats:
    """(3, L) an arm's means, and the ends of their intervals."""
    design, x = board.design, board.scores[arm][:, board.seen[arm]]
    (low, high), (K, N, _, spans, _, delta), n = design.ranges, design.rules, board.usable[arm]
    if x.size == 0:
        return np.array([np.nan * spans, *np.where(spans > 0, [low, high], [[-np.inf], [np.inf]])])
    offsets = x - x[:, :1]  # a constant then has exactly its own mean, and no variance
    mean, part = x[:, 0] + offsets.mean(axis=1), x.shape[1] / N
    ends = np.where((spans > 0) & (part < 1), [low, high], mean)
    ends = mean + (1 - part) * (ends - mean)
    level = math.log(K * len(spans) / delta)
    for j in np.flatnonzero((spans > 0) & math.isinf(N) & (n > 0)):
        centre, variance = x[j, :n].mean(), offsets[j, :n].var()
        if math.isinf(spans[j]):
            radius = student_radius(n, variance, level)
        else:
            radius = spans[j] * bounded_radius(n, variance / spans[j] ** 2, level)
        ends[:, j] = np.clip([centre - radius, centre + radius], low[j], high[j])
    return np.array([mean, np.minimum(ends[0], mean), np.maximum(ends[1], mean)])


def _question(board: Board) -> str:
    N = len(board.design.items)
    if board.design.question == "benchmark":
        return (
            f"the question is which arms are best on this benchmark of {N:,} items, and no others."
        )
    return f"the question is which arms are best on the population that the {N:,} items came from."


def _obstacles(board: Board) -> Iterator[str]:
    design, found = board.design, board.verdicts()
    running, unbounded = np.array(found.running), np.flatnonzero(np.isinf(design.rules.spans))
    if found.circular:
        yield (
            "every arm seems dominated by another, so none is dropped. Check that the scores "
            "have no say in which items an arm lacks."
        )
    if (late := running[board.usable[running] < board.seen[running].sum(axis=1)]).size:
        yield (
            f"some scores of {some([design.arms[a] for a in late])} cannot be bet on until the "
            "earlier items of the race's order have theirs."
        )
    for j in unbounded:
        name, x = design.objectives[j], board.scores[running, j]
        flat = np.fmax.reduce(x, axis=1) == np.fmin.reduce(x, axis=1)
        if design.question == "benchmark":
            yield (
                f"objective {name!r} has no range, so one more item could overturn any lead in it. "
                "To stop early, declare it Bounded or Exact (--range or --exact)."
            )
        elif (flat & (board.usable[running] > 1)).sum() > 1:
            yield (
                f"objective {name!r} is constant for some arms, and as a Gaussian cannot part "
                "them. Declare it Exact or Bounded (--exact or --range)."
            )
    if board.seen[running].all():
        yield (
            f"the items have run out. Draw new ones, and run each on "
            f"{some([design.arms[a] for a in running], 30)}. If arms may tie, set epsilon."
        )
