import sys
from collections.abc import Iterator
from itertools import batched
from typing import Any

import click

from ripplerank_scorer.view.rating import Rating
from ripplerank_server.client import Api

from ..arguments import typed_urls
from ..connection import with_api
from ..output import Form, form_options, print_rows, printable

_URLS_PER_REQUEST = 1000
_TABLE_COLUMNS = {
    "ur": "UR",
    "dr": "DR",
    "backlinks": "Backlinks",
    "ref_domains": "Ref. domains",
    "internal_links": "Internal",
    "url": "URL",
    "note": "",
}


@click.command("lookup")
@click.argument("typed", metavar="URL...", nargs=-1, required=True)
@form_options
@with_api
def command(api: Api, form: Form, typed: tuple[str, ...]) -> None:
    """Show the UR and DR of pages.

    With - as the only URL, read one from each line of standard input.
    """
    urls, errors = typed_urls(typed), []

    def rows() -> Iterator[dict[str, Any]]:
        for batch in batched(urls, _URLS_PER_REQUEST, strict=False):
            for row in api.post("/v1/ratings", {"urls": batch})["results"]:
                if "error" in row:
                    errors.append(row["error"])
                yield {**row, "note": _note(row)} if form == "table" else row

    print_rows(rows(), form, _TABLE_COLUMNS, (*Rating.__struct_fields__, "error"))
    for error in errors:
        click.echo(f"Error: {printable(error)}", err=True)
    sys.exit(1 if errors else 0)


def _note(row: dict[str, Any]) -> str:
    if "error" in row:
        return "not a web address"
    if row["redirects_to"]:
        return f"redirects to {row['redirects_to']}"
    return "deleted" if row["status"] == "gone" else "" if row["known"] else "not in the index"
