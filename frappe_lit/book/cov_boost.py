"""What Chapter 13 and Appendix E need: the suite, the stored runs, and their figures.

The runs are too slow for a notebook. `tools.stored_runs` makes them.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .studies import comparison_plots as plots
from .studies.comparison import CURVES, NAMES, Entry, Result, label
from .studies.comparison_tables import error_curve
from .studies.suite import suite

__all__ = ["CURVES", "NAMES", "error_curve", "label", "plots", "stored", "suite"]

PATH = Path(__file__).parents[1] / "data" / "runs.jsonl"


class Key(NamedTuple):
    """A row of the table. Its runs have seed 0."""

    instance: str
    sampler: str
    stopping: str
    delta: float = 0.01


def load(path: Path = PATH) -> dict[Key, Result]:
    """Every row of the table."""
    table = {}
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        arrays = {name: np.array(row[name], int) for name in row if isinstance(row[name], list)}
        key = Key(*(row.pop(name) for name in Key._fields))
        table[key] = Result(**row | arrays)
    return table


def stored(
    entries: Iterable[Entry], instance: str = "Cov-Boost", delta: float = 0.01
) -> dict[Entry, Result]:
    """The stored runs of each (sampler, stopping rule) on an instance of the suite."""
    table = load()
    return {entry: table[Key(instance, *entry, delta)] for entry in entries}
