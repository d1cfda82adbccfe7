"""`frappe-lit status --item`: compare the arms of a table on the items that they share."""

from typing import Any

import numpy as np

from .._io.tables import Observations
from .._verdicts.findings import some
from ..cones import Cone
from ..race import Race
from ..status import Status


def assess(
    table: Observations,
    families: list[Any],
    cone: Cone,
    delta: float,
    epsilon: list[float],
    wanted: int | None,
    benchmark: bool,
) -> tuple[Status, list[tuple[str, str]], list[str]]:
    """The status, the pairs (arm, item) to run next, and what to know before trusting them.

    The file's items are the whole list. On a benchmark they are bet on in the race's own order,
    as far as an arm has no gap. For a population each pair bets on all that it shares.
    """
    arms, question = sorted(table.arm_names), "benchmark" if benchmark else "population"
    settings = families, cone, delta, table.objectives, epsilon
    race = Race(arms, table.item_names, *settings, question=question)
    notes = race._load(table, ordered=benchmark)
    status = race.status()
    notes += _gaps(table, benchmark)
    if status.table()["count"].min() == len(race.items) and not benchmark and not status.done:
        notes.append("for the exact Pareto set on just these items, add --benchmark.")
    return status, race.ask(len(arms) if wanted is None else wanted), notes


def _gaps(table: Observations, benchmark: bool) -> list[str]:
    """Which arms lack which items, and what that means for the verdicts."""
    lacks = np.ones((len(table.arm_names), len(table.item_names)), bool)
    lacks[table.arms, table.items] = False
    if not lacks.any():
        return []
    items, counts = np.array(table.item_names, object), lacks.sum(axis=1)
    worst = sorted(np.flatnonzero(counts), key=lambda a: (-counts[a], table.arm_names[a]))
    parts = [
        f"{table.arm_names[a]!r} lacks {counts[a]:,} ({some(sorted(items[lacks[a]]), 2)})"
        for a in worst[:5]
    ]
    parts += [f"{len(worst) - 5:,} more lack fewer or as many"] * (len(worst) > 5)
    meaning = (
        "The verdicts allow for whatever the missing scores may be."
        if benchmark
        else "Two arms are compared on the items that both have. That is sound only if no item "
        "is missing because of how an arm fared on it, as after a crash or a time-out."
    )
    return [
        f"some arm has no score on {lacks.any(axis=0).sum():,} of the {len(items):,} items: "
        f"{'; '.join(parts)}. {meaning}"
    ]
