"""FraPPE's sampler: Frank-Wolfe on F with an iterate of its own. (Algorithm 8.1)"""

from ..claims import note_change
from ..evidence.costs import Costs
from ..game import Game, must_be_uniform, play, set_up
from ..jit import Bundle
from ..protocols import Evidence
from ..samplers import add_uniform, track
from ..survey import survey
from ..types import Floats


class Talk(Bundle):
    """C-tracking of the iterates."""

    owed: Floats
    planned: Costs  # at the estimated means, with t times the iterate in place of the counts
    game: Game

    def choose(self, evidence: Evidence, t: int) -> int:
        counts, arms = self.planned.effort, len(self.owed)
        for a in range(arms):
            note_change(self.planned.claims, a)
        lowest = survey(self.planned)
        if must_be_uniform(lowest, t, arms):
            add_uniform(counts)
        else:
            set_up(self.game, self.planned, lowest, t)
            play(self.game, counts, counts)
        for a in range(arms):
            self.owed[a] += counts[a] / (t + 1)
        return track(self.owed)
