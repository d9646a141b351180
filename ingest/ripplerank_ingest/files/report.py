"""What an import tells its user."""

from bisect import insort
from typing import Self

import msgspec

from ..events import Reject

ROWS_LISTED = 5
REJECTS_LISTED = 100


class BadFile(ValueError):
    """The file cannot be imported, or not to its end. The message names the cause and the fix."""

    def after(self, unit: str, number: int) -> Self:
        """The same fault, with how far the reading got."""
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
        if len(self.rows) < ROWS_LISTED or min(rows) < self.rows[-1]:
            self.rows = sorted((*self.rows, *rows))[:ROWS_LISTED]


class Report(msgspec.Struct):
    """The outcome for one file. Rows are numbered as a spreadsheet numbers them, and events by their line."""

    file: str
    dry_run: bool = False
    format: str = ""
    unit: str = "row"
    read: int = 0
    """Rows that are not blank, or events."""
    links_added: int = 0
    """A redirect counts as a link, here and below."""
    links_removed: int = 0
    links_known: int = 0
    links_lacking: int = 0
    """Known links within the table's scope that it does not list, and that stay."""
    doubt: str | None = None
    """Why the table may be incomplete, so that removing what it lacks needs `--accept-loss`."""
    redirects: int = 0
    pages_gone: int = 0
    baselines: int = 0
    skipped: dict[str, Tally] = {}
    """Sound rows that make no event, by cause."""
    warnings: dict[str, Tally] = {}
    """Rows that were imported in part, by cause."""
    rejected: int = 0
    rejects: list[Reject] = []
    """The first of the rejected rows."""
    notes: list[str] = []
    error: str | None = None
    """Why the file was refused, or where it broke off."""

    def skip(self, cause: str) -> Tally:
        return self.skipped.get(cause) or self.skipped.setdefault(cause, Tally())

    def warn(self, cause: str) -> Tally:
        return self.warnings.get(cause) or self.warnings.setdefault(cause, Tally())

    def reject(self, row: int, cause: str) -> None:
        self.rejected += 1
        if len(self.rejects) < REJECTS_LISTED or row < self.rejects[-1].line:
            insort(self.rejects, Reject(row, cause), key=lambda reject: reject.line)
            del self.rejects[REJECTS_LISTED:]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def quote(text: str) -> str:
    """A cell as a message shows it: short, on one line, and with control characters escaped."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
