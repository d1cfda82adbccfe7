"""A comparison as data frames and CSV files."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

from ...instances import Instance
from ...simulation import Runs
from .comparison import CHECKPOINTS, CURVES, Entry, Result


def error_curve(result: Result) -> pd.DataFrame:
    """How often the answer was wrong at each checkpoint, with Clopper-Pearson 95% intervals."""
    n = result.runs
    rows = [
        (n, mark, wrong / n, *binomtest(wrong, n).proportion_ci())
        for mark, wrong in zip(CHECKPOINTS, result.wrong_at.tolist(), strict=False)
    ]
    return pd.DataFrame(rows, columns=["runs", "samples", "wrong", "low", "high"])


def write_tables(
    played: Mapping[Entry, Runs], instance: Instance, delta: float, folder: Path
) -> None:
    """Write summary.csv and runs.csv for the stopping rules, and errors.csv for the curves."""
    ruled = {(*entry, delta): runs for entry, runs in played.items() if entry[1] != "never"}
    keys = ["sampler", "stopping", "delta"]
    columns = "runs", "mean", "standard_error", "errors", "not_stopped", "microseconds"
    summary = [[getattr(r, name) for name in columns] for r in map(Result.of, ruled.values())]
    index = pd.MultiIndex.from_tuples(list(ruled), names=keys)
    pd.DataFrame(summary, index, columns).to_csv(folder / "summary.csv", na_rep="nan")
    each = {}
    for key, runs in ruled.items():
        ends = pd.DataFrame({end: getattr(runs, end) for end in ("samples", "stopped", "correct")})
        pulls = pd.DataFrame(runs.counts, columns=instance.arms).add_prefix("pulls of ")
        each[key] = ends.join(pulls)
    pd.concat(each, names=[*keys, "run"]).to_csv(folder / "runs.csv")
    curves = {entry[0]: error_curve(Result.of(played[entry])) for entry in CURVES}
    pd.concat(curves, names=["sampler"]).droplevel(1).to_csv(folder / "errors.csv")
