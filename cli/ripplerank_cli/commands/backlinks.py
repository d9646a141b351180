import click

from ..output import Row
from ._report import Show, kind_options, no_links, site_option, strength, subject, table_options

_SHOWN = {"passes": "Passes", "ur": "UR", "dr": "DR", "first_seen": "First seen", "source": "Source"}


@click.command("backlinks")
@click.argument("url")
@site_option
@kind_options
@table_options
def command(show: Show, url: str, site: bool, kind: str | None) -> None:
    """List the links to a page, and the strength that each passes.

    With --all, the page's base and what they pass add up to the strength behind its UR.
    """
    show(
        "/v1/backlinks",
        _SHOWN | ({"target": "Target"} if site else {}) | {"rel": "Rel", "anchor": "Anchor"},
        empty=no_links(kind),
        above=lambda answer: "" if site else _strength(answer),
        kind=kind,
        **subject(url, site),
    )


def _strength(answer: Row) -> str:
    total, base = answer["strength"], answer["base"]
    return f"Strength {strength(total)} = base {strength(base)} + all links {strength(max(total - base, 0))}"
