"""Let compiled code take a dataclass of arrays by reference, and call its methods.

numba would pass a named tuple field by field: hundreds of words for each call, which
doubles the compile time.
"""

import dataclasses
import functools
import hashlib
import inspect
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    lower_getattr_generic,
    models,
    overload_method,
    register_model,
    unbox,
)

from ..jit import Bundle
from .parts import PART_OPTIONS, PartCompiler


def type_of(bundle: Any, compile_callback: Any) -> "BundleType":
    """Also leaves the fields in `_fields_`, with each function compiled, for `_unbox` to read."""
    fields = [getattr(bundle, name) for name in _names(type(bundle))]
    fields = [compile_callback(field) if callable(field) else field for field in fields]
    vars(bundle)["_fields_"] = tuple(fields)
    return _bundle_type(type(bundle), tuple(map(_type_of, fields)))


def _names(cls: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(cls)]


_ARRAY_TYPES: dict[Any, Any] = {}


def _type_of(value: Any) -> Any:
    """`numba.typeof`, remembered for arrays: asking afresh would cost as much as a short run."""
    if isinstance(value, Bundle):
        return value._numba_type_
    if not isinstance(value, np.ndarray):
        return numba.typeof(value)
    key = value.dtype, value.ndim, value.flags.num
    if key not in _ARRAY_TYPES:
        _ARRAY_TYPES[key] = numba.typeof(value)
    return _ARRAY_TYPES[key]


class BundleType(types.Type):
    """A pointer to the fields, which live on the stack of the call from Python."""

    def __init__(self, cls: type, kinds: tuple[Any, ...]) -> None:
        self.cls, self.names, self.layout = cls, _names(cls), types.Tuple(kinds)
        digest = hashlib.sha256(f"{cls.__module__}{kinds}".encode()).hexdigest()[:12]
        super().__init__(f"{cls.__name__}_{digest}")


_bundle_type: Any = functools.cache(BundleType)
register_model(BundleType)(models.OpaqueModel)


@unbox(BundleType)
def _unbox(kind: BundleType, obj: Any, c: Any) -> Any:
    fields = cgutils.alloca_once(c.builder, c.context.get_value_type(kind.layout))
    values = c.pyapi.object_getattr_string(obj, "_fields_")
    for index, field in enumerate(kind.layout):
        value = c.unbox(field, c.pyapi.tuple_getitem(values, index)).value
        c.builder.store(value, cgutils.gep_inbounds(c.builder, fields, 0, index))
    c.pyapi.decref(values)  # the bundle keeps them alive
    failed = cgutils.is_not_null(c.builder, c.pyapi.err_occurred())
    return NativeValue(c.builder.bitcast(fields, cgutils.voidptr_t), is_error=failed)


@infer_getattr
class _Fields(AttributeTemplate):
    key = BundleType

    def generic_resolve(self, kind: BundleType, name: str) -> Any:  # type: ignore[override]
        return kind.layout[kind.names.index(name)] if name in kind.names else None


@lower_getattr_generic(BundleType)
def _get_field(context: Any, builder: Any, kind: BundleType, value: Any, name: str) -> Any:
    index = kind.names.index(name)
    fields = builder.bitcast(value, ir.PointerType(context.get_value_type(kind.layout)))
    field = builder.load(cgutils.gep_inbounds(builder, fields, 0, index))
    field.set_metadata("invariant.load", builder.module.add_metadata([]))  # the class is frozen
    return imputils.impl_ret_untracked(context, builder, kind.layout[index], field)


@functools.cache
def register_method(name: str, parameters: tuple[str, ...]) -> None:
    """Let compiled code call the method of this name, on whichever bundle has one."""

    def find(self: BundleType, *args: Any) -> Any:
        return getattr(self.cls, name, None)

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    find.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [inspect.Parameter(parameter, kind) for parameter in parameters]
    )
    options: Any = {"jit_options": {**PART_OPTIONS, "pipeline_class": PartCompiler}}
    overload_method(BundleType, name, **options | {"strict": False})(find)
