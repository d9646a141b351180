"""From a report's parameters to a command's arguments and options."""

from collections.abc import Iterator
from typing import Any

import click
from msgspec import inspect

from ripplerank_scorer.reports.parts.declare import Report
from ripplerank_scorer.reports.parts.params import NO_BOUND, Paging, plain_type
from ripplerank_server.client import Api

from ..arguments import as_text, typed_urls
from ..connection import with_api
from ..output import Form, form_options
from .printing import print_report


def report_command(report: Report) -> click.Command:
    fields = {field.name: field for field in report.parameters if field.name != "format"}
    takes_either = {"url", "site"} <= fields.keys()
    own: list[click.Parameter] = []
    if takes_either:
        del fields["url"], fields["site"]
        own.append(click.Argument(["url"]))
        own.append(click.Option(["--site"], is_flag=True, help="Report on the whole site that URL is on."))
    for field in sorted(fields.values(), key=lambda field: field.name in Paging.__struct_fields__):
        own += _parameters(report, field)

    @form_options
    @with_api
    def run(api: Api, form: Form, **given: Any) -> None:
        params = {name: _value(field, given) for name, field in fields.items()}
        if takes_either:
            params["site" if given["site"] else "url"] = given["url"]
        print_report(report, api, form, params)

    return click.command(report.name, params=own, help=report.help)(run)


def _parameters(report: Report, field: inspect.Field) -> Iterator[click.Parameter]:
    kind, option = plain_type(field.type), f"--{field.name.replace('_', '-')}"
    if field.required and isinstance(kind, inspect.ListType):
        metavar = f"{field.name.removesuffix('s').upper()}..."
        yield click.Argument([field.name], nargs=-1, required=True, metavar=metavar)
    elif field.required:
        yield click.Argument([field.name])
    elif flags := _note(field, "flags"):
        yield from (click.Option([f"--{flag}"], is_flag=True, help=help) for flag, help in flags.items())
    else:
        help = _note(field, "description")
        if field.name == "limit":
            help += f"  [default: {report.rows_shown:,}, or all with --json or --csv]"
        settings = _kind_of_option(kind, field.default)
        yield click.Option([option], help=help, metavar=_note(field, "metavar"), **settings)


def _kind_of_option(kind: inspect.Type, default: Any) -> dict[str, Any]:
    match kind:
        case inspect.BoolType():
            return {"is_flag": True}
        case inspect.IntType(ge=least, le=most):
            numbers = click.IntRange(least, None if most == NO_BOUND else most)
            return {"type": numbers, "default": default or None, "show_default": True}
        case inspect.LiteralType(values):
            return {"type": click.Choice(values)}
        case _:
            return {}


def _value(field: inspect.Field, given: dict[str, Any]) -> Any:
    if flags := _note(field, "flags"):
        chosen = [flag for flag in flags if given[flag]]
        if len(chosen) > 1:
            *others, last = (f"--{flag}" for flag in flags)
            raise click.UsageError(f"choose one of {', '.join(others)} and {last}")
        return chosen[0] if chosen else None
    value = given[field.name]
    if isinstance(value, tuple):
        return typed_urls(value)
    return as_text(value) if isinstance(value, str) else value


def _note(field: inspect.Field, name: str) -> Any:
    """What a parameter's `Meta` says under this name, or None."""
    if isinstance(field.type, inspect.Metadata):
        return {**(field.type.extra_json_schema or {}), **(field.type.extra or {})}.get(name)
    return None
