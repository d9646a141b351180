import click

from ripplerank_server.client import Api

from ..connection import with_stored_api
from ..output import Form, form_options, print_rows, progress


@click.command("verify")
@form_options
@with_stored_api
def command(api: Api, form: Form) -> None:
    """Check every rating by solving again with another method.

    Fails if any rating that lookups serve is more than 0.1 from the exact one.
    """
    with progress("none") as bar:
        bar.add_task("Solving from nothing", total=None)
        verdict = api.post("/v1/verify")
    if form == "table":
        click.echo(
            "Checked {pages:,} pages and {domains:,} domains, with {links:,} links.\n"
            "Largest error: {largest_error:.4f} (UR {largest_ur_error:.4f}, DR {largest_dr_error:.4f}). "
            "The limit is 0.1, rounding included.".format_map(verdict)
        )
    else:
        print_rows([verdict], form, {})
    if not verdict["ok"]:
        raise click.ClickException("a rating is off by more than 0.1; please report this, with an export")
