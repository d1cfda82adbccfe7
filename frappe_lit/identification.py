"""Run a whole experiment on a Python function."""

import math
import numbers
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from ._io.checks import as_count, as_floats
from ._io.result_log import ResultLog, as_cell
from .cones import Cone, as_cone
from .learner import Learner
from .status import Status

PATIENCE = 50  # evaluations for each arm, after which a warning says what stands in the way


def identify(
    evaluate: Callable[[Any], Any],
    arms: int | Sequence[Any] | Mapping[Any, Any],
    family: Any,
    cone: Cone | None = None,
    delta: float = 0.01,
    budget: int | None = None,
    log: str | os.PathLike[str] | None = None,
    *,
    objectives: Sequence[str] | None = None,
    epsilon: Any = 0.0,
    progress: bool = True,
    goal: str = "pareto",
    require: str | Sequence[str] = (),
    control: Any = None,
) -> Status:
    """Call `evaluate` until the Pareto set is certified or the budget is spent. (Chapter 11)

    `arms` is a count, a list of names (strings, numbers or tuples of them), or a mapping from
    names to configurations. `evaluate` gets one name, or its configuration, and returns a fresh
    noisy result: a vector, or a mapping from the objectives' names. The status has your names.

    Each result is added at once to the CSV file `log`. Call again to resume from it, after an
    error, a kill or a spent budget; only the evaluation under way is lost. `budget` counts the
    logged results too. Check `done`, and give a budget or an `epsilon` if arms may tie. One log
    serves one process at a time. The other arguments are as for `Learner`.

    >>> from frappe_lit import Gaussian
    >>> sizes = {"small": 1, "large": 2}
    >>> identify(lambda n: {"speed": -n, "skill": n}, sizes, Gaussian(0.01), progress=False).optimal
    ['small', 'large']
    """
    if not callable(evaluate):
        raise ValueError(f"evaluate must be a function of one arm, not {evaluate!r}")
    names, inputs = _read_arms(arms)
    limit = math.inf if budget is None else as_count(budget, "budget", 0)
    file = None if log is None else ResultLog(log)

    def start(known: Any) -> Learner:
        ordered = as_cone(cone, tuple(known)) if isinstance(known, list | tuple) else cone
        # Limits name objectives, so they may have to wait for the first result to name those.
        aim = {"goal": goal, "require": require, "control": control}
        aim = {} if known is None and require else aim
        return Learner(names, family, ordered, delta, objectives=known, epsilon=epsilon, **aim)

    if objectives is None:
        objectives = getattr(cone, "names", None) or _from_header(file.columns if file else [])
    learner = start(objectives)
    if file:
        cells, rewards = file.read(list(inputs), learner.objectives)
        told = [names[list(inputs).index(cell)] for cell in cells]
        if control is None:
            learner.tell(told, rewards)
        else:  # look as often as before, to find each arm that broke a limit at some look
            for arm, row in zip(told, rewards, strict=True):
                learner.tell(arm, row)
                learner.status()
    status = learner.status()
    first = status.samples
    with tqdm(total=budget, initial=first, unit=" evaluations", disable=not progress) as bar:
        while not status.done and status.samples < limit:
            arm = learner.ask()
            result = evaluate(inputs[as_cell(arm)])
            if objectives is None and status.samples == 0 and _is_labelled(result):
                learner = start(list(result.keys()))
            elif objectives is None and status.samples == 0 and require:
                learner = start(np.size(result))
            reward = _as_reward(result, learner.objectives, str(arm))
            learner.tell(arm, reward)
            if file:
                file.add(as_cell(arm), reward, learner.objectives)
            status = learner.status()
            if bar.update():
                bar.set_postfix_str(f"{len(status.undecided)} undecided", refresh=False)
            if status.samples == first + PATIENCE * len(names) and not status.done:
                for note in status.notes:
                    warnings.warn(note, stacklevel=2)
        bar.set_postfix_str("done" if status.done else "budget spent", refresh=False)
    return status


def _read_arms(arms: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The arms' names, and for each name as the log spells it, what `evaluate` gets."""
    if isinstance(arms, numbers.Real):
        arms = range(as_count(arms, "arms"))
    if isinstance(arms, str | set | frozenset) or not isinstance(arms, Iterable):
        raise ValueError(f"arms must be a count, a list of names or a mapping, not {arms!r}")
    names = tuple(name.item() if isinstance(name, np.generic) else name for name in arms)
    for name in names:
        parts = name if isinstance(name, tuple) else [name]
        if not all(isinstance(part, str | numbers.Real) for part in parts):
            raise ValueError(f"{name!r} cannot name an arm: give a mapping from names to such arms")
    given = arms.values() if isinstance(arms, Mapping) else names
    inputs = dict(zip(map(as_cell, names), given, strict=True))
    if min(len(inputs), len(set(names))) < len(names):
        raise ValueError(f"the arms' names must differ, as text too, but they are {list(names)}")
    return names, inputs


def _from_header(columns: list[str]) -> Any:
    """The objectives that a log's header names, or counts. None if it has no header."""
    if columns == list(map(str, range(len(columns)))):
        return len(columns) or None
    return [name[1:] if as_cell(name[1:]) == name else name for name in columns]


def _is_labelled(result: Any) -> bool:
    return isinstance(result, Mapping) or (
        hasattr(result, "keys") and any(isinstance(key, str) for key in list(result.keys()))
    )


def _as_reward(result: Any, objectives: tuple[Any, ...], arm: str) -> list[float]:
    what = f"the result for arm {arm!r}"
    if _is_labelled(result):
        if missing := [name for name in objectives if name not in result]:
            raise ValueError(f"{what} lacks the objectives {missing}: it is {result!r}")
        result = [result[name] for name in objectives]
    return as_floats(result, f"{what}, {result!r},", [0, 1]).ravel().tolist()
