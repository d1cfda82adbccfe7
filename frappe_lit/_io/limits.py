"""Read guardrails, such as "latency <= 300" and "churn <= control + 0.002"."""

import math
import re
from collections.abc import Sequence
from typing import Any

from ..steps.preferences import Floats
from ..steps.your_experiment import Limit

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_LIMIT = re.compile(
    rf"(?P<name>.*?\S)\s*(?P<way><=|>=|≤|≥)\s*"
    rf"(?:(?P<bound>[-+]?{_NUMBER})|control(?:\s*(?P<plus>[-+])\s*(?P<margin>{_NUMBER}))?)",
    re.IGNORECASE,
)


def read_limit(text: Any, objectives: Sequence[Any], ranges: Floats, control: int | None) -> Limit:
    """`ranges` is (2, L), with equal ends where any number will do. `control` is an arm's place."""
    problem = f"limit {text!r}:"
    found = _LIMIT.fullmatch(text.strip()) if isinstance(text, str) else None
    if found is None:
        raise ValueError(
            f"{problem} write one objective, then <= or >=, then a plain number in its own units "
            'or the word control with any margin, as in "cost <= 2.5" or "score >= control - 0.01"'
        )
    j, sign = _objective(found["name"], objectives, problem), -1 if found["way"] in "<=≤" else 1
    bound = float(found["bound"] or (found["plus"] or "") + (found["margin"] or "0"))
    if not math.isfinite(bound):
        raise ValueError(f"{problem} its number is too large")
    if found["bound"] is None:
        if control is None:
            raise ValueError(f"{problem} say which arm is the control (control=, or --control)")
        return Limit(j, sign, bound, control)
    low, high = ranges[:, j]
    if low < high and not low <= bound <= high:
        raise ValueError(
            f"{problem} {bound:g} is outside the objective's range, {low:g} to {high:g}"
        )
    return Limit(j, sign, bound)


def _objective(name: str, objectives: Sequence[Any], problem: str) -> int:
    names = [other if isinstance(other, str) else f"objective {other}" for other in objectives]
    alike = [other for other in names if other.casefold() == name.casefold()]
    if name not in names and len(alike) != 1:
        advice = "" if isinstance(objectives[0], str) else ". Name them with objectives=[...]"
        raise ValueError(f"{problem} {name!r} is not one of the objectives, {names}{advice}")
    return names.index(name if name in names else alike[0])
