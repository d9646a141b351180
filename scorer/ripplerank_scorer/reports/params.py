"""Registering a report, so that a wrong parameter is refused in plain words."""

import re
from collections.abc import Callable
from typing import Any, get_type_hints

import msgspec
from msgspec import inspect

from ..errors import Refused
from ..index import Index
from ..queries.registry import query

_WHOLE_PARAMETER = re.compile(r" - at `\$\.(\w+)`$")
_NO_BOUND = 2**62


def report[R: Callable[..., Any]](function: R) -> R:
    """Register a function of `(index, params)` as a query."""
    kind = get_type_hints(function)["params"]

    def ask(index: Index, params: dict[str, Any]) -> Any:
        try:
            converted = msgspec.convert(params, kind, strict=False)
        except msgspec.ValidationError as error:
            raise Refused(_fault(params, kind, str(error))) from None
        return function(index, converted)

    ask.__name__ = function.__name__
    query(ask)
    return function


def _fault(params: dict[str, Any], kind: type[msgspec.Struct], message: str) -> str:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    for name in params:
        if name not in fields:
            return f"this report has no parameter {name[:50]!r}; it takes {', '.join(sorted(fields))}"
    for name, field in fields.items():
        if field.required and name not in params:
            return f"this report needs `{name}`"
    if match := _WHOLE_PARAMETER.search(message):
        return f"`{match[1]}` must be {_describe(inspect.type_info(fields[match[1]].type))}"
    return message  # It names the place within a list.


def _describe(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType(types):
            return " or ".join(_describe(one) for one in types if not isinstance(one, inspect.NoneType))
        case inspect.LiteralType(values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.IntType(ge=least, le=most):
            return f"a whole number from {least} {'up' if most == _NO_BOUND else f'to {most:,}'}"
        case inspect.ListType(min_length=least, max_length=most):
            return f"a JSON list of {least or 0} to {most:,} items"
        case inspect.BoolType():
            return "true or false"
        case _:
            return "text"
