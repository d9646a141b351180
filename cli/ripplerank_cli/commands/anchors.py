from typing import Any

import click

from ..output import Row
from ._report import Show, kind_options, no_links, site_option, subject, table_options

_SHOWN = {
    "links": "Links",
    "followed": "Followed",
    "domains": "Domains",
    "passes": "Passes",
    "anchor": "Anchor",
}


@click.command("anchors")
@click.argument("url")
@site_option
@kind_options
@table_options
def command(show: Show, url: str, site: bool, kind: str | None) -> None:
    """List the commonest anchors of the links to a page."""
    show("/v1/anchors", _SHOWN, empty=no_links(kind), noted=_noted, kind=kind, **subject(url, site))


def _noted(row: Row) -> dict[str, Any]:
    return {**row, "anchor": row["anchor"] or "(none)"}
