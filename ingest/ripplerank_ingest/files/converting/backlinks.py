"""Finds the backlinks that a table lacks: links from other sites into its target sites or what redirects to them.

A redirect itself is never lacking, since most exports do not list redirects. Nor is a link within one site.
"""

import tempfile
from collections import Counter, deque
from collections.abc import Iterator
from itertools import batched

import msgspec
import pyarrow as pa

from ...destination import Destination
from ...events import LinkAdded, PageCrawled, PageRedirected
from ...identity import Page
from ..opening.sheets import MAX_ROWS
from ..opening.source import Progress
from ..options import Options
from ..recognising.formats import FactKind
from ..recognising.layout import HEAD_ROWS
from ..report import ImportReport
from ..sending.lacking import LackingLinks
from .link_rows import FACTS, LinkRows

MAX_REDIRECT_HOPS = 20
# An import that removes nothing reads only this much of the index to count the lacking links.
MAX_COUNTED_LINKS = 50_000
MAX_COUNTED_SITES = 50
# Vendors cap an export at some multiple of this, and a spreadsheet at its last row.
_ROUND_ROWS = 100
_FULL_SHEET = range(MAX_ROWS - HEAD_ROWS, MAX_ROWS + 1)
_BATCH_LINKS = 10_000
_decode = msgspec.json.Decoder(tuple[str, str, bool]).decode


class _TooMuchToCount(Exception):
    pass


class Backlinks:
    """Call `fetch` before anything is sent, then pass on the table's changes, and then call `find_lacking`.

    Only redirects are held in memory. For a table of another kind there are no target sites, and so no work.
    """

    def __init__(self, rows: LinkRows, report: ImportReport) -> None:
        self._rows = rows
        self._report = report
        self._sites = rows.target_sites
        self._redirects: dict[str, Page] = {}
        self._known = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115

    def close(self) -> None:
        self._known.close()

    def fetch(self, destination: Destination, options: Options, progress: Progress) -> None:
        """Add the known links that may be in scope to the table's facts, under their source pages."""
        facts = self._inbound(destination, in_full=options.replace or options.dry_run)
        try:
            for done, batch in enumerate(batched(facts, _BATCH_LINKS, strict=False)):
                progress("Reading known backlinks", done, None)
                self._rows.facts.add(pa.RecordBatch.from_pylist(list(batch), FACTS))
        except _TooMuchToCount:
            self._sites = {}
            self._report.note("The known backlinks that it lacks were not counted; --dry-run counts them.")

    def redirect(self, key: str, target: str) -> None:
        if self._sites:
            self._redirects[key] = self._rows.page(target)

    def end_redirect(self, key: str) -> None:
        self._redirects.pop(key, None)

    def add(self, source: str, target: str, is_accounted_for: bool) -> None:
        """Record one of the fetched links, and whether the table accounts for it."""
        if self._sites:
            self._known.write(msgspec.json.encode((source, target, is_accounted_for)) + b"\n")

    def find_lacking(self, lacking: LackingLinks) -> str | None:
        """Add the links that the table lacks, and return why it looks capped or filtered, if it does."""
        known, missing = Counter[str](), Counter[str]()
        doubt = None
        self._known.seek(0)
        for source, target, is_accounted_for in map(_decode, self._known):
            landing = self._landing_page(self._rows.page(target))
            if not landing or landing.domain == self._rows.page(source).domain:
                continue
            site = landing.domain
            known[site] += 1
            if not is_accounted_for:
                missing[site] += 1
                lacking.add(source, [target])
                if len(self._sites[site]) == 1 and landing.key not in self._sites[site]:
                    doubt = f"it has links to only one page of {site}, and others have backlinks too"
        for site, count in missing.most_common():
            if 2 * count > known[site]:
                return f"it lacks {count:,} of the {known[site]:,} known backlinks of {site}"
        # A row of totals or a repeated header is read, but is not one of the export's links.
        for rows in (self._report.read, self._rows.usable):
            if rows % _ROUND_ROWS == 0 or rows in _FULL_SHEET:
                return f"it has exactly {rows:,} rows, as a capped export does"
        return doubt

    def _inbound(self, destination: Destination, *, in_full: bool) -> Iterator[dict[str, object]]:
        """Yield the links from other sites into each target site, and into each site that redirects to one of those."""
        sites = {*self._sites, *self._rows.redirecting_sites}
        waiting, links = deque(sites), 0
        while waiting:
            if len(sites) > MAX_COUNTED_SITES and not in_full:
                raise _TooMuchToCount
            for event in destination.site_events(site := waiting.popleft()):
                links += len(event.links) if isinstance(event, PageCrawled) else 1
                if links > MAX_COUNTED_LINKS and not in_full:
                    raise _TooMuchToCount
                if isinstance(event, PageRedirected):
                    source = self._rows.page(event.url)
                    self.redirect(source.key, event.target)
                    if source.domain not in sites:
                        sites.add(source.domain)
                        waiting.append(source.domain)
                elif (
                    isinstance(event, LinkAdded) and (source := self._rows.page(event.source)).domain != site
                ):
                    link = {"key": source.key, "url": event.source, "kind": FactKind.KNOWN_LINK}
                    yield link | {"target_key": self._rows.page(event.target).key, "target": event.target}

    def _landing_page(self, page: Page) -> Page | None:
        """Return the first page of a target site that a link to this page leads to."""
        for _ in range(MAX_REDIRECT_HOPS + 1):
            if page.domain in self._sites:
                return page
            if page.key not in self._redirects:
                break
            page = self._redirects[page.key]
        return None
