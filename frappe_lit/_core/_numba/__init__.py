"""All that knows numba's internals. Nothing here is about bandits.

With ``NUMBA_DISABLE_JIT=1`` everything runs as plain Python.
"""

from .bundles import Bundle
from .jit import borrow, callback, compiled, inlined, step

__all__ = ["Bundle", "borrow", "callback", "compiled", "inlined", "step"]
