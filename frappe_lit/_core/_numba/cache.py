"""Compiled code on disk, in files that can be lost or damaged at no cost but a compile.

numba's own cache misses a change to a function that another file calls, fails on a damaged file,
and shares one index between processes that may write it at once.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import shutil
import sys
import time
import uuid
from pathlib import Path
from typing import Any

import numba
from numba.core import serialize

from .parts import rebuild

PACKAGE = Path(__file__).parents[2]
COMPILED_FOLDERS = ("_core",)
BORROWED: list[str] = []  # the source of what is compiled from outside those folders
UNUSED_DAYS = 30  # after which the code of another version is removed


@functools.cache
def fingerprint() -> str:
    """Changes with any source that is compiled, and with whatever else shapes the machine code."""
    config: Any = numba.config
    settings = sys.version, numba.__version__, config.BOUNDSCHECK, BORROWED
    digest = hashlib.sha256(repr(settings).encode())
    for name in COMPILED_FOLDERS:
        for source in sorted((PACKAGE / name).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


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

    def __init__(self, function: Any) -> None:
        self.function = function

    def _name(self, signature: Any, codegen: Any) -> str:
        key = repr((self.function.__module__, signature, codegen.magic_tuple()))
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
