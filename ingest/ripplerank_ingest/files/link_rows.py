"""Turns the rows of a table of links into facts, each about one page, and files them by page."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..events import is_followed
from ..identity import Identity, Page, with_scheme
from ..limits import MAX_ANCHOR_CHARS
from . import cells
from .baselines import Baselines
from .batch import Batch, Mask, to_numpy
from .dates import TIME_OF_DAY, Dates
from .formats import Kind
from .options import Options
from .report import BadFile, Report, quote
from .spill import Spill
from .tables import Table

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
"""The fields of `link_pages.Fact`, in its order."""

_REL_FLAGS = ("nofollow", "ugc", "sponsored")
_DETAILS = {"anchor", "alt", "rel", "follow", *_REL_FLAGS}
_HOP_SEPARATOR = re.compile(r",\s+")
_TYPES_NAMED = 20
_PAGES_CACHED = 1 << 18


class LinkRows:
    """A whole table, read and checked. Nothing has been sent when this is made. Raises `BadFile`."""

    def __init__(self, table: Table, identity: Identity, options: Options, report: Report) -> None:
        self.facts = Spill(FACTS)
        self.baselines = Baselines()
        self.dates = Dates(options.dates)
        self.page: Callable[[str], Page] = lru_cache(_PAGES_CACHED)(
            lambda text: identity.page(cells.address(text))
        )
        self.has_details = bool(_DETAILS & table.layout.columns.keys())
        """Whether the table says more of a link than that it exists."""
        self._is_tenant = lru_cache(1 << 16)(identity.is_under_private_suffix)
        self._layout = table.layout
        self._options = options
        self._report = report
        self._other_types: set[str] = set()
        self._ambiguous_row = self._bad_addresses = 0
        for batch in table.batches:
            self._read(batch)
        self.dates.settle(self._ambiguous_row)
        if options.replace and report.rejected > self._bad_addresses:
            raise BadFile("--replace would remove the links of the rejected rows; mend them, or leave it out")

    def _read(self, batch: Batch) -> None:
        kinds = self._kinds(batch)
        if "target" not in self._layout.columns:
            batch.rewrite("target", pa.repeat(self._options.target, len(kinds)))
        elif self._layout.format.other_types is Kind.REDIRECT:
            batch.skip(~batch.is_filled("target"), "no redirect")
        rejected = self._report.rejected
        source = {"key": self._keys(batch, "source"), "url": batch.parse("source", with_scheme)}
        target_keys, targets = self._keys(batch, "target"), batch.parse("target", with_scheme)
        self._bad_addresses += self._report.rejected - rejected
        chains = batch.parse("chain", self._hops)
        lost = batch.parse("lost", cells.flag, bool) | batch.parse("lost-reason", cells.is_filled, bool)
        details = {"rel": self._rels(batch), **self._anchors(batch), "first_seen": self._first_seen(batch)}

        self._add_statuses(batch, {"key": target_keys, "url": targets})
        self._add_baselines(batch)
        kinds[lost] = np.where(kinds[lost] == Kind.LINK, Kind.LOST_LINK, Kind.LOST_REDIRECT)
        if (chained := batch.usable & chains.astype(bool)).any():
            # An earlier export may have shown a lost link with its chain or without, so both go.
            self._add(batch, chained & lost, kinds, source | {"target_key": target_keys, "target": targets})
            self._add_hops(batch.numbers, chains, targets, chained & ~lost)
            targets[chained] = [hops[0] for hops in chains[chained]]
            target_keys[chained] = [self.page(hop).key for hop in targets[chained]]
        self._add(
            batch, batch.usable, kinds, source | {"target_key": target_keys, "target": targets} | details
        )

    def _add(self, batch: Batch, rows: Mask, kinds: NDArray[np.int8], columns: Mapping[str, Any]) -> None:
        given = {"kind": kinds, "row": batch.numbers, **columns}
        arrays = [
            pa.array(given[field.name], field.type)
            if field.name in given
            else pa.nulls(len(rows), field.type)
            for field in FACTS
        ]
        self.facts.add(pa.record_batch(arrays, schema=FACTS).filter(rows))

    def _kinds(self, batch: Batch) -> NDArray[np.int8]:
        format = self._layout.format

        def kind(text: str) -> Kind:
            word = cells.keyword(text)
            if (kind := format.types.get(word, format.other_types)) is not None:
                return kind
            if len(self._other_types) < _TYPES_NAMED:
                self._other_types.add(word)
            raise cells.Skip(f"not a link: {quote(text) if word in self._other_types else 'other types'}")

        return batch.parse("type", kind, np.int8)

    def _keys(self, batch: Batch, role: str) -> NDArray[np.object_]:
        page = self.page
        return batch.parse(role, lambda text: page(text).key)

    def _hops(self, chain: str) -> list[str]:
        hops = _HOP_SEPARATOR.split(chain) if cells.is_filled(chain) else []
        return [with_scheme(hop) for hop in hops if self.page(hop)]

    def _rels(self, batch: Batch) -> NDArray[np.object_]:
        """The `rel` column, with a word added for each flag column that it does not already reflect."""
        rels = batch.parse("rel", lambda text: text or None)
        followed = batch.parse("rel", is_followed, bool)
        flags = {word: batch.parse(word, cells.flag, bool) for word in _REL_FLAGS}
        flags["nofollow"] |= ~batch.parse("follow", partial(cells.flag, default=True), bool)
        for word, flagged in flags.items():
            rows = flagged & followed
            rels[rows] = [f"{rel} {word}" if rel else word for rel in rels[rows]]
        return rels

    def _anchors(self, batch: Batch) -> dict[str, Any]:
        is_alt = ~batch.is_filled("anchor")
        text = pc.if_else(is_alt, batch.text("alt"), batch.text("anchor"))
        text = pc.utf8_slice_codeunits(text, 0, MAX_ANCHOR_CHARS)
        return {"anchor": pc.if_else(pc.equal(text, ""), None, text), "is_alt": is_alt}

    def _first_seen(self, batch: Batch) -> pa.Array:
        if "first-seen" not in self._layout.columns:
            return pa.nulls(len(batch.numbers), pa.string())
        days = pc.replace_substring_regex(batch.text("first-seen"), TIME_OF_DAY, "")
        batch.rewrite("first-seen", days)
        batch.parse("first-seen", self.dates.observe, without="the link has no date")
        if self.dates.ambiguous and not self._ambiguous_row:
            self._ambiguous_row = int(batch.numbers[to_numpy(pc.equal(days, self.dates.ambiguous))][0])
        return days

    def _add_statuses(self, batch: Batch, target: Mapping[str, NDArray[np.object_]]) -> None:
        if "status" in self._layout.columns:
            kinds = batch.parse("status", _status_kind, np.int8, without="the target's status is unknown")
            self._add(batch, batch.usable & (kinds != Kind.LINK), kinds, target)

    def _add_baselines(self, batch: Batch) -> None:
        if "source-rating" not in self._layout.columns:
            return
        ratings = batch.parse("source-rating", cells.rating, float, without="the row sets no baseline")
        domains = batch.parse("source", lambda text: self.page(text).domain)
        # The export shows a platform's rating for each of its tenants.
        tenants = np.array([bool(domain) and self._is_tenant(domain) for domain in domains], bool)
        batch.tally(
            tenants & (ratings > 0), self._report.warn, "the rating is a platform's, so it sets no baseline"
        )
        self.baselines.add(batch, ~tenants & (ratings > 0), pa.array(domains, pa.string()), ratings)

    def _add_hops(
        self,
        numbers: NDArray[np.int64],
        chains: NDArray[np.object_],
        targets: NDArray[np.object_],
        rows: Mask,
    ) -> None:
        """Each hop of a chain redirects to the next, and the last to the target."""
        hops: dict[tuple[str, str], int] = {}
        for row, chain, target in zip(numbers[rows].tolist(), chains[rows], targets[rows], strict=True):
            for hop in pairwise([*chain, target]):
                hops.setdefault(hop, row)
        facts = [
            {"key": self.page(url).key, "url": url, "kind": Kind.REDIRECT, "row": row}
            | {"target_key": self.page(target).key, "target": target}
            for (url, target), row in hops.items()
        ]
        self.facts.add(pa.RecordBatch.from_pylist(facts, FACTS))


def _status_kind(text: str) -> Kind:
    """What a status code says of the link's target, or LINK for nothing. A crawler writes 0 for no answer."""
    code = cells.whole_number(text) if cells.keyword(text).strip("0") else 0
    if code in (404, 410):
        return Kind.GONE
    if code in (301, 302, 303, 307, 308):
        return Kind.MOVED
    return Kind.ANSWERS if code == 200 else Kind.LINK
