"""The parameters that reports share, and refusing a wrong one in plain words.

A parameter's description is its help, both in OpenAPI and on the command line. There, a required parameter is an
argument and any other is an option. `extra` may give an option's `metavar`, or `flags` to stand for its values.
"""

import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, inspect

from ...errors import Refused

MAX_ROWS = 1000
NO_BOUND = 2**62
_WHOLE_PARAMETER = re.compile(r" - at `\$\.(\w+)`$")

Count = Annotated[int, Meta(ge=0, le=NO_BOUND)]
Format = Literal["json", "jsonl", "csv"]
PathPrefix = Annotated[
    str, Meta(description="Only pages under this prefix, such as /blog/.", extra={"metavar": "PREFIX"})
]
LinkKindParam = Annotated[
    Literal["external", "internal", "all"] | None,
    Meta(
        extra={
            "flags": {
                "all": "Links from other sites and from this one.",
                "internal": "Only links from this site.",
                "external": "Only links from other sites.",
            }
        }
    ),
]


class Paging(Struct, kw_only=True, forbid_unknown_fields=True):
    limit: Annotated[Count | None, Meta(description="Rows to give.")] = None
    offset: Annotated[Count, Meta(description="Rows to skip.")] = 0
    sort: Annotated[
        str | None, Meta(description="Sort by this column, named as in CSV.", extra={"metavar": "COLUMN"})
    ] = None
    order: Annotated[Literal["desc", "asc"] | None, Meta(description="Highest or lowest first.")] = None
    format: Format = "json"


class OfSite(Paging, kw_only=True):
    site: str


class OfPageOrSite(Paging, kw_only=True):
    # A command takes these two as the argument URL and the flag --site.
    url: str | None = None
    site: str | None = None


def parse[P: Struct](params: dict[str, Any], kind: type[P]) -> P:
    """Raises `Refused`."""
    try:
        return msgspec.convert(params, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Refused(_fault(params, kind, str(error))) from None


def plain_type(kind: inspect.Type) -> inspect.Type:
    """A parameter's type, without its description and without null."""
    match kind:
        case inspect.Metadata(inner):
            return plain_type(inner)
        case inspect.UnionType(types):
            return plain_type(types[0])
        case _:
            return kind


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
    match plain_type(kind):
        case inspect.LiteralType(values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.IntType(ge=least, le=most):
            return f"a whole number from {least} {'up' if most == NO_BOUND else f'to {most:,}'}"
        case inspect.ListType(min_length=least, max_length=most):
            return f"a JSON list of {least or 0} to {most:,} items"
        case inspect.BoolType():
            return "true or false"
        case _:
            return "text"
