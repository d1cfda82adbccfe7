"""The runs behind Chapter 13, which are too slow for a notebook. `tools.stored_runs` makes them."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .comparison import Result

PATH = Path(__file__).parents[2] / "data" / "runs.jsonl"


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
