"""`frappe-lit status --item`: what to know about the items before trusting a race's verdict."""

import argparse

from ..status import Status


def item_notes(args: argparse.Namespace, status: Status, items: int) -> list[str]:
    """Which arms lack items, and what the verdict takes the list of items to be."""
    lacks = (
        (items - status.table()["count"]).sort_index().sort_values(ascending=False, kind="stable")
    )
    parts = [f"{arm!r} lacks {n:,}" for arm, n in lacks[lacks > 0].items()]
    gaps = f"of the {items:,} items, {', '.join(parts[:5])}{' and so on' * (len(parts) > 5)}. "
    if not args.benchmark:
        shared = (
            "Two arms are compared on the items that both have. That is sound only if no item is "
            "missing because of how an arm fared on it, as after a crash or a time-out."
        )
        exact = "for the exact Pareto set on just these items, add --benchmark."
        return [gaps + shared] if parts else [exact] * (not status.done and not args.final)
    whole = (
        f"the {items:,} items in the file are taken to be the whole benchmark. If some have not "
        "been run yet, the verdict is void: list them all with --items FILE."
    )
    order = (
        f"The verdict trusts the ranges, and the order that --seed {args.seed} gives the items. If "
        "you changed an arm after seeing its scores, choose a new seed."
    )
    return [whole] * (args.items is None) + [gaps + order] * bool(parts)
