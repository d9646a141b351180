import click

from ..output import Row
from ._report import Show, site_option, strength, subject, table_options

_SHOWN = {"passes": "Passes", "dr": "DR", "links": "Links", "domain": "Domain"}
_PARTS = {"base": "base", "internal": "internal links", "top_up": "baseline's top-up"}


@click.command("domains")
@click.argument("url")
@site_option
@table_options
def command(show: Show, url: str, site: bool) -> None:
    """List referring domains, and the strength that each passes."""
    show("/v1/domains", _SHOWN, empty="No referring domains.", above=_sum, **subject(url, site))


def _sum(answer: Row) -> str:
    parts = [f"{words} {strength(answer[name])}" for name, words in _PARTS.items() if answer[name]]
    if answer["total"]:
        parts.append(f"domains {strength(answer['strength'] - sum(answer[name] for name in _PARTS))}")
    return f"Strength {strength(answer['strength'])} = {' + '.join(parts)}"
