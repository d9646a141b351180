import math
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import batched
from typing import Any, get_args

import click

from ripplerank_ingest.crawl.settings import CrawlSettings, Within
from ripplerank_ingest.crawl.summary import CrawlSummary
from ripplerank_server.client import Api

from ..connection import with_api
from ..output import Form, Row, form_options, print_rows, printable, progress

_Command = Callable[..., None]

_DEFAULT = CrawlSettings()
_POSITIVE = click.FloatRange(0, min_open=True)
_URLS_PER_REQUEST = 1000
_TOP_PAGES = 10
_EXAMPLES = 5
_MAX_NOTES = 20
_JSON_FIELDS = (
    *("files", "redirects", "gone", "links_added", "links_removed"),
    *("skipped", "stopped", "waiting", "notes"),
)
_TITLES = {"ur": "UR", "dr": "DR", "backlinks": "Backlinks", "internal_links": "Internal", "url": "Top pages"}
_SKIPS = {
    "robots": "forbidden by robots.txt",
    "private": "at a private address that was not named",
    "depth": "past --max-depth",
    "excluded": "matching --exclude",
}
_STOPS = {
    "max_pages": "Stopped at the page limit, with {} left. Raise --max-pages, or --exclude a trap.",
    "max_seconds": "Stopped at the time limit, with {} left. Raise --max-time or --rate.",
    "interrupted": "Interrupted, with {} left. What was crawled is kept.",
}


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ValueError(f"{text!r} is no regular expression: {error}; write ? as \\?") from None


def _finite(ctx: click.Context, param: click.Parameter, number: float) -> float:
    if not math.isfinite(number):
        raise click.BadParameter(f"{number} is not a finite number")
    return number


def _one_line(ctx: click.Context, param: click.Parameter, text: str) -> str:
    if not text.isprintable():
        raise click.BadParameter("it must be one line of printable text")
    return text


def _number(name: str, field: str, kind: Any, metavar: str, help: str) -> Callable[[_Command], _Command]:
    option = partial(click.option, default=getattr(_DEFAULT, field), show_default=True, callback=_finite)
    return option(name, field, type=kind, metavar=metavar, help=help)


@click.command("crawl")
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option(
    "--within",
    type=click.Choice(get_args(Within)),
    default=_DEFAULT.within,
    show_default=True,
    help="How much around each URL to crawl.",
)
@click.option("--exclude", metavar="REGEX", multiple=True, type=_pattern, help="Do not fetch matching URLs.")
@_number("--max-pages", "max_pages", click.IntRange(1), "N", "Stop after this many pages.")
@_number("--max-depth", "max_depth", click.IntRange(0), "N", "Follow at most this many links from a URL.")
@_number("--max-time", "max_seconds", _POSITIVE, "SECONDS", "Stop after this long.")
@_number("--max-body", "max_body_mib", click.FloatRange(0.001, 1024), "MIB", "Give up on a larger page.")
@_number("--timeout", "timeout_seconds", _POSITIVE, "SECONDS", "Give up on a slower page.")
@_number(
    "--rate", "requests_per_second", click.FloatRange(0), "N", "Requests a second to one host; 0 is no limit."
)
@_number("--connections", "connections", click.IntRange(1, 256), "N", "Requests at once to one host.")
@click.option("--ignore-robots", is_flag=True, help="Ignore the rules of robots.txt, on a site of your own.")
@click.option("--accept-loss", is_flag=True, help="Take the answers of a site even if it seems to be down.")
@click.option("--user-agent", default=_DEFAULT.user_agent, callback=_one_line, help="The User-Agent header.")
@form_options
@with_api
def command(api: Api, form: Form, urls: tuple[str, ...], ignore_robots: bool, **options: Any) -> None:
    """Crawl sites and rate their pages.

    Run it again to bring the index up to date: links that are gone are removed, and pages that answer 404 or
    410 are marked deleted. A site that seems to be down is left as it was. Ctrl-C keeps what was crawled.
    """
    # Listing the commands should not wait for aiohttp to load.
    from ripplerank_ingest.crawl.crawler import Crawl
    from ripplerank_ingest.identity import BadUrl, default_identity

    settings = CrawlSettings(obey_robots=not ignore_robots, **options)
    with progress() as display:
        bar = display.add_task("Crawling")
        told = 0

        def show(summary: CrawlSummary) -> None:
            nonlocal told
            display.update(bar, completed=summary.visited, total=summary.visited + summary.waiting)
            for note in summary.notes[told:_MAX_NOTES]:
                display.console.out(printable(note), highlight=False)
            told = len(summary.notes)

        try:
            summary = Crawl(urls, api, default_identity(), settings, show).run()
        except BadUrl as error:
            raise click.ClickException(printable(str(error))) from None
        show(summary)

    ratings = _ratings(api, summary.live)
    top = ratings[:_TOP_PAGES]
    failed = [{"url": url, "error": cause} for url, cause in summary.failed]
    if form == "json":
        outages = [{"host": host, "error": message} for host, message in summary.outages.items()]
        print_rows([{**_counts(summary), "failed": failed, "outages": outages, "top": top}], form, {})
    elif form == "csv":
        print_rows([*ratings, *failed], form, {}, ("url", "ur", "dr", "backlinks", "internal_links", "error"))
    elif summary.visited > len(summary.missed) or summary.live or not summary.missed:
        _print_summary(summary, top)
    for url, cause in summary.missed:
        click.echo(printable(f"Error: cannot crawl {url}: {cause}"), err=True)
    for message in summary.outages.values():
        click.echo(printable(f"Error: {message}"), err=True)
    sys.exit(130 if summary.stopped == "interrupted" else 1 if summary.missed or summary.outages else 0)


