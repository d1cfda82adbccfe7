"""A race: ask which arm to run on which item, and tell it the scores."""

import numbers
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._io.checks import as_choice, as_count, as_delta, as_epsilon, as_floats, as_names
from ._verdicts.board import Board, Ints, averaged
from ._verdicts.race_design import MAX_ARMS, MAX_ITEMS, RaceDesign
from ._verdicts.race_status import RaceStatus
from .cones import Cone, as_cone
from .families.unknown import as_family
from .steps.race import shuffled


class Race:
    """Find the Pareto set of arms that are all scored on one list of items. (Chapter 12)

    `arms`, `items` and `objectives` are each a count or a list of names. `family`, `cone`,
    `delta` and `epsilon` are as for a `Learner`, and so is the guarantee.

    `question` is "benchmark", for the best arms on exactly these items, or "population", for
    the best on the population that the items were drawn from. A race on a benchmark ends at the
    latest with its items. One on a population may run out of items before it is done.

    All arms take the items in one order, shuffled by `seed`. A longer list has another order, and
    makes a new race with its own delta. For a list that grows in the order of drawing, or items
    that arrive in time, such as days, ``question="population", seed=None`` keeps its order.

    An objective with no range (`UnknownVariance`, `Gaussian`, `Poisson`) settles nothing about a
    benchmark until two arms have finished it. For a population, two arms' differences in such
    objectives must be jointly Gaussian; a given covariance is not used, and `Poisson` is refused.

    The limits are 500 arms, a million items, and 30 million arms x items x objectives.

    >>> from frappe_lit import Bernoulli
    >>> race = Race(["old", "new"], 1000, Bernoulli())
    >>> while pairs := race.ask(10):
    ...     for arm, item in pairs:
    ...         race.tell(arm, item, arm == "new" or item % 2)
    >>> race.status().dominated, race.status().samples
    ({'old': 'new'}, 30)
    """

    def __init__(
        self,
        arms: int | Sequence[Any],
        items: int | Sequence[Any],
        family: Any,
        cone: Cone | None = None,
        delta: float = 0.01,
        objectives: int | Sequence[Any] | None = None,
        epsilon: Any = 0.0,
        seed: int | None = 0,
        *,
        question: str = "benchmark",
    ) -> None:
        self._question = as_choice(question, "question", ("benchmark", "population"))
        if seed is None and question == "benchmark":
            raise ValueError("a race on a benchmark must shuffle its items, so it needs a seed")
        self.arms, listed = _names(arms, "arms", MAX_ARMS), _names(items, "items", MAX_ITEMS)
        #: the items, in the order in which every arm takes them
        self.items = listed if seed is None else tuple(shuffled(listed, as_count(seed, "seed", 0)))
        self._arm_index, self._item_index = _index(self.arms), _index(self.items)
        self._family, self._cone, self._delta = as_family(family), cone, as_delta(delta)
        self._epsilon = as_floats(epsilon, "epsilon", [0, 1])
        tolerances = len(self._epsilon) if self._epsilon.ndim else None
        known = getattr(cone, "names", None) or getattr(cone, "objectives", None)
        known = (
            (known or self._family.objectives or tolerances) if objectives is None else objectives
        )
        self._open = known is None  # then the first reward says how many objectives there are
        self._board = self._new_board(1 if known is None else known)
        self._asked = np.zeros_like(self._board.seen)

    @classmethod
    def from_observations(
        cls,
        source: Any,
        items: int | Sequence[Any],
        family: Any,
        cone: Cone | None = None,
        delta: float = 0.01,
        *,
        item: str = "item",
        arms: int | Sequence[Any] | None = None,
        epsilon: Any = 0.0,
        seed: int | None = 0,
        question: str = "benchmark",
        **columns: Any,
    ) -> "Race":
        """A race that has been told a table, with the item of each row in the column `item`.

        Give the whole list of `items`, the `seed` and all else as at the start, and list `arms`
        if some have no row yet. `columns` is as for `Learner.from_observations`. Repeats of a
        pair are averaged, with a warning. The order of the rows does not matter.
        """
        from ._io.tables import read_observations

        table = read_observations(source, item=item, **columns)
        if arms is None and not table.arm_names:
            raise ValueError("the table has no observations: list the arms")
        arms = sorted(table.arm_names) if arms is None else arms
        settings = family, cone, delta, table.objectives, epsilon, seed
        race = cls(arms, items, *settings, question=question)
        for note in [*table.notes, *race._load(table)]:
            warnings.warn(note, stacklevel=2)
        return race

    def _load(self, table: Any, ordered: bool = True) -> list[str]:
        """Tell a table to a new race, and return a note if repeats were averaged."""
        if not table.arm_names:
            return []
        self._board.ordered = ordered
        arms = _find(table.arm_names, self._arm_index, "arm")[table.arms]
        items = _find(table.item_names, self._item_index, "item")[table.items]
        self._board.check(arms, items, as_floats(table.values, "the table", [2]), table.rows)
        rows, values = averaged(arms * len(self.items) + items, table.values)
        self._board.add(arms[rows], items[rows], values)
        note = (
            f"some arms were run more than once on an item. The repeats are averaged: "
            f"{len(arms):,} rows count as {len(rows):,} samples."
        )
        return [note] * (len(rows) < len(arms))

    def ask(self, n: int | None = None) -> Any:
        """The next pair (arm, item) to run, or a list of up to `n`. None is asked for twice.

        You get None, or an empty list, when the race is done, when all that it could use is
        pending, or when the items have run out.
        """
        count = 1 if n is None else as_count(n, "n", 0)
        running = np.array(self._board.verdicts().running, np.int64)
        places = np.flatnonzero(~(self._asked | self._board.seen)[running].T)[:count]
        items, lanes = np.divmod(places, max(len(running), 1))
        self._asked[running[lanes], items] = True
        pairs = [(self.arms[a], self.items[i]) for a, i in zip(running[lanes], items, strict=True)]
        return next(iter(pairs), None) if n is None else pairs

    def tell(self, arm: Any, item: Any, reward: Any) -> None:
        """Report one result, or lists of arms and items with a row of rewards for each.

        A reward is a vector, or a mapping from the objectives' names. Results may come in any
        order, asked for or not, but each pair only once. If any is refused, none is taken in.
        """
        many = np.iterable(arm) and not isinstance(arm, str)
        if many and (isinstance(item, str) or not np.iterable(item)):
            raise ValueError(f"a list of arms needs a list of items, not {item!r}")
        arms = _find(arm if many else [arm], self._arm_index, "arm")
        items = _find(item if many else [item], self._item_index, "item")
        if len(arms) == len(items) == 0 and np.size(reward) == 0:
            return
        values = as_floats(self._in_order(reward), "reward", [1, 2] if many else [0, 1])
        if many and not len(arms) == len(items) == len(values):
            raise ValueError(
                f"there are {len(arms)} arms, {len(items)} items and {len(values)} rewards"
            )
        values = values.reshape(len(arms), -1)
        board = self._new_board(values.shape[1]) if self._open else self._board
        if values.shape[1] != (L := len(board.design.objectives)):
            raise ValueError(f"reward has {values.shape[1]} entries, but there are {L} objectives")
        fresh = np.zeros(len(arms), bool)
        fresh[np.unique(arms * len(self.items) + items, return_index=True)[1]] = True
        for i in np.flatnonzero(~fresh | board.seen[arms, items])[:1]:
            raise ValueError(
                f"arm {self.arms[arms[i]]!r} is told twice on item {self.items[items[i]]!r}: "
                "average the repeats, and tell them once"
            )
        board.check(arms, items, values)
        board.add(arms, items, values)
        self._board, self._open = board, False

    def cancel(self) -> None:
        """Forget the pending results: they will not arrive, and may be asked for again."""
        self._asked[:] = False

    def status(self) -> RaceStatus:
        """What is settled, what is not, and whether to stop."""
        return RaceStatus(self._board, (self._asked & ~self._board.seen).sum(axis=1))

    def _new_board(self, objectives: Any) -> Board:
        names = _names(objectives, "objectives", 1000)
        cone, epsilon = as_cone(self._cone, names), as_epsilon(self._epsilon, len(names))
        settings = self._family, cone, self._delta, epsilon, self._question
        return Board(RaceDesign(self.arms, self.items, names, *settings))

    def _in_order(self, reward: Any) -> Any:
        """Labelled rewards, in the order of the objectives' names."""
        names = [] if self._open else list(self._board.design.objectives)
        labelled = hasattr(reward, "keys") and any(isinstance(name, str) for name in names)
        if not labelled and not isinstance(reward, dict):
            return reward
        if not names or any(name not in reward for name in names):
            raise ValueError(f"reward has {list(reward.keys())}, but the objectives are {names}")
        return np.transpose([reward[name] for name in names])


def _names(value: Any, what: str, limit: int) -> tuple[Any, ...]:
    names = range(as_count(value, what)) if np.isscalar(value) else as_names(value, what)
    if len(names) > limit:
        raise ValueError(f"there are {len(names):,} {what}, and a race's limit is {limit:,}")
    return tuple(names)


def _index(names: tuple[Any, ...]) -> dict[str, int]:
    """Each name's place. Names count as text, so that those from a file match."""
    index: dict[str, int] = {}
    for place, name in enumerate(names):
        if index.setdefault(str(name), place) != place:
            raise ValueError(f"{names[index[str(name)]]!r} and {name!r} are the same name as text")
    return index


def _find(names: Any, index: dict[str, int], what: str) -> Ints:
    places = []
    for name in names:
        if not isinstance(name, str | numbers.Integral) or str(name) not in index:
            raise ValueError(f"unknown {what} {name!r}: it is not among the race's {what}s")
        places.append(index[str(name)])
    return np.array(places, np.int64)
