from typing import Any

import click

from ._report import Show, path_option, table_options

_SHOWN = {
    "ur": "UR",
    "reclaims": "Reclaims",
    "backlinks": "Backlinks",
    "internal_links": "Internal",
    "url": "URL",
}


@click.command("broken")
@click.argument("site")
@path_option
@table_options
def command(show: Show, **params: Any) -> None:
    """List deleted pages that still have links, by what a redirect would reclaim."""
    show("/v1/broken", _SHOWN, empty="No deleted page has links.", **params)
