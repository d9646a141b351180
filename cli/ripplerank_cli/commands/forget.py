import sys

import click
import msgspec

from ripplerank_server.client import Api

from ..connection import with_api
from ..output import Form, form_options, print_rows, printable


@click.command("forget")
@click.argument("site")
@click.option("--dry-run", is_flag=True, help="Report what would be removed, and change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask first, at a terminal.")
@form_options
@with_api
def command(api: Api, form: Form, site: str, dry_run: bool, yes: bool) -> None:
    """Erase a site: its links in and out, its baseline and its past.

    SITE is a whole domain, such as example.com.
    """
    # Listing the commands should not wait for the URL parser to load.
    from ripplerank_ingest.events import BadEvent
    from ripplerank_ingest.forget import Forgotten, forget
    from ripplerank_ingest.identity import BadUrl, default_identity

    def describe(found: Forgotten) -> str:
        links = f"own links: {found.links:,}, backlinks: {found.backlinks:,}"
        baseline = "none" if found.baseline is None else f"{found.baseline:g}"
        return f"{found.domain} ({links}, baseline: {baseline})"

    def agreed(found: Forgotten) -> bool:
        if dry_run or yes or not sys.stdin.isatty():
            return not dry_run
        return click.confirm(f"Forget {describe(found)}?", abort=True, err=True)

    try:
        found = forget(site, api, default_identity(), agreed)
    except (BadUrl, BadEvent) as error:
        raise click.ClickException(printable(str(error))) from None
    if form != "table":
        print_rows([msgspec.to_builtins(found)], form, {})
    elif found == Forgotten(found.domain):
        past = f"Any lost links and history of it {'would be' if dry_run else 'are'} forgotten."
        click.echo(f"The index holds no link or baseline of {found.domain}. {past}")
    else:
        click.echo(f"{'Would forget' if dry_run else 'Forgot'} {describe(found)}.")
