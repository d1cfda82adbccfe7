"""One simulated run: NumPy draws the rewards in blocks, and the compiled loop uses them up."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..._verdicts.design import Design
from ...characteristic import characteristic_time
from ...instances import Instance
from ..loop import advance
from ..protocols import Evidence, Rule
from ..survey import weakest_value
from ..types import Flags, Floats, Ints
from .strategies import RULES, SAMPLERS, Chooser, Run, Steering, in_python, new_evidence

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

    def set_up(self, rng: np.random.Generator) -> tuple[Evidence, Steering, Rule]:
        """Fresh evidence, sampler and stopping rule."""
        run = Run(self.design, new_evidence(self.design), rng, lambda: self.best_weights)
        rule: Any = RULES[self.design.stopping].rule(run)
        if not isinstance(self.sampler, str):
            return run.evidence, in_python(self.sampler, run), rule
        if self.sampler == self.design.stopping:  # one object does both jobs
            return run.evidence, Steering(rule), rule
        return run.evidence, SAMPLERS[self.sampler](run), rule

    def draw(self, arms: Any, n: int, rng: np.random.Generator) -> Floats:
        rewards = np.ascontiguousarray(self.instance.draw_many(np.asarray(arms), n, rng))
        if self.design.family is not self.instance.family:
            flat = rewards.reshape(-1, rewards.shape[2])
            self.design.family.check_rewards(flat, lambda *_: "a reward")
        return rewards


def play(simulation: Simulation, index: int, cancelled: Callable[[], Any] = bool) -> Outcome:
    """Play run number `index`. Its randomness depends on that number and the seed alone."""
    start, design, (arms, L) = (
        time.thread_time(),
        simulation.design,
        simulation.instance.means.shape,
    )
    seeds = np.random.SeedSequence(simulation.seed, spawn_key=(index,)).spawn(2)
    rng, private = map(np.random.default_rng, seeds)
    evidence, steering, rule = simulation.set_up(private)
    tally, warm_up = evidence.model.tally, design.family.warm_up(arms, L, design.delta)
    block = min(max(32, 65_536 // (arms * L)), 1024)
    rewards, used = simulation.draw(range(arms), block, rng), np.zeros(arms, np.int64)
    pulls = np.zeros(STRIDE, np.int64)
    state = evidence, steering.sampler, rule, rewards.reshape(-1, L), used, pulls
    # If the front keeps moving, a round may take K^2 m comparisons.
    longest = min(STRIDE, 1 + 10**8 // (arms * tally.scores.size))
    t, stopped, stride, answers, pieces = 0, False, min(64, longest), [], []
    due: float = warm_up * arms
    for goal in simulation.goals:
        while t < goal and not stopped and not cancelled():
            due = steering.plan(t) if t >= due else due
            before, taken, clock = t, used.copy(), time.perf_counter()
            t, stopped = advance(*state, t, math.ceil(min(t + stride, goal, due)), warm_up)
            pace = (time.perf_counter() - clock + 1e-6) / (t - before)
            stride = int(min(longest, 8 * stride, 1 + 0.05 / pace))
            if simulation.trace:
                pieces.append(_retrace(pulls[: t - before], taken, rewards))
            last = pulls[t - before - 1]
            if used[last] == block:
                rewards[last], used[last] = simulation.draw([last], block, rng)[0], 0
        answers.append(_answer(evidence) if t >= arms else np.ones(arms, bool))
    trace = Trace(*map(np.concatenate, zip(*pieces, strict=True))) if pieces else None
    counts = tally.counts.astype(np.int64)
    return Outcome(bool(stopped), counts, np.array(answers), trace, time.thread_time() - start)


def _answer(evidence: Evidence) -> Flags:
    weakest_value(evidence)
    return evidence.claims.on_front.copy()


def _retrace(pulls: Ints, taken: Ints, rewards: Floats) -> Trace:
    """Which rewards these pulls used, given how many of each block had been taken before."""
    places = np.zeros_like(pulls)
    for arm in np.unique(pulls):
        mine = pulls == arm
        places[mine] = taken[arm] + np.arange(mine.sum())
    return Trace(pulls.copy(), rewards[pulls, places])
