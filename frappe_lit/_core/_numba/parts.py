"""Compile a function only as far as LLVM's intermediate code, for its callers to link in.

numba would optimise it and make machine code of it, and then again inside each caller, all the way
up. Only the functions that Python calls need that, and it is more than half of a compile.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult

# The core never allocates, so it can do without reference counts, which would cost more than the
# arithmetic does.
OPTIONS: Any = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
PART_OPTIONS: Any = {**OPTIONS, "no_cpython_wrapper": True}


class PartCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _Part(target.codegen(), "part"), *rest)


class _Part(JITCodeLibrary):
    """Its functions have no address, so there is nothing to tell them where their globals are."""

    _final_module: Any

    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, name: str, environment: Any) -> None:
        return

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_final_module(self) -> None:
        return

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def serialize_using_object_code(self) -> Any:
        return self._final_module.as_bitcode()


class _Loader:
    """A target context that reads a part back, where numba would expect machine code."""

    def __init__(self, context: Any) -> None:
        self.context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self.context, name)

    def codegen(self) -> Any:
        return self

    def unserialize_library(self, stored: Any) -> Any:
        if not isinstance(stored, bytes):
            return self.context.codegen().unserialize_library(stored)
        part = _Part(self.context.codegen(), "part")
        part._final_module = binding.parse_bitcode(stored)
        part._finalize_final_module()
        return part


def rebuild(context: Any, reduced: Any) -> Any:
    """A part or a whole function, from what its `_reduce` gave."""
    result = CompileResult._rebuild(_Loader(context), *reduced)  # type: ignore[attr-defined]
    return result._replace(target_context=context)