def _ratings(api: Api, urls: list[str]) -> list[Row]:
    """Return the pages' ratings, the best first."""
    groups = batched(urls, _URLS_PER_REQUEST, strict=False)
    rows = [row for group in groups for row in api.post("/v1/ratings", {"urls": group})["results"]]
    return sorted(rows, key=lambda row: (-row["ur"], row["url"]))


def _counts(summary: CrawlSummary) -> Row:
    fields = {name: getattr(summary, name) for name in _JSON_FIELDS}
    return {"pages": len(summary.live), **fields, "seconds": round(summary.seconds, 2)}


def _print_summary(summary: CrawlSummary, top: list[Row]) -> None:
    kinds = (
        (summary.redirects, "redirect", "redirects"),
        (summary.gone, "page gone", "pages gone"),
        (summary.files, "other file", "other files"),
    )
    others = [_count(number, one, many) for number, one, many in kinds if number]
    also = f", and found {', '.join(others)}" if others else ""
    click.echo(f"Crawled {_count(len(summary.live))} in {summary.seconds:,.1f} s{also}.")
    click.echo(f"Links: {summary.links_added:,} added, {summary.links_removed:,} removed.")
    for skip, number in summary.skipped.most_common():
        click.echo(f"Skipped {_count(number)} {_SKIPS[skip]}.")
    if summary.stopped:
        click.echo(_STOPS[summary.stopped].format(_count(summary.waiting, "known page", "known pages")))

    by_cause = defaultdict(list)
    for url, cause in summary.failed:
        by_cause[cause].append(url)
    if by_cause:
        click.echo(f"\n{_count(len(summary.failed))} failed, and nothing was changed there:")
    for cause, urls in sorted(by_cause.items(), key=lambda item: -len(item[1])):
        more = [f"and {len(urls) - _EXAMPLES:,} more; --csv lists all"] if len(urls) > _EXAMPLES else []
        click.echo("\n    ".join(map(printable, [f"  {cause}", *urls[:_EXAMPLES], *more])))
    if top:
        click.echo()
        print_rows(top, "table", _TITLES)


def _count(number: int, one: str = "page", many: str = "pages") -> str:
    return f"{number:,} {one if number == 1 else many}"
