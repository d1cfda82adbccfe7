"""The samplers and the stopping rules, by name. A new one is a class and a row here."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..._verdicts.design import Design
from ..evidence.costs import Costs
from ..game import empty_game
from ..protocols import Evidence
from ..rivals.ape import Ape, new_ape
from ..rivals.prets import Prets
from ..rivals.psips import Psips, new_psips
from ..rivals.talk import Talk
from ..rivals.track_and_stop import TrackAndStop
from ..samplers import FrankWolfe, Tracking
from ..stopping import Glr, Never, Pairwise, Stylised, Verify
from ..types import Floats
from . import build

# Makes a sampler or a rule from the design, the evidence and a simulation's random generator.
Maker = Callable[[Design, Evidence, Any], Any]


class Stopping(NamedTuple):
    """A row of `STOPPING`."""

    evidence: Callable[[Design], Evidence]
    rule: Maker
    live: bool = False  #: whether a `Learner` may use it
    sequential: bool = False  #: whether it must see each batch of results as it arrives


def _frappe(design: Design, *_: Any) -> FrankWolfe:
    return FrankWolfe(np.zeros(len(design.arms)), empty_game(len(design.arms)))


def _tracking(design: Design, *_: Any, explores: bool = False) -> Tracking:
    """Equal weights, until a simulation plans others."""
    arms = len(design.arms)
    return Tracking(np.zeros(arms), np.full(arms, 1 / arms), explores)


def _talk(design: Design, evidence: Evidence, _: Any) -> Talk:
    planned = _costs_at(np.ones(arms := len(design.arms)), design, evidence, "talk")
    return Talk(np.zeros(arms), planned, empty_game(arms))


def _track_and_stop(design: Design, evidence: Evidence, _: Any) -> TrackAndStop:
    arms = len(design.arms)
    hedge = _costs_at(np.full(arms, 1 / arms), design, evidence, "track-and-stop")
    return TrackAndStop(hedge, empty_game(arms), np.zeros(1))


def _costs_at(weights: Floats, design: Design, evidence: Evidence, name: str) -> Costs:
    """Costs that follow the evidence's means, with a sampler's weights in place of its counts."""
    tally = replace(evidence.model.tally, counts=weights)
    return build.costs_of(build.likelihood(design, name).plain_model(tally))


def _ape(design: Design, evidence: Any, _: Any) -> Ape:
    return new_ape(evidence.model, design.delta, _loadings(design, "ape"))


def _psips(design: Design, evidence: Any, rng: Any) -> Psips:
    return new_psips(evidence.model, design.delta, _loadings(design, "psips"), rng)


def _loadings(design: Design, name: str) -> Floats:
    """How each arm's scores load on independent unit noise."""
    family = build.likelihood(design, name)
    if design.epsilon.any():
        raise ValueError(f"epsilon does not work with {name}")
    covariances = family.covariances(len(design.arms), design.cone.objectives)
    return design.cone.W @ np.linalg.cholesky(covariances)


def _for_never(design: Design) -> Evidence:
    """A run that never stops samples as it would under the default rule."""
    return build.certificates(design) if design.reading == "exact" else build.plain_costs(design)


SAMPLERS: dict[str, Maker] = {
    "frappe": _frappe,
    "talk": _talk,
    "phased": lambda design, *_: _tracking(design, explores=True),
    "uniform": _tracking,
    "oracle": _tracking,
    "track-and-stop": _track_and_stop,
    "ape": _ape,
    "psips": _psips,
}

STOPPING = {
    "pairwise": Stopping(build.certificates, lambda *_: Pairwise(), live=True),
    "verify": Stopping(
        build.verification, lambda design, *_: Verify(design.delta), live=True, sequential=True
    ),
    "glr": Stopping(build.proven_costs, lambda design, *_: Glr(design.delta), live=True),
    "stylised": Stopping(build.plain_costs, lambda design, *_: Stylised(design.delta), live=True),
    "never": Stopping(_for_never, lambda *_: Never()),
    "prets": Stopping(build.plain_costs, lambda design, *_: Prets(design.delta)),
    "ape": Stopping(build.plain_costs, _ape),
    "psips": Stopping(build.plain_costs, _psips),
}


def new_evidence(design: Design, memory: build.Memory | None = None) -> Evidence:
    """The evidence that the design's rule reads, with no observations or with these."""
    evidence = STOPPING[design.stopping].evidence(design)
    if memory is not None:
        build.recall(evidence, memory, design.delta)
    return evidence
