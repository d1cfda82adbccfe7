"""Turn a file or a data frame, one row an observation, into checked arms and values."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..checks import MAX_ARMS
from .cells import DATE, key
from .columns import Column, frame_columns, grid_columns, listed, match_column, match_columns
from .files import encoding_warning, read_grid
from .long_tables import widen
from .row_notes import row_notes
from .scores import column_notes, is_score
from .values import as_numbers, decimal_mark

MAX_OBJECTIVES = 20


@dataclass(frozen=True, eq=False)
class Observations:
    """Observation i is the finite vector ``values[i]``, from the arm ``arm_names[arms[i]]``."""

    arm_column: str
    arm_names: tuple[str, ...]  # in order of first appearance
    objectives: tuple[str, ...]
    arms: np.ndarray
    values: np.ndarray
    rows: np.ndarray  # the row in the file, from 1, or the position in the frame, from 0
    ignored: tuple[str, ...]  # the columns not used
    notes: tuple[str, ...] = ()  # what to know about the table before trusting a verdict
    units: tuple[str, ...] = ()  # of each objective, as its cells give it
    encoding: str | None = None  # of a text file
    item_column: str | None = None
    item_names: tuple[str, ...] = ()
    items: np.ndarray | None = None  # observation i is of the item ``item_names[items[i]]``


def read_rows(source: Any, **columns: Any) -> Observations:
    """`read_observations` for a Python user who takes each row as independent: notes are warned."""
    if "item" in columns:
        raise ValueError("item is for arms that share items: use Race.from_observations")
    table = read_observations(source, **columns)
    guess = [] if columns.get("encoding") else encoding_warning(table.encoding)
    for note in [*table.notes, *guess]:
        warnings.warn(note, stacklevel=3)
    return table


def read_observations(
    source: str | os.PathLike[str] | pd.DataFrame,
    arm: str | None = None,
    objectives: Sequence[str] | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    *,
    item: str | None = None,
    encoding: str | None = None,
    skip_incomplete: bool = False,
) -> Observations:
    """Read a data frame, delimited text, JSON, JSON Lines or an xlsx workbook.

    ``arm`` names the column of arms: by default the one called "arm", or the only text column.
    ``objectives`` names the columns to compare: by default those that hold numbers, durations or
    verdicts such as PASS and FAIL. "85%" is 0.85. ``item`` names a column of test items.
    ``decimal`` ("." or ","), ``sheet`` and ``encoding`` are needed only where the file leaves
    them open. A cell that cannot be read raises a ValueError with its row and column, though
    ``skip_incomplete`` leaves out the rows that lack a value.

    The limits are 2,000 arms and 20 objectives, and for a file 200 MB and 25 million cells
    (a workbook: 50 MB unzipped).
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    if isinstance(source, pd.DataFrame):
        columns, delimiter, notes = frame_columns(source), None, []
    elif isinstance(source, str | os.PathLike):
        grid = read_grid(source, sheet, encoding)
        columns, delimiter, notes = grid_columns(grid, arm), grid.delimiter, list(grid.notes)
        encoding = grid.encoding
    else:
        raise ValueError(f"source must be a path or a data frame, not {type(source).__name__}")
    if not columns:
        raise ValueError("the table has no observations")

    names = [column.name for column in columns]
    keys = [] if item is None else [columns[match_column(item, names, "item")]]
    keys.insert(0, _arm_column([column for column in columns if column not in keys], arm))
    keys, others, widened = widen(keys, [column for column in columns if column not in keys])
    arms, arm_names = _arms(keys[0])
    chosen = _objective_columns(others, keys[0], objectives)
    unused = [column for column in others if column not in chosen]
    mark = decimal or decimal_mark(chosen, point_is_usual=delimiter in (",", None))
    numbers, units = zip(*(as_numbers(c, mark, skip_incomplete) for c in chosen), strict=True)
    values = np.column_stack(numbers)
    keep = ~np.isnan(values).any(axis=1)
    if len(values):
        notes += widened + column_notes(keys[0], chosen, unused, values, objectives is not None)
        notes += row_notes(keys[0], chosen, unused, values, item is not None)
    if len(values) and not keep.any():
        raise ValueError(f"every row lacks a value in one of {listed([c.name for c in chosen])}")
    items, item_names = _names(keys[1], "item") if item is not None else (None, ())
    return Observations(
        arm_column=keys[0].name,
        arm_names=arm_names,
        objectives=tuple(column.name for column in chosen),
        arms=arms[keep],
        values=values[keep],
        rows=keys[0].rows[keep],
        ignored=tuple(column.name for column in unused),
        notes=tuple(notes),
        units=units,
        encoding=encoding,
        item_column=None if item is None else keys[1].name,
        item_names=item_names,
        items=None if items is None else items[keep],
    )


def _arm_column(columns: list[Column], arm: str | None) -> Column:
    names = [column.name for column in columns]
    if arm is not None or "arm" in map(key, names):
        return columns[match_column("arm" if arm is None else arm, names, "arm")]
    text = [c for c in columns if not c.is_numeric and not all(map(DATE.match, c.sample))]
    text = [c for c in text if not is_score(c)] or text
    for name in r"[A-Z]{3}\W*\d.*|\d.*[a-z]{3}", r"0\d+":  # "USD 5" or "5 minutes", then 007
        text = text or [c for c in columns if any(re.fullmatch(name, t) for t in c.sample)]
    if len(text) != 1:
        raise ValueError(f"which column names the arms? Set arm to one of {listed(names)}")
    return text[0]


def _objective_columns(
    columns: list[Column], labels: Column, objectives: Sequence[str] | None
) -> list[Column]:
    others = [column for column in columns if not column.is_index]
    if objectives is None:
        chosen = [column for column in others if is_score(column) or not len(column.cells)]
    else:
        wanted = [objectives] if isinstance(objectives, str) else objectives
        chosen = [others[j] for j in match_columns(wanted, [c.name for c in others], "objectives")]
        if twice := [name for name, n in Counter(c.name for c in chosen).items() if n > 1]:
            raise ValueError(f"objectives: {twice[0]!r} is named twice")
    if not chosen:
        starts = [f"; {c.name!r} holds {c.sample[0]!r:.30}" for c in others[:5] if c.sample]
        raise ValueError(
            f"there is no numeric objective beside the arms in {labels.name!r}{''.join(starts)}"
        )
    if len(chosen) > MAX_OBJECTIVES:
        raise ValueError(f"{len(chosen)} objectives is over the limit of {MAX_OBJECTIVES}")
    return chosen


def _names(column: Column, what: str) -> tuple[np.ndarray, tuple[str, ...]]:
    codes, names = column.labels
    if (blank := (np.array(names, object) == "")[codes] | pd.isna(column.cells)).any():
        raise column.error(int(blank.argmax()), f"the {what}'s name is missing")
    return codes, names


def _arms(column: Column) -> tuple[np.ndarray, tuple[str, ...]]:
    arms, names = _names(column, "arm")
    if len(names) > MAX_ARMS:
        raise ValueError(
            f"column {column.name!r} names {len(names):,} arms, over the limit of {MAX_ARMS:,}"
        )
    last = names[arms[-1]] if names else ""
    is_summary = re.fullmatch(r"((grand )?totals?|sum|mean|average):?", last, re.I)
    if is_summary and np.count_nonzero(arms == arms[-1]) == 1:
        raise column.error(-1, f"{last!r} looks like a summary: delete the row, or rename the arm")
    return arms, names
