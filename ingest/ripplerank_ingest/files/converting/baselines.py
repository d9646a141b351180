"""Turns ranked or rated domains into baselines. Each domain gets the highest rating of its rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...events import DomainBaseline
from ...identity import Identity
from ..opening.source import Progress
from ..recognising import cells
from ..report import ImportReport
from ..sending.sender import Sender
from ..spill import Spill
from ..tables.rows import InputTable, Mask, RowBatch, string, to_numpy

# These are fitted to pairs of rank and rating from commercial exports, so that baselines are on the scale people know.
_RANKS = (1, 25, 300, 1e3, 3e3, 12e3, 60e3, 120e3, 300e3, 1e6, 3e6, 10e6, 20e6, 40e6, 100e6)
_RATINGS = (100, 96, 92, 91, 87, 80, 72, 68, 58, 45, 33, 20, 10, 3.5, 0)

# A plain name of two labels is its own domain under any suffix list. Most of a ranking is such names, and
# they skip the URL parser.
_OWN_DOMAIN = r"^[a-z0-9]+(-[a-z0-9]+)*\.[a-z]+$"
_SCHEMA = pa.schema({"key": pa.string(), "rating": pa.float64(), "row": pa.int64()})


def rating_of_rank(ranks: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.interp(np.log(np.maximum(ranks, 1)), np.log(_RANKS), _RATINGS).round(3)


class Baselines:
    """Collects rows, and then sends the highest rating of each domain."""

    def __init__(self) -> None:
        self._spill = Spill(_SCHEMA)

    @property
    def rows(self) -> int:
        return self._spill.rows

    def add(self, batch: RowBatch, rows: Mask, domains: pa.Array, ratings: NDArray[np.float64]) -> None:
        columns = [domains, ratings, batch.numbers]
        self._spill.add(pa.record_batch(columns, schema=_SCHEMA).filter(rows & batch.usable))

    def send(
        self, sender: Sender, report: ImportReport, progress: Progress, *, repeats: str | None = None
    ) -> None:
        """Send the baselines. If `repeats` gives a cause, a domain's other rows are reported as skipped."""
        done = 0
        for part in self._spill.parts():
            ratings: dict[str, float] = {}
            rows: dict[str, int] = {}
            for batch in part:
                for domain, rating, row in zip(*(c.to_pylist() for c in batch.columns), strict=True):
                    if repeats and domain in rows:
                        report.skip(repeats).add(rows[domain] if rating > ratings[domain] else row)
                    if rating > ratings.get(domain, 0):
                        ratings[domain], rows[domain] = rating, row
                done += len(batch)
            events = list(map(DomainBaseline, ratings, ratings.values(), strict=True))
            sender.send(events, list(rows.values()))
            progress("Sending baselines", done, self.rows)


def read_baselines(table: InputTable, identity: Identity, top: int, report: ImportReport) -> Baselines:
    """Read a list of domains to its end, or a ranking that is in order as far as `top`."""
    baselines = Baselines()
    last_rank, in_order = 0, True
    for batch in table.batches:
        if "rank" in table.layout.columns:
            ranks = _ranks(batch)
            known = np.append(last_rank, ranks[batch.usable])
            last_rank, in_order = int(known[-1]), in_order and bool((np.diff(known) >= 0).all())
            if in_order and last_rank > top:
                report.read -= int((batch.usable & (ranks > top)).sum())
                batch.usable &= ranks <= top
            batch.skip(ranks > top, f"ranked below --top {top}")
            ratings = rating_of_rank(ranks)
        else:
            ratings = batch.parse("rating", cells.rating).array(float)
        domains = _domains(batch, "reversed-domain" in table.layout.columns, identity)
        batch.skip(ratings == 0, "no rating, or a rating of 0")
        baselines.add(batch, batch.usable, domains, ratings)
        if in_order and last_rank > top:
            report.note(f"Reading stopped after rank {top:,}; --top takes more.")
            break
    return baselines


def _ranks(batch: RowBatch) -> NDArray[np.int64]:
    text = batch.text("rank")
    if pc.all(pc.match_substring_regex(text, r"^[1-9][0-9]{0,14}$")).as_py():
        return to_numpy(text.cast(pa.int64()))
    return batch.parse("rank", cells.whole_number).array(np.int64)


def _domains(batch: RowBatch, is_reversed: bool, identity: Identity) -> pa.Array:
    role = "reversed-domain" if is_reversed else "domain"
    names = batch.text(role)
    if is_reversed:
        labels = pc.split_pattern(pc.utf8_reverse(names), ".")
        in_order = pa.ListArray.from_arrays(labels.offsets, pc.utf8_reverse(labels.values))
        names = pc.binary_join(in_order, string("."))
    plain = to_numpy(pc.match_substring_regex(names, _OWN_DOMAIN)) & (to_numpy(pc.binary_length(names)) < 254)
    # One stand-in takes the place of all the plain names, so that they are parsed once.
    batch.rewrite(role, pc.if_else(plain, string("plain.example"), names))
    others = batch.parse(role, lambda name: identity.page(cells.address(name)).domain)
    return pc.if_else(plain, names, others.strings())
