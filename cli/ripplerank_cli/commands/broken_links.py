from typing import Any

import click

from ._report import Show, table_options

_SHOWN = {
    "passes": "Passes",
    "source": "Source",
    "status": "Status",
    "target": "Target",
    "ends_at": "Ends at",
}


@click.command("broken-links")
@click.argument("site")
@click.option("--status", type=click.Choice(["gone", "redirect"]), help="Only links to such pages.")
@table_options
def command(show: Show, **params: Any) -> None:
    """List internal links to deleted or redirected pages."""
    show("/v1/broken-links", _SHOWN, empty="No link within the site leads to such a page.", **params)
