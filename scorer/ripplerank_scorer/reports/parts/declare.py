"""Declaring a report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import cleandoc
from typing import Any, Self, cast, get_args, get_type_hints

import msgspec
from msgspec import Struct, inspect

from . import paging
from .params import parse, plain_type
from .source import IndexReader
from .table import Fields

type Json = Mapping[str, Any]


@dataclass(frozen=True)
class Listing:
    """How the terminal shows an answer: some lines, and below them a table."""

    shown: str
    """The columns to show, in order, with spaces between."""
    empty: str = ""
    """Stands in for a table without rows."""
    heading: Sequence[str] = ()
    rows: Sequence[Json] | None = None
    """By default, those of the answer."""


@dataclass
class Report:
    """Decorates a function of an `IndexReader` and `params`, whose annotations and docstring describe the report.

    With `fields` the function returns a `Table`, and else a struct.
    """

    listing: Listing | Callable[[Json, Json], Listing] | None
    """A function takes the answer and the parameters. With None, the command is written by hand."""
    fields: Fields[Any] | None = None
    sort: str = ""
    rows_shown: int = 20

    def __call__(self, function: Callable[..., Any]) -> Self:
        self._function, self._hints = function, get_type_hints(function)
        self.name = function.__name__.replace("_", "-")
        self.path, self.help = f"/v1/{self.name}", cleandoc(function.__doc__ or "")
        self.params: type[Struct] = self._hints["params"]
        self.parameters = cast(inspect.StructType, inspect.type_info(self.params)).fields
        has_list = any(isinstance(plain_type(one.type), inspect.ListType) for one in self.parameters)
        self.method = "POST" if has_list else "GET"
        return self

    @cached_property
    def answer_type(self) -> Any:
        """The type of the answer in JSON."""
        struct = next(iter(get_args(self._hints["return"])), self._hints["return"])
        if not self.fields:
            return struct
        title = self.name.title().replace("-", "")
        row: Any = msgspec.defstruct(f"{title}Row", [(name, one.kind) for name, one in self.fields.items()])
        more = [*get_type_hints(paging.Paged).items(), ("rows", list[row])]
        return msgspec.defstruct(f"{title}Table", more, bases=(struct,), kw_only=True)

    def run(self, index: IndexReader, params: dict[str, Any]) -> Any:
        """A value to send as JSON, or the parts of a stream. Raises `Refused` and `BadUrl`."""
        parsed: Any = parse(params, self.params)
        result = self._function(index, parsed)
        return paging.answer(result, self.fields, self.sort, parsed) if self.fields else result
