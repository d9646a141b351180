from typing import Any

import click

from ..output import Row
from ._report import Show, kind_options, site_option, subject, table_options

_SHOWN = {"day": "Day", "change": "Change", "passes": "Passes", "ur": "UR", "dr": "DR", "source": "Source"}


@click.command("changes")
@click.argument("url")
@site_option
@click.option(
    "--days", type=click.IntRange(1, 365), default=30, show_default=True, help="How far to look back."
)
@click.option("--change", type=click.Choice(["won", "lost"]), help="Only the links won, or those lost.")
@kind_options
@table_options
def command(show: Show, url: str, site: bool, **params: Any) -> None:
    """List the links won and lost lately, beside the rating's move."""
    shown = _SHOWN | ({"target": "Target"} if site else {}) | {"anchor": "Anchor"}
    show("/v1/changes", shown, empty="No links won or lost.", above=_move, **subject(url, site), **params)


def _move(answer: Row) -> str:
    words = "Since {since}: UR {before[ur]} → {now[ur]}, DR {before[dr]} → {now[dr]}; links won {won:,}, lost {lost:,}."
    if answer["lost_since"] > answer["since"]:
        words += " Some losses from before {lost_since} have been forgotten."
    return words.format_map(answer)
