"""How our functions are compiled, and the few machine operations that numba does not offer."""

import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from ripplerank_ingest import events, limits

from .records import ArrayOf, Column, Record

_T = TypeVar("_T")
_PACKAGE = Path(__file__).parents[1]
_BYTE, _INT32, _INT64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_CACHE_LINE_BYTES = 64
# Compiled code allocates nothing, so it can do without reference counts, which cost an atomic add an array.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _digest_of_compiled_source() -> str:
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    sources = [
        path for name in ("native", "model", "graph", "view") for path in (_PACKAGE / name).rglob("*.py")
    ]
    # The events declare the attributes, and compiled code holds the limits as constants.
    for path in (*sorted(sources), Path(events.__file__), Path(limits.__file__)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


BUILD = _digest_of_compiled_source()
"""Changes whenever compiled code or a memory layout does."""

# numba checks a cached function against its own file alone, and would keep stale copies of what it calls.
CACHE = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("ripplerank")) / BUILD
numba.config.CACHE_DIR = str(CACHE)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    return _widening(numba.njit(cache=True, **_OPTIONS), function)


def native[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only compiled code calls."""
    return _widening(numba.njit(no_cpython_wrapper=True, **_OPTIONS), function)


def inline[F: Callable[..., Any]](function: F) -> F:
    """Like `native`, for a small function on a hot path."""
    return _widening(numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS), function)


def spliced[F: Callable[..., Any]](function: F) -> F:
    """For a function that returns an array: without reference counts, it must become part of its caller."""
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


def formula[F: Callable[..., Any]](function: F) -> F:
    """A function that compiled code calls on numbers, and Python on numbers or numpy arrays."""
    return cast(F, register_jitable(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    """The conditional expression of a formula. Compiled, `np.where` would allocate an array."""
    return np.where(condition, if_true, if_false)


overload(choose, jit_options={"forceinline": True, **_OPTIONS}, strict=False)(
    lambda condition, if_true, if_false: (
        lambda condition, if_true, if_false: if_true if condition else if_false
    )
)


def field_copier(names: Sequence[str]) -> Callable[[Record, Record], bool]:
    """A compiled function that copies these fields to one record from another, and says whether any changed."""
    if not names:
        return inline(lambda to, source: False)
    name, copy_others = names[0], field_copier(names[1:])

    @inline
    def copy(to: Record, source: Record) -> bool:
        changed: bool = to[name] != source[name]
        to[name] = source[name]
        return copy_others(to, source) | changed

    return copy


def field_tester(names: Sequence[str]) -> Callable[[Record], bool]:
    """A compiled function that says whether any of these fields of a record is not 0."""
    if not names:
        return inline(lambda record: False)
    name, test_others = names[0], field_tester(names[1:])
    return inline(lambda record: record[name] != 0 or test_others(record))


def _widening[F: Callable[..., Any]](compiler: Any, function: F) -> F:
    """Make compiled callers pass every number at full width, so that a function is compiled only once."""
    dispatcher = compiler(function)
    template = dispatcher.get_call_template

    def widen(kind: Any) -> Any:
        if isinstance(kind, types.Integer):
            return types.int64
        return types.float64 if isinstance(kind, types.Float) else types.unliteral(kind)

    dispatcher.get_call_template = lambda args, named: template(tuple(map(widen, args)), named)
    return cast(F, dispatcher)


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


def _rows(_: Any, column: Any) -> Any:
    kind = types.Array(column.typeof("sample"), 1, "C")

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        header = builder.bitcast(args[0], _INT64.as_pointer())
        array = context.make_array(kind)(context, builder)
        item = _INT64(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
        data = builder.inttoptr(builder.load(header), array.data.type)
        size = builder.load(builder.gep(header, [_INT64(1)]))
        context.populate_array(array, data=data, shape=[size], strides=[item], itemsize=item, meminfo=None)
        return array._getvalue()

    return kind(column), emit


rows: Callable[[Column[_T]], ArrayOf[_T]] = _operation(_rows)
"""The whole capacity of a column, as an array."""


@_operation
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache, with its end if that may lie apart. Any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), _BYTE.as_pointer())
        shape = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        size = context.get_abi_sizeof(context.get_data_type(array.dtype))
        for offset in (0, size - 1) if _CACHE_LINE_BYTES % size else (0,):
            builder.call(hint, [builder.gep(address, [_INT64(offset)]), _INT32(0), _INT32(3), _INT32(1)])

    return types.void(array, types.int64), emit


def _loader(kind: Any) -> Callable[[int], int]:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.zext(builder.load(builder.inttoptr(args[0], kind.as_pointer()), align=1), _INT64)

    return _operation(lambda _, address: (types.int64(types.int64), emit))


byte_at, word_at = _loader(_BYTE), _loader(_INT64)
"""The byte, or the eight bytes, at an address, which need not be aligned."""


@_operation
def address_of(_: Any, buffer: Any) -> Any:
    """Where the items of an array or of bytes begin."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.ptrtoint(context.make_array(buffer)(context, builder, args[0]).data, _INT64)

    return types.int64(buffer), emit


@_operation
def copy_bytes(_: Any, to: Any, source: Any, count: Any) -> Any:
    """`memmove` between two addresses."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        to, source = (builder.inttoptr(address, _BYTE.as_pointer()) for address in args[:2])
        cgutils.raw_memmove(builder, to, source, args[2], 1)

    return types.void(types.int64, types.int64, types.int64), emit


@_operation
def bit_length(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.sub(_INT64(64), builder.ctlz(args[0], ir.IntType(1)(0)))

    return types.int64(types.int64), emit


@_operation
def fence(_: Any) -> Any:
    """Keep loads in order with later accesses, and stores with earlier ones, as other processes see them."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.fence("acq_rel")

    return types.void(), emit
