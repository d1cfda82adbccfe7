"""The fixed part of an experiment: of a learner, a race or a simulation."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._io.checks import (
    MAX_OBJECTIVES,
    Index,
    as_delta,
    as_epsilon,
    as_floats,
    names_or_count,
)
from ..cones import Cone, as_cone
from ..families.base import Family
from ..families.interval import as_family
from ..steps.preferences import Floats
from ..steps.stopping import keep_level, plain_drop_level


@dataclass(frozen=True)
class Design:
    """What was settled before any data came in. A design stored without a field has its default."""

    arms: tuple[Any, ...]
    objectives: tuple[Any, ...]
    family: Family
    cone: Cone
    delta: float
    epsilon: Floats
    stopping: str = "pairwise"
    reading: str = "exact"
    items: tuple[Any, ...] = ()  # of a race, in its order
    question: str | None = None  # of a race: "benchmark" or "population"
    open: bool = False  # the one objective is a placeholder, until a reward says how many there are

    @cached_property
    def arm_index(self) -> Index:
        return Index(self.arms, "arm")

    @cached_property
    def ranges(self) -> Floats:
        """(2, L) each objective's least and greatest value. An exact one has 0 for both."""
        varies = [not self.family.part(j).exact for j in range(len(self.objectives))]
        return np.where(varies, self.family.ranges(len(varies)), 0.0)

    @cached_property
    def claim_levels(self) -> tuple[float, float]:
        """log(1/eta) for a drop claim and for a keep claim, in a race or in one look."""
        arms, rows = max(len(self.arms), 2), len(self.cone.W)
        return plain_drop_level(arms, self.delta), keep_level(arms, rows, self.delta)

    def closed(self, objectives: int) -> "Design":
        """An open design, now that it is known to have this many objectives."""
        cone, epsilon = Cone.orthant(objectives), np.full(objectives, self.epsilon[0])
        names = tuple(range(objectives))
        return replace(self, objectives=names, cone=cone, epsilon=epsilon, open=False)

    def stored(self) -> dict[str, Any]:
        """The fields, without what is worked out from them."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def new_design(
    arms: tuple[Any, ...],
    family: Any,
    cone: Cone | None,
    delta: Any,
    objectives: Any,
    epsilon: Any,
    **rest: Any,
) -> Design:
    """Check the arguments that a learner and a race share. The `rest` are checked already."""
    family, delta = as_family(family), as_delta(delta)
    epsilon = as_floats(epsilon, "epsilon", [0, 1])
    if objectives is None:
        from_cone = getattr(cone, "names", None) or getattr(cone, "objectives", None)
        objectives = from_cone or family.objectives or (len(epsilon) if epsilon.ndim else None)
    names = names_or_count(1 if objectives is None else objectives, "objectives", MAX_OBJECTIVES)
    cone, epsilon = as_cone(cone, names), as_epsilon(epsilon, len(names))
    return Design(arms, names, family, cone, delta, epsilon, open=objectives is None, **rest)
