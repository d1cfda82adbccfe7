"""Verdicts under limits, or for a shortlist, from bounds that any test may have certified."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..steps.preferences import Floats
from ..steps.your_experiment import Decision, Flags, best_first, decide, least_leads, room
from .design import Design
from .findings import Verdicts, some


class Ruling(NamedTuple):
    """What the bounds settle, with the arms by number."""

    done: bool
    verdicts: Verdicts
    covered: dict[int, int]  # each with its stand-in
    running: list[int]
    notes: list[str]


def bounds(design: Design, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The `lead` and `rooms` of `rule`, from an interval for each mean."""
    rooms = [room(low, high, limit) for limit in design.limits]
    return least_leads(low, high, design.cone.W), np.reshape(rooms, (-1, 2, len(low)))


def rule(
    design: Design, means: Floats, lead: Floats, rooms: Floats, broken: dict[int, str]
) -> Ruling:
    """`lead` is (K, K, m), and `rooms` (limits, 2, K) the least and the most room under each.

    `broken` has the arms found to break a limit at earlier looks, and gains the new ones.
    Otherwise one more pull of the control could take such a verdict back.
    """
    for a, c in np.argwhere(rooms[:, 1].T < 0).tolist():
        broken.setdefault(a, design.require[c])
    breaks, slack = np.isin(range(len(lead)), list(broken)), np.abs(design.cone.W) @ design.epsilon
    tolerances = design.epsilon[[limit.objective for limit in design.limits]]
    met = rooms[:, 0] + tolerances[:, None] >= 0  # [limit, arm]
    ranking = best_first(np.nan_to_num(means) @ design.cone.W.T, slack)
    order = ranking if design.goal == "shortlist" else None
    found = decide(lead, slack, met.all(axis=0), breaks, order)
    if len(broken) + (found.witness >= 0).sum() == len(lead) > len(broken):
        # Each arm seems dominated by another, which takes a race with gaps. So certify nothing.
        lead = np.full_like(lead, -np.inf)
        found = decide(lead, slack, met.all(axis=0), breaks, order)
    running, optimal = found.running.copy(), found.listed & ~found.undecided
    for limit, waiting in zip(design.limits, found.listed & ~met, strict=True):
        if limit.control is not None and waiting.any():
            running[limit.control] = True

    seeming_lead, seeming_rooms = bounds(design, means, means)
    hopeful = found.listed & ~np.isnan(means[:, 0]) & (met | (seeming_rooms[:, 0] >= 0)).all(axis=0)
    guess = decide(seeming_lead, slack, hopeful, ~hopeful, order).listed | optimal
    if order is None and slack.any():
        found = found._replace(
            stand_in=decide(lead, slack, met.all(axis=0), breaks, ranking).stand_in
        )
    verdicts = Verdicts(
        front=np.flatnonzero(guess).tolist(),
        optimal=np.flatnonzero(optimal).tolist(),
        dominated={k: i for k, i in enumerate(found.witness.tolist()) if i >= 0},
        infeasible=dict(sorted(broken.items())),
    )
    covered = {k: i for k, i in enumerate(found.stand_in.tolist()) if i >= 0}
    notes = list(_notes(design, found, met, rooms[:, 0] < 0))
    done = not found.undecided.any()
    return Ruling(done, verdicts, covered, np.flatnonzero(running).tolist(), notes)


def _notes(design: Design, found: Decision, met: Flags, doubtful: Flags) -> Iterator[str]:
    def names(chosen: Flags) -> str:
        return some([design.arms[a] for a in np.flatnonzero(chosen)])

    for c, (text, limit) in enumerate(zip(design.require, design.limits, strict=True)):
        tolerance = design.epsilon[limit.objective]
        if (near := found.listed & met[c] & doubtful[c]).any():
            yield f"{names(near)} may break the limit {text!r}, by up to epsilon ({tolerance:g})."
        if (unsure := found.listed & ~met[c]).any():
            advice = "" if tolerance else " If a mean may lie on the limit, set epsilon."
            yield f"the limit {text!r} is still open for {names(unsure)}.{advice}"
    if pairs := [(design.arms[i], design.arms[k]) for i, k in np.argwhere(found.unparted)]:
        yield f"still to be told apart: {some(pairs, 3)}."
