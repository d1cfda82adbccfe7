"""`frappe-lit status`: what a table of results settles, and what to run next."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .._io.checks import as_count, as_delta
from .._io.reports.json import as_json
from .._io.reports.text import printable
from .._io.tables import Observations, match_columns, read_observations
from .._io.tables.files import encoding_warning
from ..cones import Cone
from ..learner import Learner
from .guesses import gaussian_note, table_warnings
from .items import assess
from .objectives import noise, split, tolerances

_NOTHING_YET: dict[str, Any] = {
    "done": False,
    "samples": 0,
    **{key: [] for key in ("pareto_set", "optimal", "undecided", "shortlist", "next")},
    **{"dominated": {}, "covered": {}, "arms": {}, "blocking": None, "forecast": None},
    "notes": ["Not done: the table has a header, and no observations yet."],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's options."""
    add = parser.add_argument
    many: dict[str, Any] = {"type": split, "action": "extend", "default": []}
    flag: dict[str, Any] = {"action": "store_true"}
    add("file", help="a CSV, JSON, JSON Lines or xlsx file with one row for each observation")
    add("--arm", metavar="NAME", help='the column of arms (default: "arm", or the only text one)')
    add("--objectives", metavar="NAMES", help="the columns to compare (default: numeric)", **many)
    add("--minimise", "--minimize", metavar="NAMES", help="where lower is better", **many)
    add("--delta", type=float, default=0.01, help="the probability of error (default: 0.01)")
    add("--epsilon", help="a tolerance: one number, one for each objective, or NAME=VALUE", **many)
    add("--range", metavar="NAME=LOW:HIGH", help="assume only that values lie in here", **many)
    add("--exact", metavar="NAMES", help="objectives with no noise, such as a price", **many)
    worth = 'such as "0.01 conversion is worth 20 to 100 latency"; may be repeated'
    add("--trade-off", metavar="TEXT", action="append", default=[], help=worth)
    add("--item", metavar="NAME", help="the column of test items, which the arms share")
    add("--benchmark", help="these items are the whole question, not a sample", **flag)
    add("--next", type=int, metavar="N", help="runs to suggest (default: the number of arms)")
    add("--json", help="print JSON, with null for what is unbounded", **flag)
    add("--plot", metavar="FILE", help="save a figure: .png, .svg or .pdf")
    add("--log-axis", metavar="NAMES", help="objectives to plot on a log axis", **many)
    add("--decimal", metavar="MARK", help="the file's decimal mark, if it is in doubt")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252 (default: detected)")
    add("--skip-incomplete", help="leave out the rows that lack a value", **flag)
    parser.epilog = (
        "Separate the items of a list with commas. A column that holds only 0 and 1, or verdicts "
        "such as PASS and FAIL, is taken to lie in [0, 1], and any other to be Gaussian with "
        "unknown variance. Limits: 2,000 arms (500 with --item), 20 objectives, 200 MB."
    )


