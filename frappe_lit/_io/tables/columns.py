"""From a grid or a data frame to named columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd

from .cells import MISSING, clean, is_number_like, key
from .files import Grid


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: np.ndarray  # numbers, or objects: numbers and text, with "" for an empty cell
    rows: np.ndarray
    is_index: bool = False

    def error(self, i: int, cause: str) -> ValueError:
        return ValueError(f"row {self.rows[i]}, column {self.name!r}: {cause}")

    @cached_property
    def sample(self) -> list[str]:
        """Up to 2,000 cells from all along the column, leaving out those that mean "missing"."""
        cells = self.cells[(self.cells != "") & pd.notna(self.cells)]
        texts = map(clean, cells[:: len(cells) // 2000 + 1])
        return [text for text in texts if not MISSING.fullmatch(text)]

    @cached_property
    def is_numeric(self) -> bool:
        """Do half of the cells, or half of the distinct ones, look like numbers?"""
        counts = Counter(self.sample)
        hits = [count for text, count in counts.items() if is_number_like(text)]
        return bool(hits) and (2 * sum(hits) >= counts.total() or 2 * len(hits) >= len(counts))

    @cached_property
    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's place among the distinct cells, and those cells as they first appear."""
        return pd.factorize(self.cells, use_na_sentinel=False)

    @cached_property
    def labels(self) -> tuple[np.ndarray, tuple[str, ...]]:
        """The same for their cleaned texts."""
        codes, spellings = self.distinct
        merged, names = pd.factorize(np.array(list(map(clean, spellings)), dtype=object))
        return merged[codes].astype(np.int64), tuple(names)

    def varies_within(self, arms: "Column") -> bool:
        """If not, it only describes the arms."""
        pairs = arms.labels[0] * len(self.labels[1]) + self.labels[0]
        return len(pd.unique(pairs)) > len(arms.labels[1])


def listed(names: Sequence[str], most: int = 30) -> str:
    return ", ".join(f"{name!r:.60}" for name in names[:most]) + ", ..." * (len(names) > most)


def match_column(name: str, columns: Sequence[str], what: str) -> int:
    """The position of ``name``, ignoring case and stray spaces. Errors start with ``what``."""
    found = [j for j, column in enumerate(columns) if key(column) == key(name)]
    if len(found) > 1:
        found = [j for j in found if columns[j] == name] or found
    if len(found) != 1:
        problem = "more than one column is" if found else "no column is"
        raise ValueError(f"{what}: {problem} called {name!r}; the choices are {listed(columns)}")
    return found[0]


def match_columns(names: Sequence[str], columns: Sequence[str], what: str) -> list[int]:
    """The same for a list, in which a name such as "loss,none" may have been split in two."""
    known, found, rest = {key(column) for column in columns}, [], list(names)
    pieces = {tuple(map(key, column.split(","))): column for column in columns}
    while rest:
        sizes = [] if known >= set(map(key, rest)) else range(len(rest), 1, -1)
        n = next((n for n in sizes if tuple(map(key, rest[:n])) in pieces), 1)
        name = pieces[tuple(map(key, rest[:n]))] if n > 1 else rest[0]
        found.append(match_column(name, columns, what))
        del rest[:n]
    return found


def frame_columns(frame: pd.DataFrame) -> list[Column]:
    levels = [k for k, name in enumerate(frame.index.names) if name and name not in frame.columns]
    frame = frame.reset_index(level=levels) if levels else frame
    rows = np.flatnonzero((frame.notna() & ~frame.isin([""])).any(axis=1))
    cells = [_series_cells(series) for _, series in frame.iloc[rows].items()]
    return _columns(list(map(clean, frame.columns)), cells, rows, len(levels))


def _series_cells(series: pd.Series) -> np.ndarray:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
        return series.to_numpy()
    cells = np.where(series.isna(), "", series.astype(object))
    return np.array([cell if isinstance(cell, str | Real) else str(cell) for cell in cells], object)


def grid_columns(grid: Grid, arm: str | None) -> list[Column]:
    top = _header_row(grid, key("arm" if arm is None else arm)) if grid.rows[0] else 0
    names, cells, rows = (
        list(map(clean, grid.cells[top])),
        grid.cells[top + 1 :],
        grid.rows[top + 1 :],
    )
    # Files joined end to end repeat their header.
    last, again = max(j for j, name in enumerate(names) if name), []
    for i in np.flatnonzero(pd.Series(cells[:, last]).isin([*names, *grid.cells[top]])):
        row, header = list(map(key, cells[i])), list(map(key, names))
        if row != header and sorted(row) == sorted(header):
            raise ValueError(f"row {rows[i]} is a second header, with the columns in another order")
        again += [i] * (row == header)
    return _columns(names, list(np.delete(cells, again, 0).T), np.delete(rows, again), 0)


def _header_row(grid: Grid, arm: str) -> int:
    """The row that names the arms, or else the row of words where the table's width begins."""
    head = [[key(cell) for cell in row] for row in grid.cells[:100]]
    filled = [[j for j, cell in enumerate(row) if cell] for row in head]
    widths = {i: where[-1] for i, where in enumerate(filled) if len(where) > 1}
    if not widths:
        raise ValueError(
            "the file needs a column of arms and a column for each objective, separated by "
            f"commas, semicolons or tabs, but starts {clean(grid.cells[0, 0])!r:.40} "
            "(if that is garbled, set --encoding)"
        )
    usual = Counter(reversed(widths.values())).most_common(1)[0][0]
    first = next(i for i, width in widths.items() if width >= usual)
    worded = [i for i in widths if not any(map(is_number_like, head[i]))]
    if named := [i for i in sorted([*worded, first]) if arm in head[i]]:
        return named[0]
    if above := [i for i in worded if i <= first]:
        # If that header is a repeat, the rows above it are observations and not a title.
        return next(i for i in above if head[i][:2] == head[above[-1]][:2])
    raise ValueError(
        f"row {grid.rows[first]} holds numbers: put a row of column names above it, "
        "or if it is the header, set arm to one of its names"
    )


def _columns(
    names: list[str], cells: list[np.ndarray], rows: np.ndarray, levels: int
) -> list[Column]:
    """Columns with no name are an index if they come first, and otherwise must be empty."""
    columns: list[Column] = []
    seen: dict[str, int] = {}
    for j, name in enumerate(names):
        unnamed = not name or bool(re.fullmatch(r"unnamed: [\d.]+", name, re.I))
        column = Column(name or f"column {j + 1}", cells[j], rows, unnamed or j < levels)
        if unnamed:
            i = next((i for i, cell in enumerate(cells[j]) if cell == cell and clean(cell)), None)
            if i is None:
                continue
            if not name and not all(other.is_index for other in columns):
                raise ValueError(
                    f"row {rows[i]}, column {j + 1}: {clean(cells[j][i])!r:.60} has no header; "
                    "name the column, or put quotes round any cell that holds the separator"
                )
        if (k := seen.setdefault(key(column.name), j)) != j:
            raise ValueError(f"columns {k + 1} and {j + 1} are both called {name!r}: rename one")
        columns.append(column)
    return columns
