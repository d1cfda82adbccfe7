"""One simulated run: NumPy draws the rewards in blocks, and the compiled loop uses them up."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..._verdicts.design import Design
from ...instances import Instance
from ...lower_bound import characteristic_time
from ..loop import advance
from ..protocols import Evidence, StoppingRule
from ..survey import weakest_value
from ..tally import Tally
from ..types import Flags, Floats, Ints
from .build import likelihood
from .strategies import SAMPLERS, STOPPING, new_evidence

Chooser = Callable[[Floats, Floats, np.random.Generator], int]  # a sampler written in Python
PHASE = 1.25  # `phased` plans again when the time has grown by this factor
STRIDE = 16_384  # the most rounds between two returns to Python, where Ctrl-C is heard


class Trace(NamedTuple):
    """Everything that a run saw."""

    arms: Ints  #: (samples,) the arm pulled in each round
    rewards: Floats  #: (samples, L)


class Outcome(NamedTuple):
    stopped: bool
    counts: Ints
    answers: Flags  # (checkpoints + 1, K) true for the arms in the answer; the last is final
    trace: Trace | None
    seconds: float


@dataclass
class Simulation:
    """A design, and the world that it is tried in. It pickles, so any executor can take it."""

    design: Design
    instance: Instance
    sampler: str | Chooser
    seed: int
    goals: tuple[int, ...]  # the checkpoints, and then the budget
    trace: bool

    @cached_property
    def best_weights(self) -> Floats:
        return characteristic_time(self.instance, tolerance=1e-4).weights

    def set_up(self, rng: np.random.Generator) -> tuple[Evidence, Any, StoppingRule]:
        """Fresh evidence, sampler and stopping rule. APE and PSIPS can be both at once."""
        design, name = self.design, self.sampler if isinstance(self.sampler, str) else "uniform"
        evidence = new_evidence(design)
        rule = STOPPING[design.stopping].rule(design, evidence, rng)
        sampler = rule if name == design.stopping else SAMPLERS[name](design, evidence, rng)
        if name == "oracle":
            sampler.weights[:] = self.best_weights
        return evidence, sampler, rule

    def plan(self, sampler: Any, tally: Tally, rng: np.random.Generator, t: int) -> float:
        """Do Python's part of the sampler's work, and return the time when it is next due."""
        if callable(self.sampler):
            arm, K = self.sampler(tally.means.copy(), tally.counts.copy(), rng), len(tally.means)
            if not isinstance(arm, int | np.integer) or not 0 <= arm < K:
                raise ValueError(f"the sampler must return an arm from 0 to {K - 1}, not {arm!r}")
            sampler.weights[:] = np.arange(K) == arm
            return t + 1
        if self.sampler == "phased":
            estimate = Instance(tally.means, likelihood(self.design, "phased"), self.design.cone)
            sampler.weights[:] = characteristic_time(estimate, tolerance=min(t**-0.5, 0.9)).weights
            return PHASE * t
        return math.inf

    def draw(self, arms: Any, n: int, rng: np.random.Generator) -> Floats:
        rewards = np.ascontiguousarray(self.instance.draw_many(np.asarray(arms), n, rng))
        if self.design.family is not self.instance.family:
            flat = rewards.reshape(-1, rewards.shape[2])
            self.design.family.check_rewards(flat, lambda *_: "a reward")
        return rewards


def play(simulation: Simulation, index: int, cancelled: Callable[[], Any] = bool) -> Outcome:
    """Play run number `index`. Its randomness depends on that number and the seed alone."""
    start, design = time.thread_time(), simulation.design
    arms, L = simulation.instance.means.shape
    seeds = np.random.SeedSequence(simulation.seed, spawn_key=(index,)).spawn(2)
    rng, private = map(np.random.default_rng, seeds)
    evidence, sampler, rule = simulation.set_up(private)
    tally, warm_up = evidence.model.tally, design.family.warm_up(arms, L, design.delta)
    block = min(max(32, 65_536 // (arms * L)), 1024)
    rewards, used = simulation.draw(range(arms), block, rng), np.zeros(arms, np.int64)
    flat, drawn = rewards.reshape(-1, L), np.zeros(STRIDE, np.int64)
    state = evidence, sampler, rule, flat, used, drawn
    # If the front keeps moving, a round may take K^2 m comparisons.
    longest = min(STRIDE, 1 + 10**8 // (arms * tally.scores.size))
    t, stopped, stride, answers, pieces = 0, False, min(64, longest), [], []
    due: float = warm_up * arms
    for goal in simulation.goals:
        while t < goal and not stopped and not cancelled():
            due = simulation.plan(sampler, tally, private, t) if t >= due else due
            before, clock = t, time.perf_counter()
            t, stopped = advance(*state, t, math.ceil(min(t + stride, goal, due)), warm_up)
            pace = (time.perf_counter() - clock + 1e-6) / (t - before)
            stride = int(min(longest, 8 * stride, 1 + 0.05 / pace))
            if simulation.trace:
                pieces.append((drawn[: t - before] // block, flat[drawn[: t - before]]))
            last = drawn[t - before - 1] // block
            if used[last] == block:
                rewards[last], used[last] = simulation.draw([last], block, rng)[0], 0
        answers.append(_answer(evidence) if t >= arms else np.ones(arms, bool))
    trace = Trace(*map(np.concatenate, zip(*pieces, strict=True))) if pieces else None
    counts = tally.counts.astype(np.int64)
    return Outcome(bool(stopped), counts, np.array(answers), trace, time.thread_time() - start)


def _answer(evidence: Evidence) -> Flags:
    weakest_value(evidence)
    return evidence.claims.on_front.copy()
