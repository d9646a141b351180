import sys
from collections.abc import Iterator
from typing import Any, get_args

import click
import msgspec

from ripplerank_ingest.files.options import DEFAULT_TOP, DateOrder, Options
from ripplerank_ingest.files.recognising.formats import ROLES
from ripplerank_ingest.files.report import ImportReport, Tally
from ripplerank_server.client import Api

from ..connection import with_api
from ..output import Form, form_options, print_rows, printable, progress

_REJECTS_SHOWN = 10
_CSV_FIELDS = (
    *("file", "format", "read", "links_added", "links_removed", "links_known", "links_lacking"),
    *("redirects", "pages_gone", "baselines", "rejected", "error"),
)


def _column(pair: str) -> tuple[str, str]:
    role, _, name = map(str.strip, pair.partition("="))
    if role.lower() not in ROLES or not name:
        raise ValueError(f"write {pair!r} as ROLE=NAME, with a role among {', '.join(ROLES)}")
    return role.lower(), name


def _address(text: str) -> str:
    from ripplerank_ingest.files.recognising.cells import address
    from ripplerank_ingest.identity import default_identity

    return text and default_identity().page(address(text)).url


def _encoding(name: str) -> str:
    try:
        "a".encode(name or "utf-8")
    except LookupError, ValueError:
        raise ValueError(f"{name!r} is no known encoding; write it like cp1251") from None
    return name


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Report what would happen, and change nothing.")
@click.option(
    "--replace",
    is_flag=True,
    help="Remove what a table lacks: a crawl's other links on its pages, or other backlinks to its targets.",
)
@click.option(
    "--accept-loss",
    is_flag=True,
    help="Let --replace trust a table that looks incomplete, and take an archive of a site that seems down.",
)
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="RANK",
    default=DEFAULT_TOP,
    show_default=True,
    help="The last rank to take from a ranking.",
)
@click.option("--target", metavar="URL", type=_address, help="The target, for a table that has none.")
@click.option(
    "--column",
    "columns",
    metavar="ROLE=NAME",
    multiple=True,
    type=_column,
    help=f"Name or number a column. The roles are {', '.join(ROLES)}.",
)
@click.option("--dates", type=click.Choice(get_args(DateOrder)), help="How to read a date like 03/04/2026.")
@click.option("--encoding", metavar="NAME", type=_encoding, help="If not UTF-8, UTF-16 or Windows-1252.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook to read.")
@form_options
@with_api
def command(api: Api, form: Form, files: tuple[str, ...], **options: Any) -> None:
    """Import links, rankings, events or web archives.

    A FILE is a path, an http(s) address, or - for standard input. Its format is found from its content:
    an export from Screaming Frog, Ahrefs, Semrush, Majestic or Search Console, any table of links, a ranking
    from Common Crawl, Majestic or Tranco, a list of rated domains, events as JSON Lines, or a WARC.
    """
    if options["replace"] and len(files) > 1:
        raise click.UsageError(
            "with --replace each file would remove the links of the others; "
            "join the parts of one export with cat, or import one file at a time"
        )
    options["columns"] = dict(options["columns"])
    reports = []
    for report in _run(api, files, Options(**options)):
        reports.append(report)
        if form == "table":
            click.echo("".join(f"{printable(line)}\n" for line in _describe(report)), nl=False)
    if form != "table":
        print_rows(msgspec.to_builtins(reports), form, {}, _CSV_FIELDS)
    if error := reports[-1].error:
        if left := len(files) - len(reports):
            error += f" ({left} other {'file was' if left == 1 else 'files were'} not imported)"
        click.echo(printable(f"Error: {reports[-1].file}: {error}"), err=True)
        sys.exit(1)


def _run(api: Api, files: tuple[str, ...], options: Options) -> Iterator[ImportReport]:
    """Yield each file's report, once its progress bar has been cleared."""
    # Listing the commands should not wait for the readers to load.
    from ripplerank_ingest.files.importer import Importer, NoTemporaryFile, prepare_process
    from ripplerank_ingest.identity import default_identity

    def show(stage: str, done: int, total: int | None) -> None:
        share = f" {min(done / total, 1):4.0%}" if total else ""
        display.update(bar, description=stage + share, completed=done, total=total and total + 1)

    prepare_process()
    reports = Importer(api, default_identity(), options, show).run(files)
    while True:
        with progress("none") as display:
            bar = display.add_task("Reading", total=None)
            try:
                report = next(reports, None)
            except NoTemporaryFile as error:
                raise click.ClickException(str(error)) from None
        if report is None:
            return
        yield report


def _describe(report: ImportReport) -> Iterator[str]:
    if not report.read:
        return
    unit = "page" if report.unit == "record" else report.unit
    dry = " (dry run: nothing was changed)" if report.dry_run else ""
    yield f"{report.file}: {report.format}, {report.read:,} {unit}{'s' * (report.read != 1)}{dry}"
    others = {"Redirects": report.redirects, "Pages gone": report.pages_gone, "Baselines": report.baselines}
    has_links = report.links_added or report.links_removed or report.links_known
    if has_links or not (report.error or report.baselines):
        known = f", {report.links_known:,} already known" if report.links_known else ""
        yield _line("Links", f"{report.links_added:,} added, {report.links_removed:,} removed{known}")
    if report.links_lacking:
        options = "--replace --accept-loss" if report.doubt else "--replace"
        yield _line("Kept", f"{report.links_lacking:,} × a known link that it lacks; {options} removes these")
    if report.doubt and not report.error:
        yield _line("Warning", f"it may be incomplete: {report.doubt}")
    yield from (_line(title, f"{count:,}") for title, count in others.items() if count)
    for title, tallies in (("Skipped", report.skipped), ("Warning", report.warnings)):
        for cause, tally in sorted(tallies.items(), key=lambda item: -item[1].count):
            yield _line(title, f"{tally.count:,} × {cause} ({_rows(tally, report.unit)})")
    for reject in report.rejects[:_REJECTS_SHOWN]:
        yield _line("Rejected", f"{report.unit} {reject.line}: {reject.error}")
    if report.rejected > _REJECTS_SHOWN:
        yield _line("Rejected", f"{report.rejected - _REJECTS_SHOWN:,} more")
    yield from (_line("Note", note) for note in report.notes)


def _line(title: str, text: str) -> str:
    return f"  {title:<11}{text}"


def _rows(tally: Tally, unit: str) -> str:
    more = ", ..." if tally.count > len(tally.rows) else ""
    return f"{unit}{'s' * (tally.count != 1)} {', '.join(map(str, tally.rows))}{more}"
