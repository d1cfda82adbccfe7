"""Which columns are scores, and notes on those that may have been mistaken."""

import re

import numpy as np
import pandas as pd

from .cells import CLOCK, DATE, MISSING, STATES, VERDICTS, key
from .columns import Column, listed
from .headers import COUNT, DURATION, GRADE, ITEM, MEAN, MOMENT, SPREAD
from .long_tables import is_measured, signs_of_length

_FIGURE = re.compile(
    r"\d+ \D+|[A-Z]{3} \d+|\d+ ?(/|of|out of) ?\d+|[★☆⭐]+"  # 4 stars, RUB 30, 3/5
    r"|\d+(:\d\d){1,2}([.,]\d+)?|PT?\d.*[HMS]"  # 1:23, PT2M
    r"|([^\W\d]+[. =:]+|\W*)\d+[.,]\d+([^\d.].*)?"  # approx. 0.7, or 0.7 ± 0.1
    r"|\[[-\d.].*|[\[{].*[\"']: ?[-\d].*"  # a list or a mapping of numbers
)
_GRADES = {"low", "high", "poor", "excellent", "agree", "disagree", "accepted", "rejected"}


def is_score(column: Column) -> bool:
    """Does it hold numbers, both of two verdicts, or lengths of time?"""
    if column.is_numeric or not column.sample:
        return column.is_numeric
    if all(key(text) in VERDICTS for text in set(column.sample)):
        return {VERDICTS.get(key(text)) for text in column.labels[1]} >= {0, 1}
    clocks = all(map(CLOCK.fullmatch, column.sample))  # which may also be times of day
    return clocks and bool(DURATION.search(column.name) or " day" in column.sample[0])


def explained(column: Column, arms: Column, values: np.ndarray) -> float:
    """The largest part of an objective's variance, within arms, that a column's labels explain."""
    frame, spreads = pd.DataFrame(values), []
    for groups in [arms.labels[0]], [arms.labels[0], column.labels[0]]:
        grouped = frame.groupby(groups)
        if (freedom := len(frame) - grouped.ngroups) < 20:
            return 0.0
        spreads.append(((frame - grouped.transform("mean")) ** 2).sum() / freedom)
    noisy = spreads[0] > 1e-20 * (frame**2).mean()  # rounding is not noise
    return max(1 - spreads[1][noisy] / spreads[0][noisy], default=0.0)


def column_notes(
    arms: Column, chosen: list[Column], unused: list[Column], values: np.ndarray, named: bool
) -> list[str]:
    """Scores that were left out, metrics that were mixed, and summaries taken for results."""
    notes, keep = _summaries(arms, chosen, unused, named), ~np.isnan(values).any(axis=1)
    for column in unused:
        if column.is_numeric or column.is_index:
            continue
        codes, labels = column.labels
        texts = [labels[code] for code in pd.unique(codes[keep])[:2000]]
        if mixed := _mixed(column, arms, chosen, values):
            notes.append(
                f"column {mixed.name!r} is averaged over the values of {column.name!r} "
                f"({listed(texts, 3)}). If those are different metrics, the verdict means nothing: "
                "give each a column of its own, or call the two columns 'metric' and 'value'."
            )
        elif not named and _may_be_a_score(column, texts, column.varies_within(arms)):
            notes.append(
                f"column {column.name!r} ({listed(texts, 3)}) is not used. If it is a score, "
                "write it as numbers; if not, name the others with --objectives."
            )
    return notes


def _mixed(names: Column, arms: Column, chosen: list[Column], values: np.ndarray) -> Column | None:
    """The objective that may hold several metrics, told apart by ``names``."""
    measured = [j for j, column in enumerate(chosen) if is_measured(column)]
    for j in measured:
        signs = signs_of_length(names, chosen[j], arms)
        if signs >= (3 if len(measured) > 1 else 2):
            return chosen[j]
        may = len(measured) == 1 and len(names.labels[1]) <= 20 and not ITEM.fullmatch(names.name)
        if may and len(set(chosen[j].sample)) > 2:
            ranks = pd.Series(values[:, j]).rank().to_numpy()  # two scales apart explain 3/4
            if explained(names, arms, ranks) > 0.6:
                return chosen[j]
    return None


def _may_be_a_score(column: Column, texts: list[str], varies: bool) -> bool:
    """Figures that we do not read, two values, or a few grades; but not dates or descriptions."""
    filled = [text for text in texts if text]
    words = set(map(key, filled))
    verdicts = words & VERDICTS.keys() - set("yntf")
    if 2 * sum(bool(_FIGURE.fullmatch(text)) for text in filled) > len(filled):
        in_order = (
            len(texts) > 2 and DATE.match(filled[0]) and column.sample == sorted(column.sample)
        )
        describes = not varies and re.match(r"[\[{]|.?[a-z]", filled[0])  # Llama 3.1
        return not (MOMENT.search(column.name) or in_order or describes)
    if len(texts) == 1 or not filled or DATE.match(filled[0]):
        return bool(verdicts)  # every run has passed, so far
    two_valued = len(words) == 2 or (len(words) == 1 and not MISSING.fullmatch(filled[0]))
    graded = verdicts or words & STATES.keys() or GRADE.search(column.name)
    return bool((varies and (two_valued or words & _GRADES) or graded) and len(words) <= 10)


def _summaries(arms: Column, chosen: list[Column], unused: list[Column], named: bool) -> list[str]:
    names = [c.name for c in chosen + unused if c.is_numeric and not c.is_index]
    counts = list(filter(COUNT.fullmatch, names))
    means, spreads = list(filter(MEAN.search, names)), list(filter(SPREAD.search, names))
    found = listed(list(dict.fromkeys(counts + means + spreads)), 5)
    one_each = len(arms.cells) == len(arms.labels[1]) > 1
    remedy = "Give one row for each run, visitor or test item"
    if one_each and counts and spreads and not named:
        raise ValueError(f"the rows are summaries ({found}), not observations. {remedy}")
    kinds = bool(counts) + bool(means) + bool(spreads)
    if (one_each and kinds) or (kinds >= 2 and any(c.name in counts + spreads for c in chosen)):
        return [
            f"the rows look like summaries ({found}), but each counts as one observation. "
            f"{remedy}, and keep counts and spreads out of --objectives."
        ]
    return []
