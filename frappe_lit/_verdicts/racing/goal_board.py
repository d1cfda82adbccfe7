"""A race under limits, or for a shortlist. `steps.race.paired_leads` specifies its leads."""

import numpy as np

from ...steps.preferences import Floats
from ...steps.race import bound_level, paired_room
from ..design import Design
from ..findings import Verdicts
from ..goal import rule
from .board import Board


class GoalBoard(Board):
    """Bounds a lead, or the room under a limit, again only when it has new items to go on."""

    def __init__(self, design: Design, ordered: bool = True) -> None:
        super().__init__(design, ordered)
        (K, _, m), C = self.scores.gaps.shape, len(design.limits)
        self.level = bound_level(K, m, C, design.delta)
        self.lead, self.rooms = np.full((K, K, m), -np.inf), np.zeros((C, 2, K))
        self._means = np.full((K, len(design.objectives)), np.nan)
        self._shared = np.full((K, K), -1)  # the items behind each bound; the diagonal, each mean

    def verdicts(self) -> Verdicts:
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
            self._verdicts = rule(self.design, self._means, self.lead, self.rooms, self.broken)
        return self._verdicts

    def _leads(self, a: int, b: int) -> Floats:
        unknown, gap, slack = self.unknown(a, b), self.scores.gaps[a, b], self.rules.slack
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
