"""The table of the claims that the current answer makes. (Definition 4.1)

Each arm outside the front has a *drop* claim: some witness dominates it. Each arm of the front has
a *keep* claim against each other one: that rival does not dominate it.
"""

import math

import numpy as np

from .jit import Bundle, inlined
from .types import Flags, Floats, Ints, Lead, Record, Records

# A claim's value is a lower bound until it is SETTLED.
ROUGH = 0  # from its old witness, though the front's arms have moved since that was chosen
BOUND = 1  # from the best pair of arms
SETTLED = 2

CLAIM = np.dtype(
    [
        ("value", "f8"),
        ("bound", "f8"),  # a drop claim's value from its witness alone
        ("share", "f8"),  # the part of the value that is due to `arm`
        ("arm", "i8"),  # the arm that is dropped or kept
        ("rival", "i8"),  # its witness, or the arm that it is kept against
        ("row", "i8"),  # on which those two are compared
        ("stage", "i8"),
    ]
)
STATE = np.dtype(
    [
        ("kept", "i8"),  # the size of the front
        ("changes", "i8"),  # the length of `changed`
        ("broken", "?"),  # the estimates contradict a claim, so the front must be found again
        ("nats", "f8"),  # about how much evidence a value of 1 stands for
    ],
    align=True,
)


class Claims(Bundle):
    """Room for a front of any size. Memory that is never touched costs nothing."""

    state: Records  # one STATE
    front: Ints  # ascending
    on_front: Flags
    doubted: Flags  # (K,) true if an arm's place on the front has to be decided again
    drops: Records  # (K,) of CLAIM
    keeps: Records  # (K, K) of CLAIM
    floor: Floats  # (K,) no claim about an arm is worth less
    weakest: Records  # a copy of the weakest CLAIM, as of the last survey
    changed: Ints  # the arms that have changed since then
    stale: Flags  # (K,) true for those arms
    margin: Floats  # (m,) half the tolerance: an arm that is beaten by this much is dropped
    drop_margin: Floats  # a drop claim stands while a witness is ahead by this much
    keep_margin: Floats  # a keep claim stands until its rival is ahead by this much
    weighed: int  # the stage of a claim that has just been weighed


def empty_claims(arms: int, margin: Floats, weighed: int) -> Claims:
    """Claims of which none has been weighed."""
    state = np.array([(0, arms, True, 1.0)], STATE)
    return Claims(
        state=state,
        front=np.zeros(arms, np.int64),
        on_front=np.zeros(arms, bool),
        doubted=np.ones(arms, bool),
        drops=np.zeros(arms, CLAIM),
        keeps=np.empty((arms, arms), CLAIM),
        floor=np.zeros(arms),
        weakest=np.zeros(1, CLAIM),
        changed=np.arange(arms, dtype=np.int64),
        stale=np.ones(arms, bool),
        margin=margin,
        drop_margin=margin.copy(),
        keep_margin=margin.copy(),
        weighed=weighed,
    )


@inlined
def note_change(claims: Claims, arm: int) -> None:
    """Tell the next survey that an arm's mean or count has changed."""
    if not claims.stale[arm]:
        state = claims.state[0]
        claims.stale[arm], claims.changed[state["changes"]] = True, arm
        state["changes"] += 1


@inlined
def store_drop(claims: Claims, k: int, witness: int, lead: Lead) -> None:
    claim = claims.drops[k]
    claim["value"], claim["share"], claim["row"] = lead.value, 1 - lead.share, lead.row
    claim["arm"], claim["rival"], claim["stage"] = k, witness, claims.weighed
    claims.floor[k] = claim["bound"] = lead.value


@inlined
def store_keep(claims: Claims, i: int, j: int, lead: Lead) -> None:
    claim = claims.keeps[i, j]
    claim["value"], claim["share"], claim["row"] = lead.value, lead.share, lead.row
    claim["arm"], claim["rival"], claim["stage"] = i, j, claims.weighed
    claims.floor[i] = min(claims.floor[i], lead.value)


@inlined
def clear_keeps(claims: Claims, i: int) -> None:
    """Prepare to weigh all of an arm's keep claims. The one against itself asks for nothing."""
    claims.floor[i] = math.inf
    store_keep(claims, i, i, Lead(math.inf, 0, 0.5))
    claims.keeps[i, i]["stage"] = SETTLED


@inlined
def count_about(claims: Claims, arm: int) -> int:
    """How many claims there are about an arm."""
    return claims.state[0]["kept"] if claims.on_front[arm] else 1


@inlined
def claim_about(claims: Claims, arm: int, n: int) -> Record:
    """The n-th of them."""
    return claims.keeps[arm, claims.front[n]] if claims.on_front[arm] else claims.drops[arm]
