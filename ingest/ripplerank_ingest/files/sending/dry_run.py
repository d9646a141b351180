"""Counts the links that events would add and remove, without sending any."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec
import pyarrow as pa

from ... import events
from ...destination import targets_of
from ...identity import BadUrl, Identity
from ..report import ImportReport
from ..spill import Spill
from .sender import Sender

_SCHEMA = pa.schema({"key": pa.string(), "url": pa.string(), "line": pa.binary()})


class _PageLinks(msgspec.Struct):
    targets: set[str]
    is_redirect: bool


class DryRun:
    """Takes lines as a `Sender` does. Only the order within a page matters, so each page is counted by itself."""

    def __init__(self, sender: Sender, identity: Identity, report: ImportReport) -> None:
        self._sender = sender
        self._identity = identity
        self._report = report
        self._spill = Spill(_SCHEMA)
        self._key = lru_cache(1 << 17)(self._key_or_none)

    def send_lines(self, lines: bytes, rows: Sequence[int]) -> None:
        decoded = events.decode_events(lines)
        for reject in decoded.rejected:
            self._report.reject(rows[reject.line - 1], reject.error)
        self._report.rejected += decoded.unlisted
        kept = []
        for event, number in zip(decoded.events, decoded.lines, strict=True):
            try:
                events.source_domain(event, self._identity)
            except events.BadEvent as error:
                self._report.reject(rows[number - 1], str(error))
                continue
            line = events.encode_events([event])
            self._sender.send_lines(line, [rows[number - 1]])
            if isinstance(event, events.SiteForgotten):
                self._report.note(
                    "Links that go with a forgotten site are not counted; `forget --dry-run` counts them."
                )
            elif not isinstance(event, events.PageEvent | events.SiteEvent):
                url = event.source if isinstance(event, events.LinkAdded | events.LinkRemoved) else event.url
                kept.append({"key": self._key(url), "url": url, "line": line})
        self._spill.add(pa.RecordBatch.from_pylist(kept, _SCHEMA))

    def count_links(self) -> None:
        for part in self._spill.parts():
            pages: dict[str, _PageLinks] = {}
            for batch in part:
                keys, urls, lines = (column.to_pylist() for column in batch.columns)
                new = {key: url for key, url in zip(keys, urls, strict=True) if key not in pages}
                for key, known in zip(new, self._sender.pages(list(new.values())), strict=True):
                    targets = self._targets(targets_of(known), key)
                    pages[key] = _PageLinks(targets, bool(known and known.redirects_to))
                for key, event in zip(keys, events.decode_events(b"".join(lines)).events, strict=True):
                    self._apply(event, key, pages[key])

    def _apply(self, event: events.Event, key: str, page: _PageLinks) -> None:
        if isinstance(event, events.LinkAdded | events.LinkRemoved | events.PageRedirected):
            if not (targets := self._targets([event.target], key)):
                return
        else:
            links = event.links if isinstance(event, events.PageCrawled) else []
            targets = self._targets([link.url for link in links], key)
        if isinstance(event, events.LinkRemoved):
            self._change(page, set(), set() if page.is_redirect else targets & page.targets)
            return
        if page.is_redirect and isinstance(event, events.LinkAdded):
            self._change(page, set(), set(page.targets))
        removed = set() if isinstance(event, events.LinkAdded) else page.targets - targets
        self._change(page, targets - page.targets, removed)
        page.is_redirect = isinstance(event, events.PageRedirected)

    def _change(self, page: _PageLinks, added: set[str], removed: set[str]) -> None:
        page.targets |= added
        page.targets -= removed
        self._report.links_added += len(added)
        self._report.links_removed += len(removed)

    def _targets(self, urls: Sequence[str], source: str) -> set[str]:
        return {key for key in map(self._key, urls) if key and key != source}

    def _key_or_none(self, url: str) -> str | None:
        try:
            return self._identity.page(url).key
        except BadUrl:
            return None
