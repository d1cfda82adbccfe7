"""The old addresses. A pickle names each class by its module, so one that moves gets a row here."""

import importlib
import sys
from functools import partial
from types import ModuleType
from typing import Any, Self

#: For each module that is gone, where its classes are now. None is a class that is gone too.
MOVED: dict[str, dict[str, str | None]] = {
    "alternatives": {"Alternative": "lower_bound.Alternative"},
    "characteristic": {"CharacteristicTime": "lower_bound.CharacteristicTime"},
    "core": {},
    "core.samplers": {"Frappe": None},
    "core.stopping": {"Threshold": None},
    "design": {"Design": "_verdicts.design.Design"},
    "evidence": {"Memory": None},
    "families.unknown": {
        name: f"families.interval.{name}"
        for name in ("Bounded", "Exact", "Mixed", "UnknownVariance")
    },
    "forecast": {"Forecast": "_verdicts.forecast.Forecast"},
    "racing": {},
    "racing.board": {"Board": None, "Verdicts": None},
    "racing.design": {"RaceDesign": "_verdicts.design.Design"},
    "racing.race": {"Race": "race.Race"},
    "racing.status": {"RaceStatus": "status.Status"},
    "run": {"Trace": "simulation.Trace"},
    "verdicts": {"Verdicts": None, "Weakest": None},
}


class Remains:
    """An object whose class is gone: its attributes, and the arguments that it was made from."""

    arguments: tuple[Any, ...]

    def __new__(cls, *arguments: Any) -> Self:
        remains = super().__new__(cls)
        remains.arguments = arguments
        return remains


def forward() -> None:
    """Give each old module a stand-in, which imports nothing until a pickle asks it for a class."""
    for old, classes in MOVED.items():
        module = sys.modules[f"frappe_lit.{old}"] = ModuleType(f"frappe_lit.{old}")
        vars(module)["__getattr__"] = partial(_find, classes)


def _find(classes: dict[str, str | None], name: str) -> Any:
    if name not in classes:
        raise AttributeError(name)
    if (address := classes[name]) is None:
        return Remains
    module, _, name = address.rpartition(".")
    return getattr(importlib.import_module(f"frappe_lit.{module}"), name)
