"""Compiled code on disk, in files that can be lost or damaged at no cost but a compile.

numba's own cache misses a change to a function that another file calls, fails on a damaged file,
and shares one index between processes that may write it at once.
"""

import ast
import contextlib
import functools
import hashlib
import inspect
import os
import pickle
import re
import shutil
import sys
import time
import uuid
from pathlib import Path
from typing import Any

import numba
from numba.core import serialize

from ..formulas import BORROWED
from .parts import rebuild

CORE = Path(__file__).parents[1]
UNUSED_DAYS = 30  # after which the code of another version is removed


@functools.cache
def fingerprint() -> str:
    """Changes with any source that is compiled, and with whatever else shapes the machine code."""
    config: Any = numba.config
    files = [path for path in sorted(CORE.rglob("*.py")) if path.parent.name != "drive"]
    sources = [path.read_text("utf-8") for path in files] + list(map(inspect.getsource, BORROWED))
    used = [one.__globals__.get(name) for one in BORROWED for name in one.__code__.co_names]
    constants = [value for value in used if isinstance(value, int | float | tuple)]
    key = sys.version, numba.__version__, config.BOUNDSCHECK, constants, list(map(_code, sources))
    return hashlib.sha256(repr(key).encode()).hexdigest()[:16]


def _code(source: str) -> str:
    """Source without its comments, its docstrings and its layout."""
    return ast.dump(ast.parse(re.sub(r'(?ms)^( *)""".*?"""$', r'\1""', source)))


@functools.cache
def folder() -> Path | None:
    """Where this version's code is kept, or None if nowhere can be written to."""
    roots = [os.environ.get(name) for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA")]
    for root in filter(None, [*roots, os.path.expanduser("~/.cache")]):
        path = Path(root, "frappe-lit", fingerprint())
        with contextlib.suppress(OSError):
            path.mkdir(parents=True, exist_ok=True)
            os.utime(path)  # marks it as in use, and fails if it is not ours to write
            _remove_unused(path.parent)
            return path
    return None


def _remove_unused(versions: Path) -> None:
    for path in versions.glob("[0-9a-f]" * 16):
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - UNUSED_DAYS * 86_400:
                shutil.rmtree(path)


def read(name: str) -> bytes | None:
    """What `write` stored, or None if it is missing or damaged."""
    if where := folder():
        with contextlib.suppress(OSError):
            stored = (where / name).read_bytes()
            checksum, payload = stored[:32], stored[32:]
            return payload if checksum == hashlib.sha256(payload).digest() else None
    return None


def write(name: str, payload: bytes) -> None:
    """Store it whole, or not at all."""
    if where := folder():
        partial = where / f"{uuid.uuid4().hex}.part"
        with contextlib.suppress(OSError):
            try:
                partial.write_bytes(hashlib.sha256(payload).digest() + payload)
                partial.replace(where / name)
            finally:
                partial.unlink(missing_ok=True)


@functools.cache
def _announce() -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        print("frappe-lit: compiling for first use; this may take a minute", file=sys.stderr)


class Cache:
    """What a numba dispatcher asks of its cache. Each signature has a file of its own."""

    cache_path = None

    def __init__(self, function: Any, pipeline: str) -> None:
        self.function, self.pipeline = function, pipeline

    def _name(self, signature: Any, codegen: Any) -> str:
        key = repr((self.function.__module__, self.pipeline, signature, codegen.magic_tuple()))
        return f"{self.function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        payload = read(self._name(signature, context.codegen()))
        if payload is None:
            _announce()
            return None
        return rebuild(context, pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # those are addresses in this process
            write(self._name(signature, result.codegen), serialize.dumps(result._reduce()))
