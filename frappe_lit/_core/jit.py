"""Mark what may be compiled, and decide when it is. numba is imported only then.

The core is plain Python, and gives the same answers either way. A simulation always compiles. A
learner of ordinary size never has to, since its work takes less time than the compiler would.
Without numba, or with ``NUMBA_DISABLE_JIT=1``, nothing is compiled.
"""

import dataclasses
import functools
import importlib
import inspect
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar, cast, dataclass_transform

import numpy as np

from .interrupts import deferred_interrupt

Function = TypeVar("Function", bound=Callable[..., Any])
LARGE = 1_000_000  # inner steps, of a microsecond or two each, that one interpreted call may take
PATIENCE = 4.0  # seconds that a function may be interpreted for in all, on one kind of evidence
MARKED: list[tuple[Any, bool]] = []  # functions that numba has yet to hear of, and if to inline
METHODS: list[Any] = []  # and the same for methods, each with its name


@functools.cache
def compiler() -> Any:
    """The module that compiles, or None if there is to be no compiling."""
    with deferred_interrupt():
        try:
            dispatch = importlib.import_module("._numba.dispatch", __package__)
        except ImportError as error:
            if not isinstance(error, ModuleNotFoundError):  # it is installed, but broken
                warnings.warn(f"nothing can be compiled, so this is slow: {error}", stacklevel=1)
            return None
    return None if dispatch.CONFIG.DISABLE_JIT else dispatch


def compiled(function: Function, work: Callable[..., float] = lambda *_: np.inf) -> Function:
    """A function that Python calls. Compiled, it releases the interpreter lock while it runs."""
    spent: dict[Any, float] = defaultdict(float)

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        kind = type(args[0]), type(getattr(args[0], "model", None))
        if (spent[kind] >= PATIENCE or work(*args) > LARGE) and compiler():
            return compiler().dispatcher(function)(*args)
        start = time.thread_time()
        with np.errstate(all="ignore"):  # compiled code is silent about an infinity, too
            result = function(*args)
        spent[kind] += time.thread_time() - start
        return result

    return cast(Function, helper(call))


def compiled_if_busy(work: Callable[..., float]) -> Callable[[Function], Function]:
    """The same, but interpreted until it has used up its PATIENCE, unless a call is LARGE.

    `work` takes the function's arguments, and bounds its inner steps.
    """
    return lambda function: compiled(function, work)


def helper(function: Function) -> Function:
    """Let compiled code call a function. Called from Python, it stays plain Python."""
    MARKED.append((function, False))
    return function


def inlined(function: Function) -> Function:
    """A `helper` that is copied into its callers."""
    MARKED.append((function, True))
    return function


@dataclass_transform(frozen_default=True)
class Bundle:
    """Subclasses are frozen dataclasses, which compiled code takes by reference.

    A field holds a number, an array, a bundle or a function of two floats. No field may share a
    name with any bundle's method.
    """

    def __init_subclass__(cls) -> None:
        for name, method in vars(cls).items():
            if inspect.isfunction(method) and not name.startswith("_"):
                METHODS.append((name, tuple(inspect.signature(method).parameters)))
        dataclasses.dataclass(frozen=True, eq=False)(cls)

    @functools.cached_property
    def _numba_type_(self) -> Any:
        return compiler().bundle_type(self)

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} is compiled state, and belongs to this process")
