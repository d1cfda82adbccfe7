"""A race under limits, or for a shortlist. `steps.race.paired_leads` specifies its leads."""

import math

import numpy as np

from ..steps.preferences import Floats
from ..steps.race import bound_level, paired_room
from .board import Board
from .contest import Contest, items_needed
from .design import Design
from .findings import Standing
from .goal import Ruling, rule


class GoalBoard(Board):
    """Bounds a lead, or the room under a limit, again only when it has new items to go on."""

    ruling: Ruling  # as of the last call of `verdicts`

    def __init__(self, design: Design, ordered: bool = True) -> None:
        super().__init__(design, ordered)
        (K, _, m), C = self.gaps.shape, len(design.limits)
        self.level = bound_level(K, m, C, design.delta)
        self.lead, self.rooms = np.full((K, K, m), -np.inf), np.zeros((C, 2, K))
        self._means = np.full((K, len(design.objectives)), np.nan)
        self._shared = np.full((K, K), -1)  # the items behind each bound; the diagonal, each mean

    def verdicts(self) -> Standing:
        if self._verdicts is None:
            scores, stale = self.scores, self.scores.shared != self._shared
            for a, b in np.argwhere(stale & (scores.shared > 0)).tolist():
                if a == b:
                    self._means[a] = scores.of(a).mean(axis=1)
                else:
                    self.lead[a, b] = self._leads(a, b)
            for c, limit in enumerate(self.design.limits):
                changed = stale.diagonal() if limit.control is None else stale[limit.control]
                for a in np.flatnonzero(changed).tolist():
                    self.rooms[c, :, a] = self._room(a, c)
            self._shared = scores.shared.copy()
            self.ruling = rule(self.design, self._means, self.lead, self.rooms, self.broken)
            found = self.ruling.verdicts
            decided = {*found.optimal, *found.dominated, *found.infeasible, *self.ruling.covered}
            running = self.ruling.running
            self._verdicts = Standing(found.dominated, sorted({*running} - decided), running)
        return self._verdicts

    def contest(self) -> Contest | None:
        """The differences behind the comparison that blocks the race, if it is one of two arms."""
        a, b, row, _ = self.ruling.verdicts.weakest or (0, None, 0, 0)
        if b is None or not self.scores.shared[a, b]:
            return None
        rules, gap, D = self.rules, self.gaps[a, b], self.scores.differences(a, b)
        margin = np.maximum(np.abs(gap), rules.slack - np.abs(gap))  # a win, or a near tie
        eta, usable = math.exp(-self.level), self.scores.usable_by(a, b)
        needed = items_needed(margin, (rules.W @ D).var(axis=1), eta, rules)[row]
        needed = max(needed, min(1.1 * usable, rules.N))  # it is open, whatever the formula says
        return Contest(D, usable, rules.W[row], eta, rules, needed)

    def _leads(self, a: int, b: int) -> Floats:
        unknown, gap, slack = self.unknown(a, b), self.gaps[a, b], self.rules.slack
        lead = np.where(unknown, -np.inf, gap)
        for f in np.flatnonzero(unknown & (gap + slack > 0)):
            for mean in 0.0, -slack[f]:
                if gap[f] > mean and self.above(a, b, self.rules.W[f], mean, self.level):
                    lead[f] = np.nextafter(mean, np.inf)
                    break
        return lead

    def _room(self, a: int, c: int) -> tuple[float, float]:
        scores, limit = self.scores, self.design.limits[c]
        b = a if limit.control is None else limit.control
        slots = scores.slots[[a, b], : max(scores.ends[a], 1)]
        X = np.where(slots > 0, scores.values[:, slots], np.nan).swapaxes(0, 1)
        among_two = limit._replace(control=None if limit.control is None else int(a != b))
        tolerance, n = self.design.epsilon[limit.objective], scores.usable_by(a, b)
        return paired_room(X, 0, n, among_two, tolerance, self.level, self.rules)


def new_board(design: Design, ordered: bool = True) -> Board:
    return (GoalBoard if design.has_goal else Board)(design, ordered)
