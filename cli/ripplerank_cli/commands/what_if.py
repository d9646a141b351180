from typing import BinaryIO

import click

from ripplerank_ingest import events as ev
from ripplerank_ingest.limits import MAX_MESSAGE_BYTES
from ripplerank_server.client import Api

from ..arguments import as_text
from ..connection import with_api
from ..output import Form, form_options, print_rows, printable
from ..reports.printing import print_export, say

Pairs = tuple[tuple[str, str], ...]

_TITLES = {"pages": "Page", "winners": "Biggest winners", "losers": "Biggest losers", "sites": "Site (DR)"}


@click.command("what-if")
@click.option("--add", nargs=2, multiple=True, metavar="SOURCE TARGET", help="Add a link.")
@click.option("--remove", nargs=2, multiple=True, metavar="SOURCE TARGET", help="Remove a link.")
@click.option("--delete", multiple=True, metavar="URL", help="Delete a page.")
@click.option("--redirect", nargs=2, multiple=True, metavar="URL TARGET", help="Redirect a page.")
@click.option("--events", "file", type=click.File("rb"), help="Try the events in this JSON Lines file first.")
@click.option("--watch", multiple=True, metavar="URL", help="Show this page too.")
@click.option(
    "--limit", type=click.IntRange(0), default=10, show_default=True, help="Winners and losers to show."
)
@form_options
@with_api
def command(
    api: Api,
    form: Form,
    add: Pairs,
    remove: Pairs,
    delete: tuple[str, ...],
    redirect: Pairs,
    file: BinaryIO | None,
    watch: tuple[str, ...],
    limit: int,
) -> None:
    """Show the ratings before and after a change, without making it.

    Each option may be given many times. Links are removed, then added; pages are then deleted, then redirected.
    """
    events = [
        *(_read(file) if file else ()),
        *(ev.LinkRemoved(as_text(source), as_text(target)) for source, target in remove),
        *(ev.LinkAdded(as_text(source), as_text(target)) for source, target in add),
        *(ev.PageDeleted(as_text(url)) for url in delete),
        *(ev.PageRedirected(as_text(url), as_text(target)) for url, target in redirect),
    ]
    if not events:
        raise click.UsageError("say what to try, with --add, --remove, --delete, --redirect or --events")
    body = {"events": events, "urls": list(map(as_text, watch)), "limit": limit}
    if form != "table":
        print_export(api, form, "/v1/what-if", body)
        return
    answer = api.post("/v1/what-if", body)
    for group, title in _TITLES.items():
        if answer[group]:
            rows = [
                {**row, "change": f"{row['change']:+6.1f}" if row["change"] else ""} for row in answer[group]
            ]
            shown = {"before": "Before", "after": "After", "change": "Change"}
            print_rows(rows, form, shown | {"domain" if group == "sites" else "url": title})
            say("")
    moved = f"{answer['moved_pages']:,} UR and {answer['moved_sites']:,} DR"
    say(f"Ratings that would move: {moved}. Nothing was changed.")


def _read(file: BinaryIO) -> list[ev.Event]:
    lines = file.read(MAX_MESSAGE_BYTES + 1)
    if len(lines) > MAX_MESSAGE_BYTES:
        raise click.ClickException(
            f"--events takes at most {MAX_MESSAGE_BYTES >> 20} MiB; try a smaller change"
        )
    decoded = ev.decode_events(lines)
    for reject in decoded.rejected:
        raise click.ClickException(printable(f"line {reject.line} of --events: {reject.error}"))
    return decoded.events
