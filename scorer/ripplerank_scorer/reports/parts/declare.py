"""Declaring a report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import cleandoc
from typing import Any, cast, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Struct, inspect

from . import table
from .columns import Rows
from .params import Paging, parse, plain_type
from .source import IndexReader
from .table import Paged, Table

type Json = Mapping[str, Any]


@dataclass(frozen=True)
class Listing:
    """How the terminal shows an answer: some lines, and below them a table."""

    titles: Mapping[str, str]
    """The columns to show, in order."""
    empty: str = ""
    """Stands in for a table without rows."""
    heading: Sequence[str] = ()
    rows: Sequence[Json] | None = None
    """By default, those of the answer."""


type Lister = Listing | Callable[[Json, Json], Listing]
"""A function takes the answer, and the parameters that it was asked with."""


class Report:
    """A function of an `IndexReader` and `params`. Its annotations and its docstring describe the report."""

    def __init__(self, function: Callable[..., Any], listing: Lister | None, rows_shown: int) -> None:
        hints = get_type_hints(function)
        self._function = function
        self.listing, self.rows_shown = listing, rows_shown
        self.name = function.__name__.replace("_", "-")
        self.path = f"/v1/{self.name}"
        self.help = cleandoc(function.__doc__ or "")
        self.params: type[Struct] = hints["params"]
        self._returns = hints["return"]
        self.rows: type[Rows] | None = (
            get_args(self._returns)[0] if get_origin(self._returns) is Table else None
        )

    @cached_property
    def fields(self) -> tuple[inspect.Field, ...]:
        return cast(inspect.StructType, inspect.type_info(self.params)).fields

    @property
    def method(self) -> str:
        """A list does not fit a query."""
        return (
            "POST"
            if any(isinstance(plain_type(one.type), inspect.ListType) for one in self.fields)
            else "GET"
        )

    @cached_property
    def answer_type(self) -> Any:
        """The type of the answer in JSON."""
        if not self.rows:
            return next(iter(get_args(self._returns)), self._returns)
        columns = [(name, column.kind) for name, column in self.rows.columns().items()]
        row: Any = msgspec.defstruct(self.rows.__name__.removesuffix("Rows"), columns)
        fields = [*((one.name, one.type) for one in msgspec.structs.fields(Paged)), ("rows", list[row])]
        name = self.name.title().replace("-", "") + "Table"
        return msgspec.defstruct(name, fields, bases=get_args(self._returns)[1:], kw_only=True)

    def run(self, index: IndexReader, params: dict[str, Any]) -> Any:
        """A value to send as JSON, or the parts of a stream. Raises `Refused` and `BadUrl`."""
        parsed = parse(params, self.params)
        result = self._function(index, parsed)
        return table.answer(result, cast(Paging, parsed)) if self.rows else result


def report(listing: Lister | None, *, rows_shown: int = 20) -> Callable[[Callable[..., Any]], Report]:
    """Declare a report. It returns a `Table`, or a struct. One without a listing has a command written by hand."""
    return lambda function: Report(function, listing, rows_shown)
