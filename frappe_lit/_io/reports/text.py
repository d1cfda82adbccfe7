"""A status in words, and its table for a terminal."""

import math
from typing import Any

import pandas as pd

WORDS = ["arm", "verdict", "witness", "covered by", "breaks"]  # the columns that are not numbers


def printable(name: Any) -> str:
    """A name on one line, with nothing in it that a terminal would act on."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(name))


def as_text(status: Any) -> str:
    """The summary, a blank line, and the table in aligned columns."""
    table = cells(status)
    for name in table.columns.intersection(WORDS):  # pandas aligns to the right, so pad these
        width = max(len(name), *map(len, table[name]))
        table[name] = table[name].str.ljust(width)
        table = table.rename(columns={name: name.ljust(width)})
    spaced = table.map("{} ".format).rename(columns="{} ".format)  # pandas leaves only one space
    rows = [row.rstrip() for row in spaced.to_string(index=False).splitlines()]
    return "\n".join([*summary(status), "", *rows])


def answer_name(status: Any) -> str:
    """What `pareto_set` is, once done."""
    if status.goal == "shortlist":
        return "Shortlist"
    return "Pareto set, to within epsilon" if any(status.epsilon) else "Pareto set"


def summary(status: Any) -> list[str]:
    """The sentences that go above the table."""
    arms = ", ".join(map(str, status.pareto_set))
    if status.done:
        lines = [f"Done after {status.samples:,} samples.", f"{answer_name(status)}: {arms}."]
        if not status.pareto_set:
            lines[1] = "No arm meets every limit."
    else:
        lines = [f"Not done after {status.samples:,} samples."]
        lines += [f"Best guess, not certified: {arms}."] * bool(arms)
    every = "every arm that meets the limits" if status.require else "every arm"
    if status.goal == "shortlist" and status.done and status.pareto_set:
        lines[1] += f" That covers {every} to within epsilon."
    elif status.covered:
        arms = ", ".join(map(str, status.shortlist))
        lines.append(f"Shortlist: {arms}. These cover {every} to within epsilon.")
    for limit in dict.fromkeys(status.require):
        broken = [str(arm) for arm, text in status.infeasible.items() if text == limit]
        lines.append(f"Limit: {limit}." + f" Broken by: {', '.join(broken)}." * bool(broken))
    if not status.done:
        lines += _prospects(status)
    return [printable(line) for line in lines + [f"Note: {note}" for note in status.notes]]


def cells(status: Any) -> pd.DataFrame:
    """The table as strings, with each interval beside its mean, and no column that is unused."""
    table = status.table().reset_index()
    words = [
        name for name in WORDS if name in WORDS[:3] or name in table and table[name].notna().any()
    ]
    counts = ["count", "pending"] if table["pending"].any() else ["count"]
    columns = [table[name].map(lambda x: "" if x is None else printable(x)) for name in words]
    columns += [table[name].map("{:,}".format) for name in counts]
    header = words + counts
    for name in status.objectives:
        mean, low, high = (table[f"{part} {name}"] for part in ("mean", "low", "high"))
        columns += [mean.map("{:.5g}".format).where(mean.notna(), ""), map(_interval, low, high)]
        header += [printable(f"mean {name}"), "interval"]
    return pd.DataFrame(zip(*columns, strict=True), columns=header)


def _interval(low: float, high: float) -> str:
    """The ends, rounded outwards to two digits of the width."""
    if low == high:
        return "exact"
    if high - low == math.inf:
        return "unbounded"
    digits = 1 - math.floor(math.log10(high - low))
    ends = math.floor(round(low * 10**digits, 6)), math.ceil(round(high * 10**digits, 6))
    return "[{:.{n}f}, {:.{n}f}]".format(*(end / 10**digits for end in ends), n=max(digits, 0))


def _prospects(status: Any) -> list[str]:
    """What holds up stopping, and for how long."""
    lines, block = [], status.blocking
    if block and block.loser is None:
        advice = "" if all(status.epsilon) else " A mean that lies on a limit needs an epsilon."
        lines.append(f"Blocked by: whether {block.winner} meets {block.objective}.{advice}")
    elif block:
        on = block.objective if isinstance(block.objective, str) else f"objective {block.objective}"
        part = block.progress
        needed = "" if math.isnan(part) else f" ({min(part, 0.99):.0%} of the evidence needed)"
        lines.append(f"Blocked by: {block.winner} against {block.loser} on {on}{needed}.")
    if status.forecast:
        lines.append(f"Forecast: {_outlook(status.forecast)}")
    elif block and not math.isnan(block.progress) and not status.notes:
        lines.append("Forecast: none, as there are too few rows or too many comparisons.")
    return lines


def _outlook(forecast: Any) -> str:
    low, median, high = (f"{float(f'{value:.2g}'):,.0f}" for value in forecast)
    if forecast.low == math.inf:
        return "no end in sight."
    if forecast.high == math.inf:
        return f"{low} more samples or many more. If arms may tie, set epsilon."
    return f"about {median} more samples (80% range: {low} to {high})."
