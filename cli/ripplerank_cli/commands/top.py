from typing import Any

import click

from ..output import Row
from ._report import Show, path_option, table_options

_SHOWN = {"ur": "UR", "depth": "Depth", "internal_links": "Internal", "backlinks": "Backlinks", "url": "URL"}


@click.command("top")
@click.argument("site")
@path_option
@click.option("--orphans", is_flag=True, help="Only pages that no page of the site links to.")
@click.option("--min-depth", type=click.IntRange(0), help="Only pages at least this many clicks from home.")
@table_options
def command(show: Show, **params: Any) -> None:
    """List a site's pages by UR, with their click depth."""
    show("/v1/top", _SHOWN, empty="No such pages.", above=_home, **params)


def _home(answer: Row) -> str:
    return (
        "Pages of {domain}, with their depth in clicks from {home}".format_map(answer)
        if answer["home"]
        else ""
    )
