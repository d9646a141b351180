import click

from ._report import Show, as_text, table_options

_SHOWN = {"dr": "DR", "would_pass": "Would pass", "domain": "Domain", "links_to": "Links to"}


@click.command("gap")
@click.argument("site")
@click.argument("competitors", metavar="COMPETITOR...", nargs=-1, required=True)
@table_options
def command(show: Show, site: str, competitors: tuple[str, ...]) -> None:
    """List the domains that link to competitors and not to a site."""
    body = {"site": as_text(site), "competitors": list(map(as_text, competitors))}
    show("/v1/gap", _SHOWN, empty="No domain links to them alone.", body=body)
