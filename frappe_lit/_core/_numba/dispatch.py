"""Compile the functions that `jit.py` has marked."""

import contextlib
import functools
import inspect
from collections.abc import Iterator
from typing import Any

import numba
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import infer_global
from numba.cpython import slicing
from numba.extending import models, register_model

from ..interrupts import deferred_interrupt, listen
from ..jit import MARKED, METHODS
from . import bundles, cache
from .parts import OPTIONS, PART_OPTIONS, PartCompiler

CONFIG: Any = numba.config
_KEPT: list[Any] = []  # what numba's types and ctypes' pointers refer to, but do not keep alive


@functools.cache
def dispatcher(function: Any) -> Any:
    """The function, compiled for each set of types that Python calls it with."""
    return _Dispatcher(function, {**OPTIONS, "nogil": True})


def bundle_type(bundle: Any) -> Any:
    """What numba takes a bundle for."""
    return bundles.type_of(bundle, _callback)


@functools.cache
def _callback(function: Any) -> Any:
    """A pointer to a function of two floats, so that a new family recompiles nothing else."""
    with global_compiler_lock, deferred_interrupt():
        _KEPT.append(numba.cfunc("float64(float64, float64)", error_model="numpy")(function))
        return _KEPT[-1].ctypes


class _Helper(numba.types.Dispatcher):
    """Spares numba from compiling a helper again for each constant that is passed to it."""

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return super().get_call_type(context, tuple(map(numba.types.unliteral, args)), kws)


register_model(_Helper)(models.OpaqueModel)


class _Dispatcher(CPUDispatcher):
    def __init__(self, function: Any, options: Any, pipeline: Any = Compiler) -> None:
        super().__init__(function, {}, options, pipeline)
        self._cache = cache.Cache(function, pipeline.__name__)

    def compile(self, signature: Any) -> Any:
        try:
            with _compiling():
                return super().compile(signature)
        except KeyboardInterrupt as interrupt:  # without the hundred frames of numba's passes
            raise interrupt.with_traceback(None) from None


@contextlib.contextmanager
def _compiling() -> Iterator[None]:
    """Our settings, while one of our functions compiles. Ctrl-C is heard between functions.

    The loops are short, so vectorising or unrolling them costs time, to compile and to run. And no
    index is negative, so none is tested for counting from the end.
    """
    with global_compiler_lock, deferred_interrupt():
        _register_marked()
        listen()
        theirs = CONFIG.LOOP_VECTORIZE, CONFIG.OPT, slicing.fix_index
        CONFIG.LOOP_VECTORIZE, CONFIG.OPT = 0, type(CONFIG.OPT)(1)
        slicing.fix_index = lambda builder, idx, size: idx
        try:
            yield
        finally:
            CONFIG.LOOP_VECTORIZE, CONFIG.OPT, slicing.fix_index = theirs


def _register_marked() -> None:
    while MARKED:
        function, inline = MARKED.pop()
        options = {**PART_OPTIONS, "forceinline": inline}
        _KEPT.append(_Dispatcher(inspect.unwrap(function), options, PartCompiler))
        infer_global(function, _Helper(_KEPT[-1]))
    while METHODS:
        bundles.register_method(*METHODS.pop())
