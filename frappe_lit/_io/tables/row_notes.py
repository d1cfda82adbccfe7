"""Notes on rows that are not what a verdict takes them for: fresh, independent observations."""

import re
import shlex

import numpy as np
import pandas as pd

from .cells import DATE
from .columns import Column, listed
from .headers import ID, ITEM
from .scores import explained

_WORD = (
    r"((grand |sub-?)?totals?|sum|summary|mean|average|avg|median|overall|all|std|sd|stdev"
    r"|gesamt|summe|mittelwert|moyenne|promedio|итого|среднее|合计|合計|平均)"
)
_SUMMARY = re.compile(rf"\W*{_WORD}(\W*| of .*| ?[(:].*)|.*[ _(]{_WORD}\W*", re.I)


def row_notes(
    arms: Column, chosen: list[Column], unused: list[Column], values: np.ndarray, by_item: bool
) -> list[str]:
    """``values`` has NaN in the rows that are skipped."""
    keep = ~np.isnan(values).any(axis=1)
    notes = _skipped(arms, keep) + _summary_rows(arms, unused)
    counters = [c for c in chosen if ID.fullmatch(c.name) or ITEM.fullmatch(c.name)]
    results = values[:, [column not in counters for column in chosen]]
    if by_item or not results.size:
        return notes
    repeats = _repeated_items(unused + counters, arms, results)
    return notes + (repeats or _copies(arms.rows[keep], arms.labels[0][keep], results[keep]))


def _skipped(arms: Column, keep: np.ndarray) -> list[str]:
    codes, names = arms.labels
    lost, total = np.bincount(codes[~keep], minlength=len(names)), np.bincount(codes)
    each = [f"{lost[a]:,} of {total[a]:,} for {names[a]!r}" for a in np.flatnonzero(lost)]
    note = (
        f"incomplete rows were skipped: {', '.join(each)}. Skipping can bias the verdict, as an "
        "arm is judged only by the runs that it finished. To count a failure, give it a bad score."
    )
    return [note] if each else []


def _summary_rows(arms: Column, unused: list[Column]) -> list[str]:
    """Rows labelled "mean" or "A total", and few enough: an arm may well be called "mean"."""
    for column in [arms, *(c for c in unused if not c.is_numeric or len(c.cells) < 100_000)]:
        codes, texts = column.labels
        counts = np.bincount(codes)
        rare = np.flatnonzero(counts <= (1 if column is arms else len(arms.labels[1])))
        found = [k for k in rare if len(texts[k]) < 40 and _SUMMARY.fullmatch(texts[k])]
        if column is not arms and len(texts) > 0.9 * len(codes):  # free text may end in "all"
            found = [k for k in found if " " not in texts[k]]
        where = np.flatnonzero(np.isin(codes, found))
        if found and 3 * len(where) <= len(codes) and (column is not arms or counts.max() > 2):
            return [
                f"row {column.rows[where[0]]} looks like a summary of other rows "
                f"({listed([texts[k] for k in found], 3)} in column {column.name!r}; "
                f"{len(where):,} in all), but counts as an observation. Delete such rows."
            ]
    return []


def _repeated_items(columns: list[Column], arms: Column, values: np.ndarray) -> list[str]:
    """A column that repeats, and is named like an item or all but fixes the result."""
    for column in sorted(columns, key=lambda column: not ITEM.fullmatch(column.name)):
        named = ITEM.fullmatch(column.name)
        if not named and column.is_numeric and not ID.fullmatch(column.name):
            continue
        codes, texts = column.labels
        filled = (np.array(texts, object) != "")[codes]
        pairs = len(pd.unique((arms.labels[0] * len(texts) + codes)[filled]))
        each = pairs / len(arms.labels[1])
        if filled.sum() < 1.1 * pairs or each < (2 if named else 5):
            continue
        least = 0.99 if all(map(DATE.match, column.sample)) else 0.5  # days differ by nature
        if named or explained(column, arms, values) > least:
            return [
                f"the items in column {column.name!r} repeat: an arm has about {each:,.0f}, each "
                f"in {filled.sum() / pairs:,.3g} rows. Every row is counted as fresh evidence, "
                "which is right only if the rows were drawn at random and these items are all you "
                f"care about. To count each item once, use --item {shlex.quote(column.name)}."
            ]
    return []


def _copies(rows: np.ndarray, arms: np.ndarray, values: np.ndarray) -> list[str]:
    """Rows that repeat although their digits make that unlikely.

    Scores such as 0 and 1 repeat by nature. So we count the results that repeat within one arm
    and occur in no other, against the coincidences that the arm's spread and rounding would give.
    Copies also repeat about equally often, whereas nature has favourites.
    """
    frame = pd.DataFrame(values)
    varying = frame.where(frame.groupby(arms).transform("std") > 0, 0)  # a price is not a result
    result = pd.factorize(pd.util.hash_pandas_object(varying, index=False))[0]
    pairs = result * (arms.max(initial=0) + 1) + arms
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    repeated = (counts > 1) & (np.bincount(result[first])[result[first]] == 1)
    suspects, distinct, chance = [], 0, 0.0
    rows_of, results_of = (pd.Series(a).groupby(a).indices for a in (arms, arms[first]))
    for arm in np.unique(arms[first[repeated]]):
        n = len(mine := results_of[arm])
        times = counts[mine][counts[mine] > 1]
        even = times.mean() <= 1.5 * np.median(times)
        if even and n > 2 and (coincidences := n**2 / (2 * _room(values[rows_of[arm]]))) < n / 10:
            suspects += mine[repeated[mine]].tolist()
            distinct, chance = distinct + n, chance + coincidences
    if np.gcd.reduce(counts) > 1 and len(counts) > max(12, 2 * len(rows_of)):
        suspects = list(range(len(counts)))  # the whole table is there several times
    elif len(suspects) < max(3 + 5 * chance, distinct / 10):
        return []
    worst = max(suspects, key=lambda k: (counts[k], -first[k]))
    return [
        f"rows repeat more than chance would have it: {len(arms):,} rows hold {len(first):,} "
        f"different results, and row {rows[first[worst]]} occurs {counts[worst]:,} times. A copy "
        "is counted as fresh evidence, so if these are copies or cached results, delete them."
    ]


def _room(values: np.ndarray) -> float:
    """About how many different rows fit in the bulk of these values, at their rounding."""
    largest = np.maximum(np.abs(values).max(axis=0), 1e-200)
    whole = np.round(values * 10.0 ** (11 - np.floor(np.log10(largest)))).astype(np.int64)
    steps = np.maximum(np.gcd.reduce(whole - whole[0], axis=0), 1)
    return float(np.maximum(2.5 * whole.std(axis=0) / steps, 1).prod())
