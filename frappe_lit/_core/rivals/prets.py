"""The threshold of PreTS (Shukla and Basu, 2024). (Algorithm A.1)"""

import math

from ..evidence.costs import Costs
from ..jit import Bundle
from ..survey import survey


class Prets(Bundle):
    """Chernoff stopping at log(c t^3 / delta). They give no value for c, and we take 1."""

    delta: float

    def holds(self, evidence: Costs, t: int) -> bool:
        return survey(evidence) > 3 * math.log(t) - math.log(self.delta)
