"""The samplers and the stopping rules, by name. A new one is a class and a row here."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ..._verdicts.design import Design
from ...characteristic import characteristic_time
from ...instances import Instance
from ..evidence.costs import Costs
from ..game import empty_game
from ..protocols import Evidence, Rule, Sampler
from ..rivals.ape import new_ape
from ..rivals.prets import Prets
from ..rivals.psips import new_psips
from ..rivals.talk import Talk
from ..rivals.track_and_stop import TrackAndStop
from ..samplers import Fixed, FrankWolfe, Phased
from ..stopping import Glr, Never, Pairwise, Stylised, Verify
from ..types import Floats
from . import evidence as build

Chooser = Callable[[Floats, Floats, np.random.Generator], int]  # a sampler written in Python
Kind = TypeVar("Kind", bound=Evidence)
PHASE = 1.25  # `phased` plans again when the time has grown by this factor


class Run(NamedTuple):
    """What a sampler or a rule may be built from."""

    design: Design
    evidence: Evidence
    rng: Any = None  # a simulation's; a live learner has neither this nor the next
    best_weights: Any = None  # a function that gives the truth's optimal weights


class Steering(NamedTuple):
    """A compiled sampler, and the part of its work that Python does."""

    sampler: Sampler
    plan: Callable[[int], float] = lambda t: math.inf  #: returns the time when it is next due


@dataclass(frozen=True)
class Stopping(Generic[Kind]):
    """A row of `RULES`."""

    evidence: Callable[[Design], Kind]
    rule: Callable[[Run], Rule[Kind]]
    live: bool = False  #: whether a `Learner` may use it
    sequential: bool = False  #: whether it must see each batch of results as it arrives


def _for_never(design: Design) -> Evidence:
    """A run that never stops samples as it would under the default rule."""
    return build.certificates(design) if design.reading == "exact" else build.plain_costs(design)


def _rival(name: str, run: Run) -> tuple[Any, float, Floats]:
    """The model, delta, and how each arm's scores load on independent unit noise."""
    design = run.design
    covariances = build.likelihood(design, name).covariances(*run.evidence.model.tally.means.shape)
    if design.epsilon.any():
        raise ValueError(f"epsilon does not work with {name}")
    return run.evidence.model, design.delta, design.cone.W @ np.linalg.cholesky(covariances)


def _shadow(name: str, run: Run, weight: float) -> Costs:
    """Costs that follow the run's means, with weights of their own in place of its counts."""
    tally = run.evidence.model.tally
    tally = replace(tally, counts=np.full(len(tally.counts), weight))
    return build.costs_of(build.likelihood(run.design, name).plain_model(tally))


def _fixed(weights: Floats) -> Fixed:
    return Fixed(np.zeros(len(weights)), weights)


def _frappe(run: Run) -> Steering:
    arms = len(run.design.arms)
    return Steering(FrankWolfe(np.zeros(arms), empty_game(arms)))


def _talk(run: Run) -> Steering:
    arms = len(run.design.arms)
    return Steering(Talk(np.zeros(arms), _shadow("talk", run, 1.0), empty_game(arms)))


def _track_and_stop(run: Run) -> Steering:
    arms = len(run.design.arms)
    hedge = _shadow("track-and-stop", run, 1 / arms)
    return Steering(TrackAndStop(hedge, empty_game(arms), np.zeros(1)))


def _uniform(run: Run) -> Steering:
    return Steering(_fixed(np.full(len(run.design.arms), 1 / len(run.design.arms))))


def _phased(run: Run) -> Steering:
    family, tally = build.likelihood(run.design, "phased"), run.evidence.model.tally
    fixed = _fixed(np.zeros(len(tally.counts)))

    def plan(t: int) -> float:
        estimate = Instance(tally.means, family, run.design.cone)
        fixed.weights[:] = characteristic_time(estimate, tolerance=min(t**-0.5, 0.9)).weights
        return PHASE * t

    return Steering(Phased(fixed), plan)


def in_python(choose: Chooser, run: Run) -> Steering:
    """Ask a user's function in every round."""
    tally = run.evidence.model.tally
    fixed = _fixed(np.zeros(len(tally.counts)))

    def plan(t: int) -> float:
        arm, last = choose(tally.means.copy(), tally.counts.copy(), run.rng), len(tally.counts) - 1
        if not isinstance(arm, int | np.integer) or not 0 <= arm <= last:
            raise ValueError(f"the sampler must return an arm from 0 to {last}, not {arm!r}")
        fixed.owed[int(arm)] = 1
        return t + 1

    return Steering(fixed, plan)


SAMPLERS: dict[str, Callable[[Run], Steering]] = {
    "frappe": _frappe,
    "talk": _talk,
    "phased": _phased,
    "uniform": _uniform,
    "oracle": lambda run: Steering(_fixed(run.best_weights())),
    "track-and-stop": _track_and_stop,
    "ape": lambda run: Steering(new_ape(*_rival("ape", run))),
    "psips": lambda run: Steering(new_psips(*_rival("psips", run), run.rng)),
}

RULES: dict[str, Stopping] = {
    "pairwise": Stopping(build.certificates, lambda run: Pairwise(), live=True),
    "verify": Stopping(
        build.verification, lambda run: Verify(run.design.delta), live=True, sequential=True
    ),
    "glr": Stopping(build.proven_costs, lambda run: Glr(run.design.delta), live=True),
    "stylised": Stopping(build.plain_costs, lambda run: Stylised(run.design.delta), live=True),
    "never": Stopping(_for_never, lambda run: Never()),
    "prets": Stopping(build.plain_costs, lambda run: Prets(run.design.delta)),
    "ape": Stopping(build.plain_costs, lambda run: new_ape(*_rival("ape", run))),
    "psips": Stopping(build.plain_costs, lambda run: new_psips(*_rival("psips", run), run.rng)),
}


def new_evidence(design: Design, memory: build.Memory | None = None) -> Evidence:
    """The evidence that the design's rule reads, with no observations or with these."""
    evidence = RULES[design.stopping].evidence(design)
    if memory is not None:
        build.recall(evidence, memory, design.delta)
    return evidence
