import click

from ._report import Show, kind_options, site_option, subject, table_options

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
    empty = "No such links." if kind else "No links from other sites; --all adds those from its own."
    show("/v1/anchors", _SHOWN, empty=empty, kind=kind, **subject(url, site))
