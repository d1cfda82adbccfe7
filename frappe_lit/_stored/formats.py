"""Bring what a learner, a race or a status stored in any format up to the present one."""

from typing import Any

import numpy as np

from .._verdicts.design import Design, new_design
from .._verdicts.findings import Findings, Verdicts

FORMAT = 3


def learner_state(state: dict[str, Any]) -> dict[str, Any]:
    """The design's fields, what is `pending` and `owed`, and the `memory` of the evidence."""
    if "format" not in state:  # format 1
        moved = {"objectives": state["_design"].objectives, "memory": state["_evidence"]}
        state = state | moved | {"_owed": state["_sampler"].arguments[0], "format": 2}
    if state["format"] == 2:
        objectives = None if state["_open"] else state["objectives"]
        settings = state["_family"], state["_cone"], state["_delta"], objectives, state["_epsilon"]
        design = new_design(state["arms"], *settings, stopping=state["_stopping"])
        rest = {"pending": state["_pending"], "owed": state["_owed"], "memory": state["memory"]}
        return {"design": design.stored(), "broken": {}, **rest}
    return _present(state, "learner")


def race_state(state: dict[str, Any]) -> dict[str, Any]:
    """The design's fields, the arms, items and values `told`, and the pairs told or asked for."""
    if "format" not in state:  # format 2, the first that had races
        board = state["_board"]
        arms, items = np.nonzero(board.seen)
        return {
            "design": board.design.stored() | {"open": state["_open"]},
            "ordered": board.ordered,
            "broken": {},
            "told": (arms, items, board.scores[arms, :, items]),
            "taken": np.nonzero(state["_asked"] | board.seen),
        }
    return _present(state, "race")


def status_state(state: dict[str, Any]) -> tuple[Design, Any]:
    """The design and the findings."""
    design = Design(**state["_design"].stored())
    if "_found" in state:
        return design, state["_found"]
    if "_memory" in state:  # a learner's, in format 2
        from .._core.drive.build import Memory
        from .._verdicts.learner_findings import LearnerFindings

        memory = Memory(*state["_memory"].arguments)
        return design, LearnerFindings(design, state["done"], state["_pending"], memory)
    number = design.arms.index  # a race's, in format 2
    verdicts = Verdicts(
        front=list(map(number, state["pareto_set"])),
        optimal=list(map(number, state["optimal"])),
        dominated={number(k): number(i) for k, i in state["dominated"].items()},
        running=list(map(number, state["undecided"])),
        notes=state["notes"],
    )
    numbers = state["_counts"], state["_pending"], state["_means"], (state["_low"], state["_high"])
    return design, Findings(*numbers, verdicts)


def _present(state: dict[str, Any], what: str) -> dict[str, Any]:
    if state["format"] > FORMAT:
        raise ValueError(f"this {what} has format {state['format']}: it needs a newer frappe-lit")
    return state
