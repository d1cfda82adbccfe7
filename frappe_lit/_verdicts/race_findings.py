"""What a race's board settles about each arm, and what stands in the way."""

import math
from collections.abc import Iterator

import numpy as np

from ..steps.preferences import Floats, pareto_front
from ..steps.your_experiment import (
    best_first,
    bounded_interval,
    interval_level,
    stand_ins,
    student_radius,
)
from .board import COVER, Board
from .contest import hardest
from .findings import Findings, Ints, Verdicts, some
from .goal_board import GoalBoard


def race_findings(board: Board, pending: Ints) -> Findings:
    """A snapshot, which later scores do not change."""
    found, arms, counts = board.verdicts(), range(board.rules.K), board.scores.counts.copy()
    means, low, high = np.stack([_estimate(board, a) for a in arms], axis=1)
    numbers = counts, pending, means, (low, high)
    notes = [_question(board), *(_obstacles(board) if found.running else [])]
    if isinstance(board, GoalBoard):
        done, verdicts, covered, _, near = board.ruling
        return Findings(done, *numbers, verdicts, near + notes, covered, contest=board.contest())
    standing = [a for a in arms if a not in found.witnesses]
    optimal = [a for a in standing if a not in found.undecided]
    tried = [a for a in standing if counts[a]]
    front = {tried[a] for a in pareto_front(means[tried] @ board.rules.W.T)}
    answer, done = sorted(front.union(optimal)), not found.undecided
    weakest, contest = (None, None) if done else hardest(board, answer)
    verdicts = Verdicts(answer, optimal, found.witnesses, weakest)
    covered = _covered(board, means, tried)
    return Findings(done, *numbers, verdicts, notes, covered, contest=contest)


def _covered(board: Board, means: Floats, arms: list[int]) -> dict[int, int]:
    """Those of these arms that have a stand-in. Of two that cover each other, the better stays."""
    if not (arms and board.rules.slack.any()):
        return {}
    arms = [arms[a] for a in best_first(means[arms] @ board.rules.W.T, board.rules.slack)]
    cover = np.array([[i == k or board.holds(COVER, i, k) for k in arms] for i in arms])
    return dict(
        sorted((k, arms[i]) for k, i in zip(arms, stand_ins(cover), strict=True) if k != arms[i])
    )


def _estimate(board: Board, arm: int) -> Floats:
    """(3, L) an arm's means, and the ends of their intervals."""
    design, x = board.design, board.scores.of(arm)
    (low, high), (K, N, _, spans, _, delta) = design.ranges, board.rules
    n = board.scores.usable[arm]
    if x.size == 0:
        return np.array([np.nan * spans, *np.where(spans > 0, [low, high], [[-np.inf], [np.inf]])])
    offsets = x - x[:, :1]  # a constant then has exactly its own mean, and no variance
    mean, part = x[:, 0] + offsets.mean(axis=1), x.shape[1] / N
    ends = np.where((spans > 0) & (part < 1), [low, high], mean)
    ends = mean + (1 - part) * (ends - mean)
    level = interval_level(K, len(spans), delta)
    for j in np.flatnonzero((spans > 0) & math.isinf(N) & (n > 0)):
        centre, variance = x[j, :n].mean(), offsets[j, :n].var()
        if math.isinf(spans[j]):
            ends[:, j] = centre + np.array([-1, 1]) * student_radius(n, variance, level)
        else:
            scaled = (centre - low[j]) / spans[j], variance / spans[j] ** 2
            ends[:, j] = low[j] + spans[j] * np.array(bounded_interval(n, *scaled, level))
    return np.array([mean, np.minimum(ends[0], mean), np.maximum(ends[1], mean)])


def _question(board: Board) -> str:
    N = len(board.design.items)
    if board.design.question == "benchmark":
        return (
            f"the question is which arms are best on this benchmark of {N:,} items, and no others."
        )
    return f"the question is which arms are best on the population that the {N:,} items came from."


def _obstacles(board: Board) -> Iterator[str]:
    design, scores, found = board.design, board.scores, board.verdicts()
    running, unbounded = np.array(found.running), np.flatnonzero(np.isinf(board.rules.spans))
    if found.circular:
        yield (
            "every arm seems dominated by another, so none is dropped. Check that the scores "
            "have no say in which items an arm lacks."
        )
    if (late := running[scores.usable[running] < scores.counts[running]]).size:
        yield (
            f"some scores of {some([design.arms[a] for a in late])} cannot be bet on until the "
            "earlier items of the race's order have theirs."
        )
    for j in unbounded:
        name = design.objectives[j]
        if design.question == "benchmark":
            yield (
                f"objective {name!r} has no range, so one more item could overturn any lead in it. "
                "To stop early, declare it Bounded or Exact (--range or --exact)."
            )
        elif sum(np.ptp(scores.of(a)[j]) == 0 for a in running if scores.usable[a] > 1) > 1:
            yield (
                f"objective {name!r} is constant for some arms, and as a Gaussian cannot part "
                "them. Declare it Exact or Bounded (--exact or --range)."
            )
    if (scores.counts[running] == len(design.items)).all():
        rivals = some([design.arms[a] for a in found.running if a not in found.undecided], 30)
        yield (
            "the items have run out. Draw new ones, and run each on the undecided arms"
            f"{rivals and ' and on '}{rivals}. If arms may tie, set epsilon."
        )
