"""The entries of the reference page, made from the library's docstrings and argument parsers."""

import argparse
import importlib
import inspect
import re
from typing import Any

from ..cli import COMMANDS
from .text import markdown


def describe(*items: Any) -> None:
    """Display the call signature and the docstring of each function, class or property."""
    markdown("\n\n".join(map(_entry, items)))


def describe_members(owner: type) -> None:
    """Display each public method and property that a class defines."""
    members = [getattr(owner, name) for name in vars(owner) if not name.startswith("_")]
    describe(*(m for m in members if inspect.isroutine(m) or isinstance(m, property)))


def describe_command(name: str) -> None:
    """Display what a command does, and each of its options."""
    parser = argparse.ArgumentParser(add_help=False)
    importlib.import_module(f"frappe_lit.cli.{name.replace('-', '_')}").add_arguments(parser)
    summary = COMMANDS[name]
    lines = [f"**`frappe-lit {name}`**", "", f"{summary[0].upper()}{summary[1:]}.", ""]
    for action in parser._actions:  # argparse has no public list, and its help varies with Python
        if action.help != argparse.SUPPRESS:
            meaning = _plain((action.help or "") % vars(action))
            lines.append(f"- `{_usage(action)}`" + (f": {meaning}" if meaning else ""))
    markdown("\n".join([*lines, "", _plain(parser.epilog or "")]))


def _entry(item: Any) -> str:
    function: Any = item.fget if isinstance(item, property) else getattr(item, "func", item)
    head = function.__qualname__
    if callable(item):  # not a property
        parameters = inspect.signature(item).parameters.values()
        bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
        head += str(inspect.Signature(bare))
    text = (inspect.getdoc(item) or "").split(">>>")[0].replace("``", "`")
    return f"**`{head}`**\n\n{_plain(text).strip()}"


def _usage(action: argparse.Action) -> str:
    choices = action.choices and "|".join(map(str, action.choices))
    value = "" if action.nargs == 0 else action.metavar or choices or action.dest.upper()
    more = " ..." if action.nargs in ("+", "*") else ""
    return f"{', '.join(action.option_strings)} {value}{more}".strip()


def _plain(text: str) -> str:
    """Text that Markdown shows as it stands, with quoted strings and options in code type."""
    text = re.sub(r'(`[^`]+`)|"[^"`]+"', lambda found: found[1] or f"`{found[0]}`", text)
    pieces = re.split(r"(`[^`]+`)", text)
    escaped = [re.sub(r"([*$<])", r"\\\1", piece) for piece in pieces[::2]]
    pieces[::2] = [re.sub(r"--[a-z][a-z-]*", r"`\g<0>`", piece) for piece in escaped]  # not a dash
    return "".join(pieces)
