"""The decorators that compile a function."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numba
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import infer_global
from numba.extending import models, register_model

from ..interrupts import deferred_interrupt, listen
from . import cache
from .parts import PartCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
CONFIG: Any = numba.config
# The core never allocates, so it can do without reference counts, which would cost more than the
# arithmetic does.
OPTIONS: Any = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
STEP_OPTIONS: Any = {**OPTIONS, "no_cpython_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile a function that Python calls. It releases the interpreter lock while it runs."""
    made: Any = (
        function if CONFIG.DISABLE_JIT else _Dispatcher(function, {**OPTIONS, "nogil": True})
    )
    return made


def step(function: Function) -> Function:
    """Let compiled code call a function. Called from Python, it stays plain Python."""
    return _register(function)


def inlined(function: Function) -> Function:
    """A `step` that is copied into its callers."""
    return _register(function, forceinline=True)


def borrow(*functions: Any) -> None:
    """Let compiled code call these functions of the chapters, as they stand."""
    for function in functions:
        used = [function.__globals__.get(name) for name in function.__code__.co_names]
        constants = [value for value in used if isinstance(value, int | float | tuple)]
        cache.BORROWED.append(f"{inspect.getsource(function)}{constants}")
        inlined(function)


@functools.cache
def callback(function: Callable[[float, float], float]) -> Callable[[float, float], float]:
    """Compile a function of two floats for a bundle to hold: a new one recompiles nothing else."""
    if CONFIG.DISABLE_JIT:
        return function
    with _compiling():
        made = numba.cfunc("float64(float64, float64)", error_model="numpy")(function)
    _KEPT.append(made)
    return made.ctypes


_KEPT: list[Any] = []  # what numba's types and ctypes' pointers refer to, but do not keep alive


def _register(function: Function, **options: Any) -> Function:
    if not CONFIG.DISABLE_JIT:
        _KEPT.append(_Dispatcher(function, {**STEP_OPTIONS, **options}, PartCompiler))
        infer_global(function, _Step(_KEPT[-1]))
    return function


class _Step(numba.types.Dispatcher):
    """Spares numba from compiling a step again for each constant that is passed to it."""

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return super().get_call_type(context, tuple(map(numba.types.unliteral, args)), kws)


register_model(_Step)(models.OpaqueModel)


class _Dispatcher(CPUDispatcher):
    def __init__(self, function: Any, options: Any, pipeline: Any = Compiler) -> None:
        super().__init__(function, {}, options, pipeline)
        self._cache = cache.Cache(function)

    def compile(self, signature: Any) -> Any:
        try:
            with _compiling():
                return super().compile(signature)
        except KeyboardInterrupt as interrupt:  # without the hundred frames of numba's passes
            raise interrupt.with_traceback(None) from None


@contextlib.contextmanager
def _compiling() -> Iterator[None]:
    """Our settings, while one of our functions compiles. Ctrl-C is heard between functions.

    The loops are short, so vectorising or unrolling them costs time, to compile and to run.
    """
    with global_compiler_lock, deferred_interrupt():
        listen()
        theirs = CONFIG.LOOP_VECTORIZE, CONFIG.OPT
        CONFIG.LOOP_VECTORIZE, CONFIG.OPT = 0, type(CONFIG.OPT)(1)
        try:
            yield
        finally:
            CONFIG.LOOP_VECTORIZE, CONFIG.OPT = theirs
