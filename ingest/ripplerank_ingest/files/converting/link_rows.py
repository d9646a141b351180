"""Turns the rows of a table of links into facts, each about one page, and groups them by page."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from itertools import pairwise
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...events import is_followed
from ...identity import Identity, Page, with_scheme
from ...limits import MAX_ANCHOR_CHARS
from ..options import Options
from ..recognising import cells
from ..recognising.dates import TIME_OF_DAY, Dates
from ..recognising.formats import FactKind, TableKind
from ..report import ImportReport, quote
from ..spill import Spill
from ..tables.rows import InputTable, Mask, ParsedColumn, RowBatch, string, to_numpy
from .baselines import Baselines

FACTS = pa.schema(
    {
        "key": pa.string(),
        "url": pa.string(),
        "kind": pa.int8(),
        "row": pa.int64(),
        "target_key": pa.string(),
        "target": pa.string(),
        "rel": pa.string(),
        "anchor": pa.string(),
        "is_alt": pa.bool_(),
        "first_seen": pa.string(),
    }
)
"""These are the fields of `link_pages.Fact`, in its order."""

_REL_FLAGS = ("nofollow", "ugc", "sponsored")
_DETAILS = {"anchor", "alt", "rel", "follow", *_REL_FLAGS}
_HOP_SEPARATOR = re.compile(r",\s+")
_MAX_TYPES_NAMED = 20
_PAGES_CACHED = 1 << 18
_key = attrgetter("key")


class LinkRows:
    """Reads and checks a whole table when it is created, and sends nothing. Raises `BadFile`."""

    def __init__(self, table: InputTable, identity: Identity, options: Options, report: ImportReport) -> None:
        self.facts = Spill(FACTS)
        self.baselines = Baselines()
        self.dates = Dates(options.dates)
        self.page: Callable[[str], Page] = lru_cache(_PAGES_CACHED)(
            lambda text: identity.page(cells.address(text))
        )
        self.has_details = bool(_DETAILS & table.layout.columns.keys())
        """The table has columns for anchors or follow marks."""
        self.usable = 0
        """This many rows were neither skipped nor rejected."""
        self.kind = table.layout.kind
        self.target_sites: dict[str, set[str]] = {}
        """A backlink table's live rows lead to these domains. Up to two target pages are kept for each."""
        self.redirecting_sites: set[str] = set()
        """A backlink table's rows show a redirect in these domains."""
        self._is_tenant = lru_cache(1 << 16)(identity.is_under_private_suffix)
        self._layout = table.layout
        self._options = options
        self._report = report
        self._other_types: set[str] = set()
        self._ambiguous_row = self._harmless_rejects = 0
        for batch in table.batches:
            self._read(batch)
        self.dates.choose_order(self._ambiguous_row)
        self.risky_rejects = report.rejected - self._harmless_rejects
        """This many rejected rows may hold a link that the table seems to lack."""

    def _read(self, batch: RowBatch) -> None:
        kinds = batch.parse("type", self._kind).array(np.int8)
        if "target" not in self._layout.columns:
            batch.rewrite("target", pa.repeat(string(self._options.target), len(kinds)))
        elif self.kind is TableKind.REDIRECTS:
            batch.skip(~batch.is_filled("target"), "no redirect")
        sources, targets = batch.parse("source", self.page), batch.parse("target", self.page)
        bad_addresses = batch.rejected.copy()
        chains = batch.parse("chain", self._hops)
        lost = batch.parse("lost", cells.flag).array(bool)
        lost |= batch.parse("lost-reason", cells.is_filled).array(bool)
        kinds[lost] = np.where(kinds[lost] == FactKind.LINK, FactKind.LOST_LINK, FactKind.LOST_REDIRECT)
        facts = {
            "key": sources.map(_key).strings(),
            "url": _written_urls(batch, "source"),
            "kind": kinds,
            "target_key": targets.map(_key).strings(),
            "target": _written_urls(batch, "target"),
            "rel": _rels(batch),
            **_anchors(batch),
            "first_seen": self._first_seen(batch),
        }
        if bad_addresses.any():
            self._add_unread(batch, bad_addresses, facts)
        if self.kind is TableKind.BACKLINKS:
            live = batch.usable & ~lost
            redirecting = sources.among(live & (kinds != FactKind.LINK))
            self._note_sites(targets.among(live), redirecting, chains.among(live))
        if "status" in self._layout.columns:
            self._add_statuses(batch, facts["target_key"], facts["target"])
        if "source-rating" in self._layout.columns:
            self._add_baselines(batch, sources.map(attrgetter("domain")))
        if (chained := batch.usable & chains.array(bool)).any():
            # An earlier export may have shown a lost link with its chain or without, so both go.
            self._add(batch, chained & lost, facts)
            self._add_hops(batch, chained & ~lost, chains, facts["target"])
            first_hops = chains.map(itemgetter(0))
            facts["target"] = pc.coalesce(first_hops.strings(), facts["target"])
            hop_keys = first_hops.map(self.page).map(_key)
            facts["target_key"] = pc.coalesce(hop_keys.strings(), facts["target_key"])
        self._add(batch, batch.usable, facts)
        self.usable += int(batch.usable.sum())

    def _add(self, batch: RowBatch, rows: Mask, facts: Mapping[str, Any]) -> None:
        given = {"row": batch.numbers, **facts}
        columns = [given.get(field.name, pa.nulls(len(rows), field.type)) for field in FACTS]
        self.facts.add(pa.record_batch(columns, schema=FACTS).filter(rows))

    def _add_unread(self, batch: RowBatch, rows: Mask, facts: Mapping[str, Any]) -> None:
        """Mark pages with an unreadable target, so they keep their links. An unreadable source may hide a backlink."""
        has_source, has_target = (to_numpy(facts[name].is_valid()) for name in ("key", "target_key"))
        kinds = np.full(len(rows), FactKind.UNREAD_LINK, np.int8)
        self._add(batch, rows & has_source, {"key": facts["key"], "url": facts["url"], "kind": kinds})
        harmless = rows & ~has_target if self.kind is TableKind.BACKLINKS else rows
        self._harmless_rejects += int(harmless.sum())

    def _note_sites(self, targets: list[Page], redirecting: list[Page], chains: list[list[str]]) -> None:
        for target in targets:
            if len(pages := self.target_sites.setdefault(target.domain, set())) < 2:
                pages.add(target.key)
        hops = (self.page(hop) for chain in chains for hop in chain)
        self.redirecting_sites.update(page.domain for page in (*redirecting, *hops))

    def _kind(self, text: str) -> FactKind:
        format, word = self._layout.format, cells.keyword(text)
        if (kind := format.types.get(word, format.other_types)) is not None:
            return kind
        if len(self._other_types) < _MAX_TYPES_NAMED:
            self._other_types.add(text)
        raise cells.SkipRow(f"not a link: {quote(text) if text in self._other_types else 'other types'}")

    def _hops(self, chain: str) -> list[str] | None:
        if not cells.is_filled(chain):
            return None
        return [with_scheme(hop) for hop in _HOP_SEPARATOR.split(chain) if self.page(hop)]

    def _first_seen(self, batch: RowBatch) -> pa.Array:
        if "first-seen" not in self._layout.columns:
            return pa.nulls(len(batch.numbers), pa.string())
        days = pc.replace_substring_regex(batch.text("first-seen"), TIME_OF_DAY, "")
        batch.rewrite("first-seen", days)
        batch.parse("first-seen", self.dates.observe, without="the link has no date")
        if self.dates.ambiguous and not self._ambiguous_row:
            self._ambiguous_row = int(batch.numbers[days.index(string(self.dates.ambiguous)).as_py()])
        return days

    def _add_statuses(self, batch: RowBatch, keys: pa.Array, urls: pa.Array) -> None:
        """Add each target's status once, though it is in every row that leads there."""
        kinds = batch.parse("status", _status_kind, without="the target's status is unknown").array(np.int8)
        rows = np.flatnonzero(batch.usable & (kinds != FactKind.LINK))
        claims = to_numpy(urls.dictionary_encode().indices)[rows] * len(FactKind) + kinds[rows]
        firsts = np.zeros_like(batch.usable)
        firsts[rows[np.unique(claims, return_index=True)[1]]] = True
        self._add(batch, firsts, {"key": keys, "url": urls, "kind": kinds})

    def _add_baselines(self, batch: RowBatch, domains: ParsedColumn[str]) -> None:
        ratings = batch.parse("source-rating", cells.rating, without="the row sets no baseline").array(float)
        # The export shows a platform's rating for each of its tenants.
        tenants = domains.map(self._is_tenant).array(bool)
        cause = "the rating is a platform's, so it sets no baseline"
        batch.tally(tenants & (ratings > 0), self._report.warn, cause)
        self.baselines.add(batch, ~tenants & (ratings > 0), domains.strings(), ratings)

    def _add_hops(
        self, batch: RowBatch, rows: Mask, chains: ParsedColumn[list[str]], targets: pa.Array
    ) -> None:
        """Add a redirect from each hop of a chain to the next, and from the last hop to the target."""
        hops: dict[tuple[str, str], int] = {}
        ends = zip(chains.codes[rows].tolist(), targets.filter(rows).to_pylist(), strict=True)
        for (chain, target), row in zip(ends, batch.numbers[rows].tolist(), strict=True):
            for hop in pairwise([*(chains.values[chain] or ()), target]):
                hops.setdefault(hop, row)
        facts = [
            {"key": self.page(url).key, "url": url, "kind": FactKind.REDIRECT, "row": row}
            | {"target_key": self.page(target).key, "target": target}
            for (url, target), row in hops.items()
        ]
        self.facts.add(pa.RecordBatch.from_pylist(facts, FACTS))


