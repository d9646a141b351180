"""The queries by name.

A query takes the index and a struct of parameters, and gives one of three things: a value to send as JSON; an
iterator of bytes, with batches committed between its parts; or `Later`, for long work on data that it has copied.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_type_hints

import msgspec


@dataclass(frozen=True)
class Later:
    """Work for another thread, which must not touch the index. It gives the value to send."""

    work: Callable[[], Any]


QUERIES: dict[str, tuple[Callable[..., Any], type]] = {}


def query[Q: Callable[..., Any]](function: Q) -> Q:
    """Register a function of `(index, params)` under its own name."""
    QUERIES[function.__name__] = function, get_type_hints(function)["params"]
    return function


class Nothing(msgspec.Struct):
    """The parameters of a query that takes none."""