def run(args: argparse.Namespace) -> None:
    """Read the file, rebuild the learner, and report."""
    delta = as_delta(args.delta)
    wanted = None if args.next is None else as_count(args.next, "--next", 0)
    if args.benchmark and args.item is None:
        raise ValueError("--benchmark needs --item, to name the column of items")
    table = _read(args)
    doubts = table_warnings(table, guessed=not args.objectives)
    warnings = doubts + ([] if args.encoding else encoding_warning(table.encoding))
    for warning in warnings:
        print(f"frappe-lit: warning: {warning}", file=sys.stderr)

    names = table.objectives
    lower = match_columns(args.minimise, names, "--minimise")
    directions = ["minimise" if j in lower else "maximise" for j in range(len(names))]
    families, epsilon = noise(table, args.range, args.exact), tolerances(args.epsilon, names)
    cone = Cone.from_trade_offs(dict(zip(names, directions, strict=True)), *args.trade_off)
    log = [names[j] for j in match_columns(args.log_axis, names, "--log-axis")]
    setup = {
        "delta": delta,
        "arm_column": table.arm_column,
        "item_column": table.item_column,
        "objectives": {
            name: {
                "direction": directions[j],
                "noise": families[j].describe(0),
                "epsilon": epsilon[j],
                "unit": table.units[j],
            }
            for j, name in enumerate(names)
        },
        "trade_offs": args.trade_off,
        "ignored": table.ignored,
    }
    if args.item is not None:
        setup["question"] = "benchmark" if args.benchmark else "population"
    if not table.arm_names:
        nothing = _NOTHING_YET | setup | {"warnings": warnings}
        print(json.dumps(nothing, indent=2) if args.json else nothing["notes"][0])
        return

    problem = table, families, cone, delta, epsilon, wanted
    if args.item is None:
        status, plan, notes = _by_row(*problem)
    else:
        status, pairs, notes = assess(*problem, args.benchmark)
        plan = pairs.copy
    notes = [*table.notes, *notes]
    if not args.benchmark:
        notes += gaussian_note(status, dict(zip(names, families, strict=True)), delta)

    if args.json:
        report = {**as_json(status), "next": plan(), **setup, "warnings": warnings}
        report["notes"] = [*status.notes, *notes, *doubts]
        print(json.dumps(report, indent=2, allow_nan=False))
    else:
        _print_status(setup, status, notes)  # first, since planning a large batch takes a while
        _print_batch(plan(), args.item)
    if args.plot:
        try:
            status.plot(log=log).savefig(args.plot, dpi=150)
        except (OSError, ValueError) as error:
            raise ValueError(f"the plot was not saved: {error}") from error


def _by_row(
    table: Observations,
    families: list[Any],
    cone: Cone,
    delta: float,
    epsilon: list[float],
    wanted: int | None,
) -> tuple[Any, Callable[[], list[Any]], list[str]]:
    """As `assess`, when each row is an independent observation. The batch is planned on demand."""
    learner = Learner._from_table(table, families, cone, delta, None, epsilon)
    status = learner.status()
    size = len(learner.arms) if wanted is None else wanted
    return status, lambda: [] if status.done else learner.ask(size), []


def _read(args: argparse.Namespace) -> Observations:
    """The table. A column that the user wants minimised is an objective, whatever it holds."""
    options = {key: vars(args)[key] for key in ("item", "encoding", "skip_incomplete")}
    options |= {"arm": args.arm, "decimal": args.decimal, "sheet": args.sheet}
    table = read_observations(args.file, objectives=args.objectives or None, **options)
    asked = {name.casefold() for name in args.minimise}
    more = [name for name in table.ignored if name.casefold() in asked]
    if args.objectives or not more:
        return table
    wider = read_observations(args.file, objectives=[*table.objectives, *more], **options)
    # Naming the objectives silences the notes on unused columns, but the user named none.
    unused = tuple(f"column {name!r} (" for name in wider.ignored)
    return replace(wider, notes=wider.notes + tuple(n for n in table.notes if n.startswith(unused)))


def _print_status(setup: dict[str, Any], status: Any, notes: list[str]) -> None:
    lines = [f"Arms: column {setup['arm_column']}"]
    lines += [f"Items: column {setup['item_column']}"] * (setup["item_column"] is not None)
    lines += [f"Objectives, at delta = {setup['delta']:g}:"]
    for name, about in setup["objectives"].items():
        tolerance = f"; epsilon = {about['epsilon']:g}" if about["epsilon"] else ""
        unit = {"": "", "%": " (100% is 1)"}.get(about["unit"], f" (in {about['unit']})")
        lines.append(f"  {name}{unit}: {about['direction']}; {about['noise']}{tolerance}")
    lines += [f"Trade-off: {words}" for words in setup["trade_offs"]]
    lines += [f"Ignored columns: {', '.join(setup['ignored']) or 'none'}", ""]
    verdict, _, rest = str(status).partition("\n\n")
    lines += [*verdict.splitlines(), *(f"Note: {note}" for note in notes), "", *rest.splitlines()]
    print("\n".join(map(printable, lines)), flush=True)


def _print_batch(batch: list[Any], item_column: str | None) -> None:
    if item_column is None:
        lines = [f"{n:7,} x {arm}" for arm, n in Counter(batch).most_common()]
    else:
        lines = [f"  {arm} on {item}" for arm, item in batch]
    if batch:
        print(f"\nRun next ({len(batch):,}):", *map(printable, lines), sep="\n")