def _written_urls(batch: RowBatch, role: str) -> pa.Array:
    """Return the addresses of a column as they are written, with a scheme."""
    urls = batch.text(role)
    if pc.all(pc.or_(pc.starts_with(urls, "https://"), pc.starts_with(urls, "http://"))).as_py():
        return urls
    return batch.parse(role, with_scheme).strings()


def _rels(batch: RowBatch) -> pa.Array:
    """Return the `rel` column. Where that leaves a link followed, add a word for each flag column that is set."""
    flags = {word: batch.parse(word, cells.flag).array(bool) for word in _REL_FLAGS}
    flags["nofollow"] |= ~batch.parse("follow", partial(cells.flag, default=True)).array(bool)
    rels = batch.parse("rel", cells.rel)
    flag_sets = np.packbits(list(flags.values()), axis=0, bitorder="little")[0]
    pairs, codes = np.unique(rels.codes * 256 + flag_sets, return_inverse=True)

    def merge(rel: str | None, flag_set: int) -> str | None:
        words = [word for bit, word in enumerate(flags) if flag_set >> bit & 1 and is_followed(rel)]
        return " ".join(filter(None, [rel, *words])) or None

    merged = [merge(rels.values[pair >> 8], pair & 255) for pair in pairs.tolist()]
    return ParsedColumn(merged, codes).strings()


def _anchors(batch: RowBatch) -> dict[str, Any]:
    is_alt = ~batch.is_filled("anchor")
    text = pc.if_else(is_alt, batch.text("alt"), batch.text("anchor"))
    lengths = to_numpy(pc.binary_length(text))
    if lengths.max(initial=0) > MAX_ANCHOR_CHARS:
        text = pc.utf8_slice_codeunits(text, 0, MAX_ANCHOR_CHARS)
    return {"anchor": pc.if_else(lengths > 0, text, string(None)), "is_alt": is_alt}


def _status_kind(text: str) -> FactKind:
    """Return what a status code says of the link's target, or LINK for nothing. A crawler writes 0 for no answer."""
    code = cells.whole_number(text) if cells.keyword(text).strip("0") else 0
    if code in (404, 410):
        return FactKind.GONE
    if code in (301, 302, 303, 307, 308):
        return FactKind.MOVED
    return FactKind.ANSWERS if code == 200 else FactKind.LINK
