"""The parameters that reports share, and refusing a wrong one in plain words.

On the command line, a required parameter is an argument and any other is an option.
"""

import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, inspect

from ...errors import Refused

MAX_ROWS = 1000
NO_BOUND = 2**62
_WHOLE_PARAMETER = re.compile(r" - at `\$\.(\w+)`$")

_KINDS = {
    "all": "Links from other sites and from this one.",
    "internal": "Only links from this site.",
    "external": "Only links from other sites.",
}


def doc(description: str, **extra: Any) -> Meta:
    """A parameter's help. For the command line, `extra` may give a `metavar`, or `flags` to stand for the values."""
    return Meta(description=description, extra=extra)


Count = Annotated[int, Meta(ge=0, le=NO_BOUND)]
Format = Literal["json", "jsonl", "csv"]
PathPrefix = Annotated[str, doc("Only pages under this prefix, such as /blog/.", metavar="PREFIX")]
LinkKindParam = Annotated[Literal["external", "internal", "all"] | None, doc("Which links.", flags=_KINDS)]


class Paging(Struct, kw_only=True, forbid_unknown_fields=True):
    limit: Annotated[Count | None, doc("Rows to give.")] = None
    offset: Annotated[Count, doc("Rows to skip.")] = 0
    sort: Annotated[str | None, doc("Sort by this column, named as in CSV.", metavar="COLUMN")] = None
    order: Annotated[Literal["desc", "asc"] | None, doc("Highest or lowest first.")] = None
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
    if isinstance(kind, inspect.Metadata):
        return plain_type(kind.type)
    return plain_type(kind.types[0]) if isinstance(kind, inspect.UnionType) else kind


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
