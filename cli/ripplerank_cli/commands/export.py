import itertools
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from ripplerank_scorer.store.manifest import DEFAULT_ASSUMED_LINKS
from ripplerank_scorer.view.rating import Rating
from ripplerank_server.client import Api

from ..connection import with_stored_api
from ..output import Form, csv_parts, form_options, printable
from ..saving import STANDARD_OUTPUT, save

_GZIP = 16 + zlib.MAX_WBITS


@click.command("export")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path), default="-")
@click.option(
    "--ratings", is_flag=True, help="Write every rating in place of the events: CSV, unless --json."
)
@click.option("--site", help="Write only this site's events, and the links into it.")
@form_options
@with_stored_api
def command(api: Api, form: Form, file: Path, ratings: bool, site: str | None) -> None:
    """Write all links as events, or all ratings as CSV.

    Importing the events into a new data folder gives the same ratings. FILE must not exist yet, and is
    compressed if its name ends in .gz. Without it, the export goes to standard output.
    """
    ratings = ratings or form == "csv" or file.name.lower().endswith((".csv", ".csv.gz"))
    if ratings and site is not None:
        raise click.UsageError("--site is for events; for a site's ratings, use `ripplerank top SITE --csv`")
    if not ratings:
        parts = api.blocks("/v1/export", site=site)
    elif form == "json":
        parts = api.blocks("/v1/export/ratings")
    else:
        parts = map(str.encode, csv_parts(api.lines("/v1/export/ratings"), Rating.__struct_fields__))

    if file == STANDARD_OUTPUT:
        save(_for_terminal(parts) if sys.stdout.isatty() else parts, file)
    else:
        save(_gzipped(parts) if file.suffix.lower() == ".gz" else parts, file)
    if not ratings and (assumed := api.get("/v1/status")["assumed_links"]) != DEFAULT_ASSUMED_LINKS:
        click.echo(f"For the same ratings, import it into `serve --assumed-links {assumed}`.", err=True)


def _gzipped(parts: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(1, wbits=_GZIP)
    yield from map(compressor.compress, parts)
    yield compressor.flush()


def _for_terminal(parts: Iterable[bytes]) -> Iterator[bytes]:
    for line in itertools.chain.from_iterable(map(bytes.splitlines, parts)):
        yield printable(line.decode()).encode() + b"\n"
