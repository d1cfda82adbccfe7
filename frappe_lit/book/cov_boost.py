"""What Chapter 13 and Appendix E need: the suite, the stored runs, and their figures."""

from collections.abc import Iterable

from .studies import comparison_plots as plots
from .studies.comparison import CURVES, NAMES, Entry, Result, label
from .studies.comparison_tables import error_curve
from .studies.stored import Key, load
from .studies.suite import suite

__all__ = ["CURVES", "NAMES", "error_curve", "label", "plots", "stored", "suite"]

_TABLE = load()


def stored(
    entries: Iterable[Entry], instance: str = "Cov-Boost", delta: float = 0.01
) -> dict[Entry, Result]:
    """The stored runs of each (sampler, stopping rule) on an instance of the suite."""
    return {entry: _TABLE[Key(instance, *entry, delta)] for entry in entries}
