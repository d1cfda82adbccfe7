"""Find the weakest claim, weighing again only what the last pulls touched."""

import math

from .claims import (
    ROUGH,
    SETTLED,
    claim_about,
    clear_keeps,
    count_about,
    note_change,
    store_drop,
    store_keep,
)
from .jit import compiled_if_busy, helper, inlined
from .pareto import admit, dominates
from .protocols import Evidence
from .types import NOBODY, Lead


def survey_work(evidence: Evidence, *_: object) -> float:
    """A bound on the inner steps of a survey. Where claims need a search, there is none."""
    (arms, L), rows = evidence.model.tally.means.shape, len(evidence.claims.margin)
    return arms * (arms + L) * rows if evidence.claims.weighed == SETTLED else math.inf


@inlined
def survey(evidence: Evidence) -> float:
    """The value of the weakest claim, which is left in `claims.weakest`. All arms need a count."""
    if evidence.claims.state[0]["changes"] > 0:
        _update(evidence)
    return evidence.claims.weakest[0]["value"]


@compiled_if_busy(survey_work)
def weakest_value(evidence: Evidence) -> float:
    """`survey`, for Python to call."""
    return survey(evidence)


@helper
def weigh_drop(evidence: Evidence, k: int) -> None:
    """Find a dropped arm's best witness."""
    claims, scores = evidence.claims, evidence.model.tally.scores
    witness, best = NOBODY, Lead(0.0, 0, 0.5)
    for position in range(claims.state[0]["kept"]):
        i = claims.front[position]
        if dominates(scores, i, k, claims.drop_margin):
            lead = evidence.dominance(i, k)
            if witness == NOBODY or lead.value > best.value:
                witness, best = i, lead
    store_drop(claims, k, witness, best)
    claims.state[0]["broken"] |= witness == NOBODY


@helper
def _update(evidence: Evidence) -> None:
    claims, state = evidence.claims, evidence.claims.state[0]
    for n in range(state["changes"]):
        evidence.refresh(claims.changed[n])
    for _ in range(3):  # a new front agrees with the estimates, unless it changes the margins
        if state["broken"]:
            _move_front(evidence)
        for n in range(state["changes"]):
            arm = claims.changed[n]
            claims.stale[arm] = False
            if claims.on_front[arm]:
                _weigh_keeps(evidence, arm)
                _bound_drops(evidence, arm)
            else:
                weigh_drop(evidence, arm)
        state["changes"] = 0
    _find_weakest(evidence)


@inlined
def _move_front(evidence: Evidence) -> None:
    """Find the front again. Keep claims between arms that stay on it need no new weighing."""
    claims, state = evidence.claims, evidence.claims.state[0]
    front, on_front, doubted, size = claims.front, claims.on_front, claims.doubted, 0
    for arm in range(len(front)):
        doubted[arm] |= not on_front[arm]
        if not doubted[arm]:
            front[size], size = arm, size + 1
    for arm in range(len(front)):
        if doubted[arm]:
            size = admit(evidence.model.tally.scores, claims.margin, front, size, arm)
        on_front[arm] = False
    for position in range(size):
        on_front[front[position]] = True
    state["kept"], state["broken"] = 0, False
    for arm in range(len(front)):
        if doubted[arm] or not on_front[arm]:
            note_change(claims, arm)
        if on_front[arm]:  # in ascending order
            front[state["kept"]] = arm
            state["kept"] += 1
        doubted[arm] = False
    evidence.adopt_front()


@inlined
def _weigh_keeps(evidence: Evidence, arm: int) -> None:
    """Weigh the keep claims by and against an arm. A rival that is still stale will do its own."""
    claims, state, scores = evidence.claims, evidence.claims.state[0], evidence.model.tally.scores
    clear_keeps(claims, arm)
    for position in range(state["kept"]):
        rival = claims.front[position]
        if rival != arm and not claims.stale[rival]:
            for i, j in ((arm, rival), (rival, arm)):
                store_keep(claims, i, j, evidence.escape(i, j))
                if dominates(scores, j, i, claims.keep_margin):
                    state["broken"] = claims.doubted[i] = True


@inlined
def _bound_drops(evidence: Evidence, moved: int) -> None:
    """After an arm of the front moves, each drop claim is worth at least what its witness gives.

    Most claims are far from the weakest, so that bound is all that anyone will ask of them.
    """
    claims, scores = evidence.claims, evidence.model.tally.scores
    for k in range(len(claims.front)):
        if claims.on_front[k] or claims.stale[k]:
            continue
        claim = claims.drops[k]
        if claim["rival"] != moved:
            claims.floor[k] = claim["value"] = claim["bound"]
        elif dominates(scores, moved, k, claims.drop_margin):
            store_drop(claims, k, moved, evidence.quick_dominance(moved, k))
        else:
            weigh_drop(evidence, k)
        claim["stage"] = ROUGH


@inlined
def _find_weakest(evidence: Evidence) -> None:
    """Tighten the lowest bound, until the lowest is no mere bound."""
    claims, floor = evidence.claims, evidence.claims.floor
    while True:
        arm, lowest = 0, floor[0]
        for a in range(1, len(floor)):
            if floor[a] < lowest:
                arm, lowest = a, floor[a]
        claim = claim_about(claims, arm, 0)
        for n in range(1, count_about(claims, arm)):
            if claim_about(claims, arm, n)["value"] < claim["value"]:
                claim = claim_about(claims, arm, n)
        if claim["value"] > lowest:
            floor[arm] = claim["value"]
        elif claim["stage"] != SETTLED:
            evidence.settle(claim)
        else:
            claims.weakest[0] = claim
            return
