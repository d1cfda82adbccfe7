"""A race's scores, and the claims that they certify."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._io.rewards import place
from ..families.exponential import ExponentialFamily
from ..steps.preferences import Floats
from ..steps.race import Rules, drops, keeps, verdicts
from .design import Design
from .findings import Ints

MAX_SCORES = 30_000_000
DROP, KEEP, UNTESTED = 0, 1, -1


def race_rules(design: Design) -> Rules:
    """The design as the steps take it, if a race can run on it."""
    K, N, L = len(design.arms), len(design.items), len(design.objectives)
    if K * N * L > MAX_SCORES:
        raise ValueError(
            f"{K:,} arms by {N:,} items by {L} objectives is {K * N * L:,} scores, "
            f"and a race's limit is {MAX_SCORES:,}"
        )
    family, W, (low, high) = design.family, design.cone.W, design.ranges
    family.check_shape(K, L)
    population = design.question == "population"
    if population and isinstance(family, ExponentialFamily) and math.isinf(family.high):
        raise ValueError(
            f"a race has no test for the population when rewards are {family!r}: cap them and "
            "use Bounded(0, cap), or make each item an average of many and use UnknownVariance()"
        )
    slack = np.abs(W) @ design.epsilon
    return Rules(K, math.inf if population else N, W, high - low, slack, design.delta)


class Standing(NamedTuple):
    """Arms by number."""

    witnesses: dict[int, int]  # for each dropped arm
    undecided: list[int]
    running: list[int]
    circular: bool = False  # every arm was dropped, so none is


class Board:
    """Tests a claim again only when its two arms have come to share another item.

    An ordered board bets on the items that an arm has done with no gap in the race's order. That
    is safe however the rest came to be missing. Otherwise it bets on all that a pair shares.
    """

    def __init__(self, design: Design, ordered: bool = True) -> None:
        K, L, N = len(design.arms), len(design.objectives), len(design.items)
        self.design, self.rules, self.ordered = design, race_rules(design), ordered
        self.scores, self.seen = np.full((K, L, N), np.nan), np.zeros((K, N), bool)
        self.usable = np.zeros(K, np.int64)  # how many of each arm's items may be bet on
        self._claims = np.full((2, K, K), UNTESTED, np.int8)
        self._verdicts: Standing | None = None

    def check(self, arms: Ints, items: Ints, values: Floats, rows: Any = None) -> None:
        """Raise ValueError if a reward is impossible under the family."""
        where = partial(place, self.design, arms, items, rows)
        self.design.family.check_rewards(values, where)
        for j in np.flatnonzero(self.rules.spans == 0).tolist():
            known = np.fmax.reduce(self.scores[:, j], axis=1)
            present, first = np.unique(arms, return_index=True)
            known[present] = np.where(np.isnan(known[present]), values[first, j], known[present])
            for i in np.flatnonzero(values[:, j] != known[arms])[:1].tolist():
                raise ValueError(
                    f"{where(i, j)} is declared exact, but is {values[i, j]} here and "
                    f"{known[arms[i]]} before"
                )

    def add(self, arms: Ints, items: Ints, values: Floats) -> None:
        """Enter the scores of pairs that have none."""
        self.scores[arms, :, items], self.seen[arms, items] = values, True
        fresh = np.zeros_like(self.seen)
        fresh[arms, items] = True
        for a in np.flatnonzero(fresh.any(axis=1)):
            sharing = (self.seen & fresh[a]).any(axis=1)
            self._claims[:, a, sharing] = self._claims[:, sharing, a] = UNTESTED
            done = np.logical_and.accumulate(self.seen[a]) if self.ordered else self.seen[a]
            self.usable[a] = done.sum()
        self._verdicts = None

    def verdicts(self) -> Standing:
        """What the scores so far certify."""
        if self._verdicts is None:
            self._claims[DROP, self._behind()] = False
            arms, drop = list(range(len(self.seen))), partial(self._holds, DROP)
            standing, undecided, running = verdicts(len(arms), drop, partial(self._holds, KEEP))
            witnesses = {  # name a witness that still stands, if there is one
                k: next(i for i in standing + arms if i != k and drop(i, k))
                for k in arms
                if k not in standing
            }
            found = Standing(witnesses, undecided, running)
            self._verdicts = found if standing else Standing({}, arms, arms, circular=True)
        return self._verdicts

    def _behind(self) -> Any:
        """(K, K) who is plainly behind whom on some row. It spares most drop claims their test."""
        scores, seen = np.where(self.seen[:, None], self.scores, 0), self.seen.astype(float)
        size, behind = np.abs(scores).sum(axis=2).max(axis=0), np.zeros((len(seen),) * 2, bool)
        for w in self.design.cone.W:
            sums = (w @ scores) @ seen.T  # of each arm, over the items that it shares with each
            behind |= sums < sums.T - 1e-6 * np.abs(w) @ size
        return behind

    def _holds(self, kind: int, a: int, b: int) -> bool:
        if self._claims[kind, a, b] == UNTESTED:
            test, n = drops if kind == DROP else keeps, int(min(self.usable[a], self.usable[b]))
            self._claims[kind, a, b] = test(self.scores[a], self.scores[b], n, self.rules)
        return bool(self._claims[kind, a, b])


def averaged(keys: Ints, values: Floats) -> tuple[Ints, Floats]:
    """One row for each key: its position and the mean. The order of the rows cannot matter."""
    order = np.argsort(keys, kind="stable")
    if np.diff(keys[order]).all():
        return order, values[order]
    order = np.lexsort((*values.T, keys))
    _, starts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    first = values[order[starts]]  # sums are taken from here, so that equal values stay equal
    offsets = np.add.reduceat(values[order] - first.repeat(counts, axis=0), starts)
    return order[starts], first + offsets / counts[:, None]
