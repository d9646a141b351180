"""Counts the known links that a table lacks, and removes them if that was asked for and looks safe."""

import tempfile
from collections.abc import Collection

from ...events import LinkRemoved, encode_events
from ..options import Options
from ..report import ImportReport
from .sender import REQUEST_BYTES, Sender

# A crawl of a few pages may well lose most of its few links.
MIN_DOUBTFUL_CRAWL_LOSS = 10
_NO_ROW = 0


class LackingLinks:
    """The removals wait in a temporary file, since only the whole table shows whether it can be trusted."""

    def __init__(self, options: Options, report: ImportReport) -> None:
        self._options = options
        self._report = report
        self._removals = tempfile.SpooledTemporaryFile(REQUEST_BYTES)  # noqa: SIM115

    def close(self) -> None:
        self._removals.close()

    def add(self, source: str, targets: Collection[str]) -> None:
        self._report.links_lacking += len(targets)
        if self._options.replace:
            self._removals.write(encode_events(LinkRemoved(source, target) for target in targets))

    def remove_if_safe(self, sender: Sender, doubt: str | None, risky_rejects: int) -> None:
        """Remove all of the links or none. `doubt` says why the table looks incomplete, if it does."""
        report = self._report
        if not report.links_lacking:
            return
        if risky_rejects:
            doubt = f"{risky_rejects:,} of its rows cannot be read"
        if not self._options.replace:
            report.doubt = doubt
        elif doubt and not self._options.accept_loss:
            report.doubt = doubt
            report.error = (
                f"it may be incomplete ({doubt}), so --replace removed none of the links that it lacks; "
                "import a whole export, or add --accept-loss if those links are really gone"
            )
        else:
            report.links_removed += report.links_lacking
            report.links_lacking = 0
            self._removals.seek(0)
            while lines := self._removals.readlines(REQUEST_BYTES):
                sender.send_lines(b"".join(lines), [_NO_ROW] * len(lines))


def crawl_doubt(report: ImportReport) -> str | None:
    """Return why a crawl looks partial, if it does. An export of only the broken links has the same columns."""
    listed, lacking = report.links_added + report.links_known, report.links_lacking
    if lacking > listed and lacking >= MIN_DOUBTFUL_CRAWL_LOSS:
        return f"it lacks {lacking:,} known links on its source pages, and lists only {listed:,}"
    return None
