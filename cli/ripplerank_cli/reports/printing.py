"""Fetching a report and printing it."""

import sys
from typing import Any

import click

from ripplerank_scorer.reports.parts.declare import Json, Listing, Report
from ripplerank_server.client import Api

from ..output import Form, print_rows, printable

_TITLES = {
    "ur": "UR",
    "dr": "DR",
    "url": "URL",
    "ref_domains": "Ref. domains",
    "internal_links": "Internal",
    "note": "",
}


def say(text: str) -> None:
    click.echo(printable(text))


def print_export(api: Api, form: Form, path: str, body: Any, /, **params: Any) -> None:
    """Print every row as it arrives. Only a terminal needs more care than the server has taken."""
    if sys.stdout.isatty():
        print_rows(api.lines(path, body, format="jsonl", **params), form, {})
    else:
        format = "csv" if form == "csv" else "jsonl"
        sys.stdout.buffer.writelines(api.parts(path, body, format=format, **params))
        sys.stdout.flush()


def print_report(report: Report, api: Api, form: Form, params: dict[str, Any]) -> None:
    given = {name: value for name, value in params.items() if value is not None}
    if report.fields and form == "table":
        given.setdefault("limit", report.rows_shown)
    body, query = (given, {}) if report.method == "POST" else (None, given)
    if report.fields and form != "table":
        print_export(api, form, report.path, body, **query)
        return
    answer = api.get(report.path, **query) if body is None else api.post(report.path, body)
    if form != "table":
        print_rows([_flattened(answer) if form == "csv" else answer], form, {})
        return
    if report.fields and answer.get("known") is False:
        say(f"{params.get('url') or answer['domain']} is not in the index.")
        if not answer["total"]:
            return
    listing = report.listing(answer, params) if callable(report.listing) else report.listing
    assert listing
    for line in listing.heading:
        say(line)
    if rows := answer["rows"] if listing.rows is None else listing.rows:
        _print_table(report, listing, [dict(row) for row in rows], params.get("sort"))
    if report.fields and not answer["total"]:
        say(listing.empty)
    elif report.fields and len(rows) < answer["total"]:
        more = "--limit shows more, and --csv all"
        click.secho(f"{len(rows):,} of {answer['total']:,} rows; {more}.", dim=True, err=True)


def _flattened(answer: Json) -> Json:
    """The fields of nested objects become columns such as `site_pages`."""
    groups = {group: value for group, value in answer.items() if isinstance(value, dict)}
    parts = {f"{group}_{name}": value for group in groups for name, value in groups[group].items()}
    return {name: value for name, value in answer.items() if name not in groups} | parts


def _print_table(report: Report, listing: Listing, rows: list[dict[str, Any]], sort: str | None) -> None:
    # A column with nothing in it would only push the addresses off the screen.
    names = [name for name in listing.shown.split() if any(row[name] is not None for row in rows)]
    if sort and sort not in names:
        names.insert(0, sort)
    titles = {name: _TITLES.get(name, name.replace("_", " ").capitalize()) for name in names}
    for name, column in (report.fields or {}).items():
        if column.title and name in titles:
            titles[name] = column.title
        if column.text and name in titles:
            texts = ["" if row[name] is None else column.text(row[name]) for row in rows]
            # A table aligns text to the left, so numbers that become text are padded here.
            width = max(map(len, [titles[name], *texts])) if column.sort else 0
            titles[name] = titles[name].rjust(width)
            for row, text in zip(rows, texts, strict=True):
                row[name] = text.rjust(width)
    print_rows(rows, "table", titles)
