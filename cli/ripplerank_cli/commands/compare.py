from typing import Any

import click

from ..output import Row
from ._report import Show, table_options, typed_urls

_SHOWN = {
    "ur": "UR",
    "dr": "DR",
    "backlinks": "Backlinks",
    "ref_domains": "Ref. domains",
    "links": "Links",
    "would_pass": "Would pass",
    "url": "URL",
    "note": "",
}


@click.command("compare")
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@table_options
def command(show: Show, urls: tuple[str, ...]) -> None:
    """Compare up to 1,000 pages, and what a link from each would pass.

    With - as the only URL, read one from each line of standard input.
    """
    listed = typed_urls(urls)
    show(
        "/v1/compare",
        _SHOWN,
        empty="No addresses were given.",
        noted=_noted,
        body={"urls": listed},
        table_rows=len(listed),
    )


def _noted(row: Row) -> dict[str, Any]:
    if not row["known"]:
        return {**row, "note": row["error"] or "not in the index"}
    return {**row, "note": {"gone": "deleted", "redirect": "redirects"}.get(row["status"])}
