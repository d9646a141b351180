from typing import Any

import click

from ._report import Show, table_options

_SHOWN = {"ur": "UR", "hops": "Hops", "outcome": "Outcome", "url": "URL", "chain": "Chain"}


@click.command("redirects")
@click.argument("site")
@click.option("--all", is_flag=True, help="Also those that reach a live page in one hop.")
@table_options
def command(show: Show, **params: Any) -> None:
    """List redirect chains and loops, and redirects to deleted pages."""
    empty = "No redirects." if params["all"] else "No faulty redirects; --all lists the sound ones too."
    show("/v1/redirects", _SHOWN, empty=empty, **params)
