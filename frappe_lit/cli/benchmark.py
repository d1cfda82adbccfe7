"""`frappe-lit benchmark`."""

import argparse
import platform
from importlib.metadata import version
from pathlib import Path

from ..book.studies import benchmark

PARTS = ("rounds", "families", "growth", "noisy", "races", "workers")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", choices=PARTS, help="run one part")
    parser.add_argument("--quick", action="store_true", help="fewer runs, and at most 200 arms")
    parser.add_argument(
        "--crepon",
        type=Path,
        metavar="FOLDER",
        help="also run and time the solver in this checkout of "
        "elise-crepon/sequential-pareto-learning-experiments",
    )


def run(arguments: argparse.Namespace) -> None:
    scale = 0.05 if arguments.quick else 1.0
    peer = list(benchmark.peer_round(arguments.crepon)) if arguments.crepon else []
    parts = {part: [getattr(benchmark, part)(scale)] for part in PARTS}
    parts["rounds"] += [benchmark.cvxpy_round(), peer]
    print(f"{platform.machine()}, Python {platform.python_version()}, numba {version('numba')}")
    for part in [arguments.only] if arguments.only else PARTS:
        print(f"\n{getattr(benchmark, part).__doc__}")
        for rows in parts[part]:
            for name, figure, unit in rows:
                print(f"  {name:<36}{figure:>14,.2f} {unit}", flush=True)
