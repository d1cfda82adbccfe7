"""What is common to evidence in which every claim rests on two arms."""

from typing import Any

from ..game import Game, add_pair
from ..jit import Bundle
from ..survey import weigh_drop
from ..types import Record


class PairEvidence(Bundle):
    """A claim is settled once its witness is the best, and has one piece."""

    def settle(self: Any, claim: Record) -> None:
        weigh_drop(self, claim["arm"])

    def enter(self: Any, game: Game, top: float) -> None:
        for j in range(game.sizes[0]["claims"]):
            add_pair(game, game.active[j], self.effort)
