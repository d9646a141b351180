import functools
from typing import Any

import click

from ..output import Row
from ._report import Show, path_option, table_options

_SHOWN = {"gain": "Gain", "ur_after": "New UR", "ur": "Source UR", "links": "Links", "source": "Source"}


@click.command("opportunities")
@click.argument("url")
@path_option
@click.option("--sitewide", is_flag=True, help="List the pages that the whole site links to instead.")
@table_options
def command(show: Show, **params: Any) -> None:
    """List the internal links that would lift a page most."""
    above = functools.partial(_state, params["sitewide"])
    show("/v1/opportunities", _SHOWN, empty="No page could add a link.", above=above, **params)


def _state(sitewide: bool, answer: Row) -> str:
    apart = f" Sitewide pages set apart: {answer['set_apart']:,}; --sitewide lists them."
    return f"UR {answer['ur']} now.{apart if answer['set_apart'] and not sitewide else ''}"
