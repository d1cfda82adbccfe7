"""Where an experiment stands."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._core.drive.evidence import Memory
from ._core.drive.strategies import new_evidence
from ._core.tally import VARIANCE
from ._core.types import Floats, Ints
from ._verdicts.design import Design
from ._verdicts.forecast import MAX_COMPARISONS, Forecast, forecast
from ._verdicts.intervals import intervals
from ._verdicts.judge import Verdicts, judge
from .cones import row_name
from .steps.your_experiment import covers, stand_ins

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Comparison(NamedTuple):
    """The claim with the least evidence: "`winner` beats `loser` on `objective`"."""

    winner: Any
    loser: Any
    objective: Any  #: its name; or the trade-off in words, for a row that mixes objectives
    progress: float  #: the evidence as a part of what is needed; nan unless the rule is pairwise


class Status:
    """A snapshot of a learner. Arms appear by name, in the learner's order. (Chapter 11)

    With probability at least 1 - delta, no status of the whole experiment, however often you
    look, has a wrong entry in `optimal` or `dominated`. Only the `pairwise` rule fills them before
    it is `done`, and vouches for each witness; another rule names the likeliest.
    """

    def __init__(self, design: Design, done: bool, pending: Ints, memory: Memory) -> None:
        self.done = done  #: whether you may stop and report `pareto_set`
        self.samples = int(memory.counts.sum())  #: the observations so far
        self._design, self._pending, self._memory = design, pending, memory
        self._counts, self._means = memory.counts, memory.means
        self._variances = memory.moments[..., VARIANCE]

    @cached_property
    def _verdicts(self) -> Verdicts:
        return judge(self._design, self._memory, self.done)

    @cached_property
    def _intervals(self) -> tuple[Floats, Floats]:
        design = self._design
        return intervals(design.family, design.delta, self._counts, self._means, self._variances)

    def _stand_ins(self, arms: Any, low: Floats, high: Floats) -> dict[Any, Any]:
        """Those of these arms that another covers, if the means lie between `low` and `high`."""
        W, epsilon = self._design.cone.W, self._design.epsilon
        if not epsilon.any():
            return {}
        ranks = (self._means[arms] @ W.T).argsort(axis=0).argsort(axis=0).sum(axis=1)
        arms = arms[np.argsort(-ranks, kind="stable")]  # of two that cover each other, the better
        chosen = arms[stand_ins(covers(low[arms], high[arms], W, epsilon))]
        names = self._design.arms
        return {names[k]: names[i] for k, i in sorted(zip(arms, chosen, strict=True)) if k != i}

    def _named(self, arms: Any) -> list[Any]:
        return [self._design.arms[arm] for arm in arms]

    @property
    def pareto_set(self) -> list[Any]:
        """The answer that the data point to. It carries the guarantee only once `done`."""
        return self._named(self._verdicts.front)

    @property
    def optimal(self) -> list[Any]:
        """The arms certified Pareto optimal, to within epsilon."""
        return self._named(np.flatnonzero(self._verdicts.optimal))

    @property
    def dominated(self) -> dict[Any, Any]:
        """The arms certified dominated, each with an arm that dominates it."""
        arms = np.flatnonzero(self._verdicts.witness >= 0)
        return dict(zip(self._named(arms), self._named(self._verdicts.witness[arms]), strict=True))

    @property
    def undecided(self) -> list[Any]:
        """The other arms: all of them, until every arm has an observation."""
        witness, optimal = self._verdicts.witness, self._verdicts.optimal
        return self._named(np.flatnonzero((witness < 0) & ~optimal))

    @cached_property
    def covered(self) -> dict[Any, Any]:
        """The arms that epsilon lets you pass over, each with its stand-in on the shortlist.

        A stand-in would be at least as good after a change of epsilon in each objective. An arm
        in `dominated` is not listed again.
        """
        return self._stand_ins(np.flatnonzero(self._verdicts.witness < 0), *self._intervals)

    @property
    def shortlist(self) -> list[Any]:
        """The arms neither dominated nor covered. Every arm is within epsilon of one, or worse.

        That holds in every status with probability at least 1 - delta; 1 - 2 delta if the
        family is Gaussian, Bernoulli or another with a likelihood. (Theorem 11.5)
        """
        arms = self._named(np.flatnonzero(self._verdicts.witness < 0))
        return [arm for arm in arms if arm not in self.covered]

    @cached_property
    def blocking(self) -> Comparison | None:
        """What holds up stopping. None when done, or while some arm has no observation."""
        weakest, design = self._verdicts.weakest, self._design
        if self.done or weakest is None:
            return None
        winner, loser = self._named([weakest.winner, weakest.loser])
        objective = row_name(design.cone, weakest.row, design.objectives)
        return Comparison(winner, loser, objective, weakest.progress)

    @cached_property
    def forecast(self) -> Forecast | None:
        """How many more samples stopping will take.

        None while some arm has fewer than two observations, under a rule other than pairwise, or
        when arms x Pareto arms x rows of the cone exceeds 10,000.
        """
        design = self._design
        if self.done:
            return Forecast(0.0, 0.0, 0.0)
        if self._counts.min() < 2 or design.stopping != "pairwise":
            return None
        if len(self._counts) * len(self._verdicts.front) * len(design.cone.W) > MAX_COMPARISONS:
            return None
        return forecast(new_evidence(design, self._memory), design.family)

    @property
    def notes(self) -> list[str]:
        """What in the data stands in the way of stopping, or of a shorter shortlist."""
        design, notes = self._design, []
        if self.done:
            shortlist = set(self.shortlist)
            listed = np.flatnonzero([arm in shortlist for arm in design.arms])
            return [
                f"{better!r} seems to cover {arm!r} to within epsilon. More samples of both would "
                "be needed to take it off the shortlist."
                for arm, better in self._stand_ins(listed, self._means, self._means).items()
            ]
        least = design.family.warm_up(len(design.arms), len(design.objectives), design.delta)
        if (few := self._counts < least).any():
            notes.append(f"too few rows for {self._some(few)}: each arm needs at least {least}.")
        flat = (self._variances <= 0) & (self._counts[:, None] > 1) & np.isinf(self._intervals[0])
        return notes + [
            f"objective {design.objectives[j]!r} is constant for {self._some(flat[:, j])}. "
            "As a Gaussian it can never be certified while that lasts: declare it Exact or "
            "Bounded (--exact or --range on the command line)."
            for j in np.flatnonzero(flat.any(axis=0))
        ]

    def _some(self, chosen: Any) -> str:
        names = [repr(name) for name in self._named(np.flatnonzero(chosen))]
        return ", ".join(names[:5]) + f" and {len(names) - 5:,} more" * (len(names) > 5)

    def table(self) -> "DataFrame":
        """A row for each arm: its verdict, witness, count, pending results and means.

        Then come the ends of an interval for each mean, as "low ..." and "high ...". All hold, in
        every status, with probability at least 1 - delta. With an epsilon, "covered by" is last.
        """
        import pandas as pd

        witness, optimal = self._verdicts.witness, self._verdicts.optimal
        arms = pd.Index(self._design.arms, dtype=object, name="arm", tupleize_cols=False)
        columns = {
            "verdict": np.select([witness >= 0, optimal], ["dominated", "optimal"], "undecided"),
            "witness": pd.Series([arms[a] if a >= 0 else None for a in witness], arms, object),
            "count": self._counts.astype(np.int64),
            "pending": self._pending,
        }
        means = np.where(self._counts[:, None] > 0, self._means, np.nan)
        for part, values in zip(("mean", "low", "high"), (means, *self._intervals), strict=True):
            columns |= {f"{part} {n}": values[:, j] for j, n in enumerate(self._design.objectives)}
        if self._design.epsilon.any():
            columns["covered by"] = pd.Series([self.covered.get(a) for a in arms], arms, object)
        return pd.DataFrame(columns, arms)

    def plot(self, log: Any = ()) -> "Figure":
        """The means and their intervals, marked by verdict. Keep it with `savefig`.

        The objectives named in `log` get a log axis. Names are left out beyond 60 arms.
        """
        from ._io.reports.plot import as_figure

        caption = f"Bars all hold, at all times, with probability {1 - self._design.delta:.10g}."
        unbounded = np.isinf(self._intervals[0][self._counts > 0]).any()
        return as_figure(self, caption + " Dotted: no bound yet." * bool(unbounded), log)

    def __repr__(self) -> str:
        return (
            f"<Status: done={self.done}, samples={self.samples}, pareto_set={self.pareto_set}, "
            f"undecided={self.undecided}>"
        )

    def __str__(self) -> str:
        from ._io.reports.text import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from ._io.reports.html import as_html

        return as_html(self)
