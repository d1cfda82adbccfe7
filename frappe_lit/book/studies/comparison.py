"""FraPPE against its rivals: which runs to make, and what to keep of them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..._core.types import Ints
from ...instances import Instance
from ...simulation import Runs, simulate

Entry = tuple[str, str]  # a sampler and a stopping rule

# Each entry's runs. A rival gets fewer where it is slow.
ONE_RULE = {
    ("frappe", "stylised"): 1000,
    ("ape", "stylised"): 1000,
    ("talk", "stylised"): 300,
    ("phased", "stylised"): 30,
    ("track-and-stop", "stylised"): 100,
    ("oracle", "stylised"): 300,
    ("psips", "stylised"): 30,
    ("uniform", "stylised"): 100,
}
OWN_RULES = {
    ("frappe", "verify"): 1000,
    ("frappe", "pairwise"): 1000,
    ("frappe", "glr"): 30,
    ("ape", "ape"): 300,
    ("oracle", "psips"): 30,
    ("psips", "psips"): 30,
    ("phased", "prets"): 30,
}
NO_RULE = {
    ("talk", "never"): 500,
    ("ape", "never"): 1000,
    ("track-and-stop", "never"): 300,
    ("oracle", "never"): 300,
    ("psips", "never"): 200,
    ("uniform", "never"): 300,
}
# The pairwise runs of FraPPE+ last well beyond the checkpoints, so they give its curve for nothing.
CURVES = (*NO_RULE, ("frappe", "pairwise"))
CHECKPOINTS = (50, 100, 200, 400, 800, 1600, 2400, 3200, 4000, 5000, 6000)
BUDGET = 10**6

NAMES = {
    "talk": "FraPPE",
    "frappe": "FraPPE+",
    "phased": "phased T&S",
    "ape": "APE",
    "track-and-stop": "Hedge T&S",
    "oracle": "oracle",
    "psips": "PSIPS",
    "uniform": "equal groups",
}


def label(entry: Entry, quote: str = "") -> str:
    """The book's name for a sampler with its rule, which goes between quotes."""
    sampler, rule = entry
    named = "its own rule" if rule == sampler else f"{quote}{rule}{quote}"
    return NAMES[sampler] if rule == "never" else f"{NAMES[sampler]} with {named}"


def run_entry(
    instance: Instance,
    entry: Entry,
    runs: int,
    delta: float = 0.01,
    seed: int = 0,
    budget: int = BUDGET,
    workers: int = 1,
) -> Runs:
    """Simulate with the `CHECKPOINTS`. A run with no stopping rule ends at the last of them."""
    marks = [mark for mark in CHECKPOINTS if mark <= budget]
    budget = marks[-1] if entry[1] == "never" else budget
    return simulate(instance, delta, runs, seed, *entry, budget, workers, checkpoints=marks)


class Result(NamedTuple):
    """What the tables and figures need of many runs."""

    samples: Ints  #: of each run; one that did not stop counts as its budget
    not_stopped: int
    errors: int  #: runs that stopped with a wrong answer
    pulls: Ints  #: of each arm, over all the runs
    wrong_at: Ints  #: runs whose answer was wrong, at each checkpoint
    microseconds: float  #: processor time a sample

    @classmethod
    def of(cls, runs: Runs) -> "Result":
        return cls(
            runs.samples,
            int((~runs.stopped).sum()),
            int((runs.stopped & ~runs.correct).sum()),
            runs.counts.sum(axis=0),
            (~runs.correct_at).sum(axis=0),
            1e6 * float(runs.seconds.sum() / runs.samples.sum()),
        )

    @property
    def runs(self) -> int:
        return len(self.samples)

    @property
    def mean(self) -> float:
        return float(self.samples.mean())

    @property
    def standard_error(self) -> float:
        """Of the mean; NaN for one run."""
        return float(self.samples.std(ddof=1)) / math.sqrt(self.runs) if self.runs > 1 else math.nan


Results = Mapping[Entry, Result]
