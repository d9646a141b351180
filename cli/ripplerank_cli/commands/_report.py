"""What the commands that print a report share."""

import functools
import sys
from collections.abc import Callable, Mapping
from typing import Any

import click

from ripplerank_server.client import Api

from ..connection import with_api
from ..output import Form, Row, form_options, print_rows, printable

Command = Callable[..., None]
Show = Callable[..., None]
"""Fetches and prints a report. It takes what `_show` does after the `*`, and the report's parameters."""

_TABLE_ROWS = 20

site_option = click.option("--site", is_flag=True, help="Report on the whole site that URL is on.")
path_option = click.option("--path", metavar="PREFIX", help="Only pages under this prefix, such as /blog/.")


def table_options(function: Command) -> Command:
    """Adds the options of every table, and passes the command a `show`."""

    @click.option(
        "--limit",
        type=click.IntRange(0),
        help=f"Rows to print.  [default: {_TABLE_ROWS}, or all with --json or --csv]",
    )
    @click.option("--offset", type=click.IntRange(0), help="Rows to skip.")
    @click.option("--sort", metavar="COLUMN", help="Sort by this column, named as in --csv.")
    @click.option("--order", type=click.Choice(["desc", "asc"]), help="Highest or lowest first.")
    @form_options
    @with_api
    @functools.wraps(function)
    def command(api: Api, form: Form, **options: Any) -> None:
        paging = {name: options.pop(name) for name in ("limit", "offset", "sort", "order")}
        function(show=functools.partial(_show, api, form, **paging), **options)

    return command


def kind_options(function: Command) -> Command:
    """Adds --all, --internal and --external, and passes the command a `kind`, or None."""

    @click.option("--all", "every", is_flag=True, help="Links from other sites and from this one.")
    @click.option("--internal", is_flag=True, help="Only links from this site.")
    @click.option("--external", is_flag=True, help="Only links from other sites.")
    @functools.wraps(function)
    def command(every: bool, internal: bool, external: bool, **options: Any) -> None:
        kinds = [kind for kind, on in (("all", every), ("internal", internal), ("external", external)) if on]
        if len(kinds) > 1:
            raise click.UsageError("choose one of --all, --internal and --external")
        function(kind=kinds[0] if kinds else None, **options)

    return command


def subject(url: str, site: bool) -> dict[str, str]:
    return {"site" if site else "url": url}


def as_text(typed: str) -> str:
    """An argument with bytes that are no text in it cannot be sent as JSON."""
    return typed.encode(errors="replace").decode()


def typed_urls(arguments: tuple[str, ...]) -> list[str]:
    """The arguments, or for a lone - the lines of standard input."""
    if arguments == ("-",):
        return list(
            filter(None, map(str.strip, sys.stdin.buffer.read().decode("utf-8-sig", "replace").splitlines()))
        )
    return list(map(as_text, arguments))


def strength(value: float) -> str:
    return f"{value:,.3f}" if abs(value) >= 0.001 or not value else f"{value:.1e}"


def no_links(kind: str | None) -> str:
    return "No such links." if kind else "No links from other sites; --all adds those from its own."


def say(text: str) -> None:
    click.echo(printable(text))


def print_export(api: Api, form: Form, path: str, body: Any, /, **params: Any) -> None:
    """Print every row as it arrives. Only a terminal needs more care than the server has taken."""
    if sys.stdout.isatty():
        print_rows(api.lines(path, body, format="jsonl", **params), form, {})
    else:
        sys.stdout.buffer.writelines(
            api.parts(path, body, format="csv" if form == "csv" else "jsonl", **params)
        )
        sys.stdout.flush()


def _show(
    api: Api,
    form: Form,
    path: str,
    shown: Mapping[str, str],
    /,
    *,
    empty: str,
    above: Callable[[Row], str] = lambda _: "",
    noted: Callable[[Row], dict[str, Any]] = dict,
    body: Any = None,
    table_rows: int = _TABLE_ROWS,
    **params: Any,
) -> None:
    """For a table, `above` words the rest of the answer, `noted` adds to a row, and `empty` stands in for no rows."""
    if form != "table":
        print_export(api, form, path, body, **params)
        return
    if params["limit"] is None:
        params["limit"] = table_rows
    answer = api.get(path, **params) if body is None else api.post(path, body, **params)
    if answer.get("known") is False:
        say(f"{params.get('url') or answer['domain']} is not in the index.")
        if not answer["total"]:
            return
    if words := above(answer):
        say(words)
    if not answer["total"]:
        say(empty)
        return
    rows, sort = list(map(noted, answer["rows"])), params["sort"]
    # A column with nothing in it would only push the addresses off the screen.
    filled = {name: title for name, title in shown.items() if any(row[name] is not None for row in rows)}
    if sort and sort not in filled:
        filled = {sort: sort.replace("_", " ").capitalize(), **filled}
    if rows:
        _make_legible(rows, filled)
        print_rows(rows, form, filled)
    if len(rows) < answer["total"]:
        more = "--limit shows more, and --csv all"
        click.secho(f"{len(rows):,} of {answer['total']:,} rows; {more}.", dim=True, err=True)


def _make_legible(rows: list[dict[str, Any]], titles: dict[str, str]) -> None:
    """A table aligns text to the left, so numbers that become text are padded here."""
    numbers = {"passes": strength, "would_pass": strength, "reclaims": strength, "gain": "{:+.2f}".format}
    for name in numbers.keys() & titles.keys():
        texts = ["" if row[name] is None else numbers[name](row[name]) for row in rows]
        width = max(map(len, [titles[name], *texts]))
        titles[name] = titles[name].rjust(width)
        for row, text in zip(rows, texts, strict=True):
            row[name] = text.rjust(width)
    for name, separator in {"chain": " → ", "links_to": ", "}.items():
        for row in rows if name in titles else ():
            row[name] = separator.join(row[name])
