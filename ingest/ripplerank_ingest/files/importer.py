"""Recognises each file and imports it into the index.

The readers of tables are imported when a table turns up: Arrow takes longer to load than a small file of
events takes to import.
"""

import gc
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from ..destination import Destination
from ..identity import Identity
from .converting.event_files import Lines, event_lines, holds_events, warc_lines
from .opening.source import STANDARD_INPUT, ByteStream, Progress, can_reopen, open_source
from .opening.text import line_blocks
from .opening.zip_file import ZipArchive
from .options import Options
from .recognising.formats import TableKind
from .report import BadFile, Damaged, ImportReport
from .sending.sender import Sender

if TYPE_CHECKING:
    from .tables.rows import InputTable


class NoTemporaryFile(Exception):
    """A temporary file cannot be written. The message names the cause and the fix."""


def prepare_process() -> None:
    """Tune a process whose only job is to import. Call this on its main thread."""
    # Rows make many objects and no cycles, and the threads that talk to the index must not wait 5 ms for the GIL.
    gc.set_threshold(200_000)
    sys.setswitchinterval(0.0005)
    # Unwinding the stack ends the process that reads a zip file, and deletes the file's temporary copy.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))


@dataclass(frozen=True)
class Importer:
    destination: Destination
    identity: Identity
    options: Options
    progress: Progress = lambda stage, done, total: None

    def run(self, names: Sequence[str]) -> Iterator[ImportReport]:
        """Import the sources in order, until one fails. Each is visible by the time its report comes.

        If one that can be read twice is not recognised, none is imported. Raises `NoTemporaryFile`.
        """
        for name in filter(can_reopen, names[1:]):
            if (report := self._attempt(name, check_only=True)).error:
                yield report
                return
        for name in names:
            yield (report := self._attempt(name, check_only=False))
            if report.error:
                return

    def _attempt(self, name: str, *, check_only: bool) -> ImportReport:
        shown = "standard input" if name == STANDARD_INPUT else name.encode(errors="replace").decode()
        report = ImportReport(shown, self.options.dry_run)
        try:
            with open_source(name, self.progress) as content, Sender(self.destination, report) as sender:
                self._import(content, sender, report, check_only=check_only)
        except Damaged as error:
            report.error = f"{error}, so nothing was imported from it; export or download it again"
        except BadFile as error:
            report.error = str(error)
        except OSError as error:
            raise NoTemporaryFile(
                f"cannot write a temporary file: {error.strerror}; set TMPDIR to a folder with room"
            ) from None
        return report

    def _import(
        self, content: ByteStream | ZipArchive, sender: Sender, report: ImportReport, *, check_only: bool
    ) -> None:
        """Recognise the content and, unless this is only a check, import it."""
        table: InputTable | None = None
        if isinstance(content, ZipArchive):
            from .tables.workbook import read_workbook

            table = read_workbook(content, self.options, report, self.progress)
        elif content.head.startswith(b"WARC/"):
            report.format, report.unit = "web archive", "record"
            lines = warc_lines(content, sender, self.identity, self.options, report)
        else:
            blocks = line_blocks(content, self.options.encoding, report)
            if holds_events(first := next(blocks, b"")):
                report.format, report.unit = "events", "line"
                lines = event_lines(chain([first], blocks), report)
            else:
                from .tables.delimited import read_delimited

                table = read_delimited(first, blocks, self.options, report)
        if check_only:
            return
        if table:
            self._import_table(table, sender, report)
        else:
            self._import_events(lines, sender, report)

    def _import_events(self, lines: Iterator[Lines], sender: Sender, report: ImportReport) -> None:
        if self.options.dry_run:
            from .sending.dry_run import DryRun

            dry_run = DryRun(sender, self.identity, report)
            _send_until_damage(lines, dry_run.send_lines, report)
            dry_run.count_links()
        else:
            before = self.destination.changes()
            _send_until_damage(lines, sender.send_lines, report)
            sender.finish()
            after = self.destination.changes()
            report.links_added = after["links_added"] - before["links_added"]
            report.links_removed = after["links_removed"] - before["links_removed"]

    def _import_table(self, table: InputTable, sender: Sender, report: ImportReport) -> None:
        """Read the table to its end before sending anything, since any row can overrule an earlier one."""
        from .converting.baselines import read_baselines

        report.format = table.layout.format.name
        if table.layout.format.has_links:
            self._import_links(table, sender, report)
        else:
            baselines = read_baselines(table, self.identity, self.options.top, report)
            _refuse_if_useless(baselines.rows, report)
            baselines.send(sender, report, self.progress, repeats="the domain has a higher or equal row")
        if self.options.replace and table.layout.kind in (TableKind.REDIRECTS, TableKind.RATINGS):
            report.note("Only a crawl or a table of backlinks has links for --replace to remove.")

    def _import_links(self, table: InputTable, sender: Sender, report: ImportReport) -> None:
        from .converting.backlinks import Backlinks
        from .converting.link_pages import LinkPages
        from .converting.link_rows import LinkRows
        from .sending.lacking import LackingLinks, crawl_doubt

        rows = LinkRows(table, self.identity, self.options, report)
        _refuse_if_useless(rows.usable, report)
        with (
            closing(LackingLinks(self.options, report)) as lacking,
            closing(Backlinks(rows, report)) as backlinks,
        ):
            backlinks.fetch(self.destination, self.options, self.progress)
            rows.baselines.send(sender, report, self.progress)
            LinkPages(rows, sender, report, lacking, backlinks).send(self.progress)
            doubt = crawl_doubt(report) if rows.kind is TableKind.CRAWL else backlinks.find_lacking(lacking)
            lacking.remove_if_safe(sender, doubt, rows.risky_rejects)


def _send_until_damage(
    lines: Iterator[Lines], send: Callable[[bytes, range], None], report: ImportReport
) -> None:
    """Send the events as they are read, so that those before any damage are kept."""
    try:
        for block, numbers in lines:
            send(block, numbers)
    except Damaged as error:
        report.error = f"{error}, so only that much was read; export or download it again"
    except BadFile as error:
        report.error = str(error)


def _refuse_if_useless(usable_rows: int, report: ImportReport) -> None:
    if not report.read:
        raise BadFile("it has a header but no rows; export it again")
    if report.rejected and not usable_rows:
        raise BadFile(
            "none of its rows can be imported; if its columns were misread, name them with --column"
        )
