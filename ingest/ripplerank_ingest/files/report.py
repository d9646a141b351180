"""Defines the report and the errors that an import gives its user."""

from bisect import insort
from typing import Self

import msgspec

from ..events import Reject

MAX_LISTED_ROWS = 5
MAX_REPORTED_REJECTS = 100


class BadFile(ValueError):
    """The file cannot be imported, or not to its end. The message names the cause and the fix."""

    def after(self, unit: str, number: int) -> Self:
        """Return the same error, with how far the reading got."""
        cause, semicolon, fix = str(self).partition(";")
        return type(self)(f"{cause} after {unit} {number:,}{semicolon}{fix}")


class Damaged(BadFile):
    """The file breaks off. The message has only the cause, since the fix depends on what was kept."""

    @classmethod
    def by(cls, error: Exception) -> Self:
        return cls("it is cut off" if isinstance(error, EOFError) else str(error))


class Tally(msgspec.Struct):
    """How often something happened, and the first rows on which it did."""

    count: int = 0
    rows: list[int] = []

    def add(self, *rows: int) -> None:
        self.count += len(rows)
        if len(self.rows) < MAX_LISTED_ROWS or min(rows) < self.rows[-1]:
            self.rows = sorted((*self.rows, *rows))[:MAX_LISTED_ROWS]


class ImportReport(msgspec.Struct):
    """The outcome for one file. Rows are numbered as a spreadsheet numbers them, and events by their line."""

    file: str
    dry_run: bool = False
    format: str = ""
    unit: str = "row"
    read: int = 0
    """This counts the rows that are not blank, or the events."""
    links_added: int = 0
    """A redirect counts as a link, here and below."""
    links_removed: int = 0
    links_known: int = 0
    links_lacking: int = 0
    """This counts the known links within the table's scope that it does not list, and that stay."""
    doubt: str | None = None
    """This says why the table may be incomplete. Removing what it lacks then needs `--accept-loss`."""
    redirects: int = 0
    pages_gone: int = 0
    baselines: int = 0
    skipped: dict[str, Tally] = {}
    """These valid rows make no event. They are grouped by cause."""
    warnings: dict[str, Tally] = {}
    """These rows were imported in part. They are grouped by cause."""
    rejected: int = 0
    rejects: list[Reject] = []
    """Only the first rejected rows are listed."""
    notes: list[str] = []
    error: str | None = None
    """This says why the file was refused, or where it broke off."""

    def skip(self, cause: str) -> Tally:
        return self.skipped.get(cause) or self.skipped.setdefault(cause, Tally())

    def warn(self, cause: str) -> Tally:
        return self.warnings.get(cause) or self.warnings.setdefault(cause, Tally())

    def reject(self, row: int, cause: str) -> None:
        self.rejected += 1
        if len(self.rejects) < MAX_REPORTED_REJECTS or row < self.rejects[-1].line:
            insort(self.rejects, Reject(row, cause), key=lambda reject: reject.line)
            del self.rejects[MAX_REPORTED_REJECTS:]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def quote(text: str) -> str:
    """Return a cell as a message shows it: short, on one line, and with control characters escaped."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
