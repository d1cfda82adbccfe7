"""The fixed part of an experiment, live or simulated."""

from dataclasses import dataclass
from typing import Any

from .._core.types import Floats
from ..cones import Cone
from ..families.base import Family


@dataclass(frozen=True)
class Design:
    """What was settled before any data came in."""

    arms: tuple[Any, ...]
    objectives: tuple[Any, ...]
    family: Family
    cone: Cone
    delta: float
    epsilon: Floats
    stopping: str
    reading: str = "exact"
