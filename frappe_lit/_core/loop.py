"""A round, and the loops over rounds that `simulate` and `Learner` run."""

from .claims import note_change
from .jit import compiled, compiled_if_busy, inlined
from .protocols import Evidence, Sampler, StoppingRule
from .survey import survey_work
from .tally import record
from .types import Floats, Ints


@inlined
def _observe(evidence: Evidence, arm: int, rewards: Floats, index: int) -> None:
    record(evidence.model.tally, arm, rewards, index)
    note_change(evidence.claims, arm)


@compiled
def advance(
    evidence: Evidence,
    sampler: Sampler,
    rule: StoppingRule,
    rewards: Floats,
    used: Ints,
    drawn: Ints,
    t: int,
    until: int,
    warm_up: int,
) -> tuple[int, bool]:
    """Play rounds from t on: choose, observe, test. Returns the time, and "stopped".

    Each arm's next rewards wait in a block of `rewards`, and `used` counts those taken. The loop
    returns at time `until`, or when a block runs out. It lists the rewards taken in `drawn`.
    """
    arms, start = len(used), t
    block = len(rewards) // arms
    while t < until:
        arm = t % arms if t < warm_up * arms else sampler.choose(evidence, t)
        index = drawn[t - start] = arm * block + used[arm]
        _observe(evidence, arm, rewards, index)
        used[arm] += 1
        t += 1
        if t >= arms and rule.holds(evidence, t):
            return t, True
        if used[arm] == block:
            break
    return t, False


@compiled_if_busy(lambda evidence, _, rewards: rewards.size * (1 + len(evidence.claims.margin) / 4))
def absorb(evidence: Evidence, arms: Ints, rewards: Floats) -> None:
    """Take in a table of observations, one row each."""
    for index in range(len(arms)):
        _observe(evidence, arms[index], rewards, index)


@compiled_if_busy(survey_work)
def plan(evidence: Evidence, sampler: Sampler, pending: Ints, pulls: Ints, t: int) -> None:
    """Fill `pulls`, and add them to `pending` and to the counts, as if they had moved no mean."""
    for index in range(len(pulls)):
        arm = pulls[index] = sampler.choose(evidence, t + index)
        pending[arm] += 1
        evidence.model.tally.counts[arm] += 1
        note_change(evidence.claims, arm)


@compiled_if_busy(survey_work)
def may_stop(evidence: Evidence, rule: StoppingRule, t: int) -> bool:
    """The stopping rule, for Python to call."""
    return rule.holds(evidence, t)
