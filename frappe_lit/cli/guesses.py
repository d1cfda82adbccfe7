"""What `frappe-lit status` guessed, and so must own up to."""

import shlex
import unicodedata
from typing import Any

import numpy as np

from .._io.tables import Observations
from .._io.tables.columns import listed
from .._io.tables.headers import ID
from ..families.base import Family
from ..families.interval import UnknownVariance


def gaussian_note(status: Any, families: dict[str, Family], delta: float) -> list[str]:
    """What a verdict owes to the guess of Gaussian noise, if there is a verdict and a guess.

    An event of probability p misses n rows with probability (1 - p)^n. While that is above delta,
    the rows cannot rule the event out.
    """
    guessed = [name for name, family in families.items() if isinstance(family, UnknownVariance)]
    if not guessed or not (status.done or status.optimal or status.dominated):
        return []
    rows = max(int(status.table()["count"].min()), 1)
    unseen = float(f"{1 - delta ** (1 / rows):.2g}")
    ranges = shlex.quote(",".join(f"{name}=LOW:HIGH" for name in guessed))
    return [
        f"this verdict rests on a guess: that the noise in {listed(guessed)} is Gaussian. "
        f"An arm with {rows:,} observations cannot rule out a rare, extreme result (a time-out, "
        f"say) in up to {100 * unseen:g}% of its runs. "
        f"For a proof, give limits that no value can pass: --range {ranges}."
    ]


def table_warnings(table: Observations, guessed: bool) -> list[str]:
    """Columns that may not be objectives, and arms that may be slips of the keyboard."""
    warnings = [
        f"column {name!r} looks like an id, a counter or a date, but is used as an objective. "
        "Leave it out by naming the others with --objectives."
        for j, name in enumerate(table.objectives)
        if guessed and len(table.arms) and _looks_like_id(name, table.values[:, j], table.arms)
    ]
    seen: dict[str, str] = {}
    for arm in table.arm_names:
        key = unicodedata.normalize("NFKC", arm).casefold().replace(" ", "").strip(".,;")
        if (first := seen.setdefault(key, arm)) != arm:
            warnings.append(f"{first!r} and {arm!r} look alike, but count as different arms.")
    return warnings


def _looks_like_id(name: str, values: np.ndarray, arms: np.ndarray) -> bool:
    """Whole numbers that are named like an id, or rise within each arm, or number the rows."""
    if (values % 1).any():
        return False
    order = np.argsort(arms, kind="stable")
    steps = np.diff(values[order])[np.diff(arms[order]) == 0]
    counts_up = (steps > 0).all() or (np.diff(np.sort(values)) == 1).all()
    return bool(ID.fullmatch(name) or (len(steps) >= 5 and counts_up))
