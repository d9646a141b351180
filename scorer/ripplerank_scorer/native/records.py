"""Typed records. One class describes a row to numpy, to compiled code and to the type checker."""

from annotationlib import get_annotations
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Protocol, get_args, get_origin, overload

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

Bool = Annotated[bool, "?"]
Int8 = Annotated[int, "i1"]
UInt8 = Annotated[int, "u1"]
Int16 = Annotated[int, "i2"]
UInt16 = Annotated[int, "u2"]
Int32 = Annotated[int, "i4"]
Int64 = Annotated[int, "i8"]
Float32 = Annotated[float, "f4"]
Float64 = Annotated[float, "f8"]


class ArrayOf[T](Protocol):
    """A numpy array whose items have a known type."""

    @overload
    def __getitem__(self, at: int | np.integer, /) -> T: ...
    @overload
    def __getitem__(self, at: slice, /) -> ArrayOf[T]: ...
    def __setitem__(self, at: int, value: T, /) -> None: ...
    def __iter__(self) -> Iterator[T]: ...
    def __len__(self) -> int: ...


class Column[T]:
    """The header of a growable array of `T`. Compiled code reaches the array with `rows`."""

    address: int
    size: int
    used: int


class Record:
    """A row of a structured array, which compiled code passes by reference. The class is never instantiated.

    A subclass annotates its fields, and may give `more` by name and numpy type. Inherited fields come last. A
    record is packed, unless it holds a column.
    """

    dtype: ClassVar[np.dtype[Any]] = np.dtype([])

    def __init_subclass__(cls, more: Mapping[str, str] = {}) -> None:
        fields = {name: _dtype(kind) for name, kind in get_annotations(cls).items()}
        fields |= {name: np.dtype(kind) for name, kind in more.items()}
        fields |= {name: cls.dtype[name] for name in field_names(cls)}
        cls.dtype = np.dtype(list(fields.items()), any(kind.isalignedstruct for kind in fields.values()))

    def __getitem__(self, field: str) -> Any: ...
    def __setitem__(self, field: str, value: Any) -> None: ...


def field_names(record: type[Record]) -> tuple[str, ...]:
    return record.dtype.names or ()


def _dtype(kind: Any) -> np.dtype[Any]:
    if get_origin(kind) is Column:
        # `sample` holds no data: it carries the type of the rows to compiled code.
        header = [("address", "i8"), ("size", "i8"), ("used", "i8"), ("sample", _dtype(get_args(kind)[0]))]
        return np.dtype(header, align=True)
    dtype: np.dtype[Any] = np.dtype(get_args(kind)[1] if get_origin(kind) is Annotated else kind.dtype)
    return dtype
