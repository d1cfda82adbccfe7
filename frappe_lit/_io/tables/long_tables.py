"""A long table names the metric in one column and gives its value in another. Widen it."""

import numpy as np
import pandas as pd

from .columns import Column, listed
from .headers import COUNTER, ID, ITEM, METRIC, METRICS, PERHAPS_METRICS, PERHAPS_VALUES, VALUES


def signs_of_length(names: Column, values: Column, arms: Column) -> int:
    """Up to two points for each header, and two if most cells of ``names`` are known metrics."""
    distinct = set(names.sample)
    if names.is_numeric or not 2 <= len(distinct) <= 20 or not names.varies_within(arms):
        return 0
    known = [bool(METRIC.search(name)) and name[0].isalpha() for name in distinct]
    points = 2 * (2 * sum(known) > len(distinct))
    points += 2 if METRICS.fullmatch(names.name) else bool(PERHAPS_METRICS.search(names.name))
    points += 2 if VALUES.fullmatch(values.name) else bool(PERHAPS_VALUES.search(values.name))
    return points


def is_measured(column: Column) -> bool:
    """Is it numeric, and not a counter?"""
    counts = any(pattern.fullmatch(column.name) for pattern in (ID, ITEM, COUNTER))
    return column.is_numeric and not (counts or column.is_index)


def widen(keys: list[Column], others: list[Column]) -> tuple[list[Column], list[Column], list[str]]:
    """The columns, with one for each metric if the table is plainly long; and a note if so.

    ``keys`` holds the arms, and perhaps the items. The n-th values of a key form an observation.
    """
    measured = [column for column in others if is_measured(column)]
    signs = {(n, v): signs_of_length(n, v, keys[0]) for n in others for v in measured}
    if max(signs.values(), default=0) < (3 if len(measured) == 1 else 4):
        return keys, others, []
    names, values = max(signs, key=signs.__getitem__)
    metric, metrics = names.labels
    if "" in metrics:
        raise names.error(int(np.argmax(metric == metrics.index(""))), "the metric is not named")
    if len(metrics) > 20:
        raise ValueError(f"column {names.name!r} names {len(metrics):,} metrics: keep at most 20")
    groups = [column.labels[0] for column in keys]
    turn = pd.Series(metric).groupby([*groups, metric]).cumcount()
    place = turn.groupby([*groups, turn], sort=False).ngroup().to_numpy()
    first = np.unique(place, return_index=True)[1]
    wide = []
    for m, name in enumerate(metrics):
        cells, rows, mine = np.full(len(first), "", object), values.rows[first], metric == m
        cells[place[mine]], rows[place[mine]] = values.cells[mine], values.rows[mine]
        wide.append(Column(name, cells, rows))
    rest = []
    for c in keys + [column for column in others if column not in (names, values)]:
        # What counts the rows, or differs between the metrics of an observation, is no objective.
        differs = (c.labels[0] != c.labels[0][first][place]).any()
        is_index = c.is_index or differs or (c.is_numeric and c not in measured)
        rest.append(Column(c.name, c.cells[first], c.rows[first], is_index))
    note = (
        f"the table is long: column {names.name!r} names the metrics ({listed(metrics, 5)}), and "
        f"each takes its values from column {values.name!r}."
    )
    return rest[: len(keys)], wide + rest[len(keys) :], [note]
