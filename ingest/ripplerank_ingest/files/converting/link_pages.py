"""Merges all that a table says about each page, compares it with the index, and sends the difference."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from ...destination import KnownPage, targets_of
from ...events import Event, LinkAdded, LinkRemoved, PageDeleted, PageRedirected, is_followed
from ..opening.source import Progress
from ..recognising.formats import FactKind, TableKind
from ..report import ImportReport
from ..sending.lacking import LackingLinks
from ..sending.sender import Sender
from .backlinks import Backlinks
from .link_rows import LinkRows

_GROUP_PAGES = 5_000
_GROUP_FACTS = 40_000
_LOSSES = (FactKind.LOST_LINK, FactKind.LOST_REDIRECT)
_MOVED = (
    "a page answers 3xx, but no row says where it leads; "
    "export Response Codes > Redirection (3xx) from Screaming Frog and import that too"
)


class Fact(msgspec.Struct, gc=False):
    """A fact is what one row says about the page `key`, which the row writes as `url`."""

    key: str
    url: str
    kind: int
    row: int
    target_key: str
    target: str
    rel: str | None
    anchor: str | None
    is_alt: bool
    """The anchor is only an image's text."""
    first_seen: str | None


class _PageFacts(msgspec.Struct, gc=False):
    """Holds all that the table says about a page, without repeats."""

    url: str
    links: dict[str, Fact] = {}
    """The live links are keyed by target."""
    others: dict[tuple[int, str, str], Fact] = {}
    """The other facts are keyed by kind, URL variant and target."""
    answering: set[str] = set()
    """These URL variants were seen to answer 200, or to hold links."""
    known_backlinks: list[Fact] = []
    has_unread_link: bool = False

    def note(self, fact: Fact) -> None:
        """Add a fact that is not a live link."""
        if fact.kind == FactKind.KNOWN_LINK:
            self.known_backlinks.append(fact)
        elif fact.kind == FactKind.UNREAD_LINK:
            self.has_unread_link = True
        else:
            self.others.setdefault((fact.kind, fact.url, fact.target_key), fact)


@dataclass
class LinkPages:
    """Sends what the rows say. Known links that they lack go to `lacking` for a crawl, or else to `backlinks`."""

    _rows: LinkRows
    _sender: Sender
    _report: ImportReport
    _lacking: LackingLinks
    _backlinks: Backlinks

    def __post_init__(self) -> None:
        self._events: list[Event] = []
        self._event_rows: list[int] = []

    def send(self, progress: Progress) -> None:
        for page, known in self._sender.with_known(self._groups(progress)):
            if ending := self._redirect_or_deletion(page, known) if page.others else None:
                self._replace_links(page, ending, known)
            elif page.links or page.others:
                self._update_links(page, known)
            if page.known_backlinks:
                self._compare_backlinks(page, has_ended=bool(ending))
            if len(self._events) >= 2_000:
                self._flush()
        self._flush()

    def _groups(self, progress: Progress) -> Iterator[dict[str, _PageFacts]]:
        group: dict[str, _PageFacts] = {}
        done = size = 0
        for part in self._rows.facts.parts():
            pages: dict[str, _PageFacts] = {}
            answers = []
            for batch in part:
                done += len(batch)
                is_answer = pc.equal(batch["kind"], pa.scalar(FactKind.ANSWERS, pa.int8()))
                answers.append(batch.filter(is_answer).select(["key", "url"]))
                self._gather(batch.filter(pc.invert(is_answer)), pages)
            _note_answers(answers, pages)
            for page in pages.values():
                group[page.url] = page
                size += len(page.links) + len(page.known_backlinks)
                if len(group) >= _GROUP_PAGES or size >= _GROUP_FACTS:
                    yield group
                    group, size = {}, 0
            progress("Sending links", done, self._rows.facts.rows)
        if group:
            yield group

    def _gather(self, batch: pa.RecordBatch, pages: dict[str, _PageFacts]) -> None:
        repeats = []
        page, linking = _PageFacts(""), None
        for fact in map(Fact, *(column.to_pylist() for column in batch.columns), strict=True):
            # A page's links are mostly in consecutive rows, and then the page is looked up once.
            if fact.kind or fact.url != linking:
                page = pages.get(fact.key) or pages.setdefault(fact.key, _PageFacts(fact.url))
                linking = None if fact.kind else fact.url
                if fact.kind:
                    page.note(fact)
                    continue
                page.answering.add(fact.url)
            if (first := page.links.setdefault(fact.target_key, fact)) is not fact:
                repeats.append(fact.row)
                self._merge(first, fact)
        if repeats:
            self._report.skip("the same link as an earlier row").add(*repeats)

    def _merge(self, link: Fact, later: Fact) -> None:
        if link.rel != later.rel and not is_followed(link.rel) and is_followed(later.rel):
            link.rel = later.rel
        if later.anchor and (not link.anchor or link.is_alt > later.is_alt):
            link.anchor, link.is_alt = later.anchor, later.is_alt
        if later.first_seen and later.first_seen != link.first_seen:
            date = self._rows.dates.read(link.first_seen or "")
            other = self._rows.dates.read(later.first_seen)
            if other and (not date or other < date):
                link.first_seen = later.first_seen

    def _redirect_or_deletion(self, page: _PageFacts, known: KnownPage | None) -> Fact | None:
        """Return the redirect or 404 that replaces the page's links, unless another URL variant still answers."""
        claims = [fact for fact in page.others.values() if fact.kind not in _LOSSES]
        ended = {self._url_variant(fact.url) for fact in claims if not self._names_itself(fact)}
        answering = set(page.answering)
        if known and known.links:
            answering.add(known.url)
        survives = not ended.issuperset(map(self._url_variant, answering))
        endings, moves = [], []
        for fact in claims:
            if fact.target_key == fact.key:
                self._report.skip("a redirect or canonical to the same page").add(fact.row)
            elif fact.kind == FactKind.MOVED:
                moves.append(fact.row)
            elif survives:
                self._report.warn("another URL variant of the page answers, so it stays live").add(fact.row)
            else:
                endings.append(fact)
        if len(moves) == len(claims) > 0 and not survives and not (known and known.redirects_to):
            self._report.warn(_MOVED).add(min(moves))
        return min(endings, key=lambda fact: (fact.kind, fact.row), default=None)

    def _names_itself(self, fact: Fact) -> bool:
        return fact.target_key == fact.key and self._url_variant(fact.url) == self._url_variant(fact.target)

    def _url_variant(self, url: str) -> tuple[str, int]:
        """Return what tells URL variants apart for a server: the scheme, `www.` and the number of parameters."""
        return self._rows.page(url).url, url.partition("#")[0].count("=")

    def _replace_links(self, page: _PageFacts, ending: Fact, known: KnownPage | None) -> None:
        if page.links:
            rows = [fact.row for fact in page.links.values()]
            self._report.skip("a link on a page that redirects or is gone").add(*rows)
        held = {self._rows.page(url).key for url in targets_of(known)}
        kept = int(ending.target_key in held)
        self._report.links_removed += len(held) - kept
        if ending.kind == FactKind.GONE:
            self._emit([PageDeleted(ending.url)], ending.row)
        else:
            self._report.links_known += kept
            self._report.links_added += 1 - kept
            self._emit([PageRedirected(ending.url, ending.target)], ending.row)
            self._backlinks.redirect(ending.key, ending.target)

    def _update_links(self, page: _PageFacts, known: KnownPage | None) -> None:
        report, links = self._report, page.links
        stale = {self._rows.page(url).key: url for url in known.links} if known else {}
        first = next(iter(links.values()), None)
        if first and (loop := links.pop(first.key, None)):
            report.skip("a link from a page to itself").add(loop.row)
        if first and links and known and known.redirects_to:
            # A link from a redirect makes it a live page again.
            report.links_removed += 1
            self._backlinks.end_redirect(first.key)
            known = None
        already = stale.keys() & links.keys() if stale else ()
        report.links_known += len(already)
        report.links_added += len(links) - len(already)
        for key in already:
            del stale[key]
        for fact in page.others.values():
            if fact.kind in _LOSSES:
                self._remove_lost(fact, page, known, stale)

        # A bare pair of addresses must not erase the `rel` and the anchor that the index has.
        sent: Iterable[Fact] = links.values()
        if not self._rows.has_details:
            sent = [fact for fact in sent if fact.target_key not in already]
        date = self._rows.dates.read
        self._events += [
            LinkAdded(f.url, f.target, f.rel, f.anchor, at=date(f.first_seen) if f.first_seen else None)
            for f in sent
        ]
        self._event_rows += [fact.row for fact in sent]
        if stale and first and self._rows.kind is TableKind.CRAWL and not page.has_unread_link:
            self._lacking.add(page.url, stale.values())

    def _compare_backlinks(self, page: _PageFacts, *, has_ended: bool) -> None:
        lost = {fact.target_key for fact in page.others.values() if fact.kind == FactKind.LOST_LINK}
        for link in page.known_backlinks:
            is_listed = link.target_key in page.links or link.target_key in lost
            self._backlinks.add(link.url, link.target, is_listed or has_ended or page.has_unread_link)

    def _remove_lost(
        self, fact: Fact, page: _PageFacts, known: KnownPage | None, stale: dict[str, str]
    ) -> None:
        redirect = known.redirects_to if known and fact.kind == FactKind.LOST_REDIRECT else None
        if fact.target_key in page.links:
            self._report.skip("a lost link that another row shows as live").add(fact.row)
        elif fact.kind == FactKind.LOST_LINK and fact.target_key in stale:
            del stale[fact.target_key]
            self._report.links_removed += 1
            self._emit([LinkRemoved(fact.url, fact.target)], fact.row)
        elif redirect and self._rows.page(redirect).key == fact.target_key:
            self._report.links_removed += 1
            # `link_removed` alone does not undo a redirect, so the redirect is first made a link.
            self._emit([LinkAdded(fact.url, fact.target), LinkRemoved(fact.url, fact.target)], fact.row)
            self._backlinks.end_redirect(fact.key)
        else:
            self._report.skip("a lost link that the index does not have").add(fact.row)

    def _emit(self, events: list[Event], row: int) -> None:
        self._events += events
        self._event_rows += [row] * len(events)

    def _flush(self) -> None:
        self._sender.send(self._events, self._event_rows)
        self._events, self._event_rows = [], []


def _note_answers(answers: Iterable[pa.RecordBatch], pages: dict[str, _PageFacts]) -> None:
    """Note which URL variants answered 200, but only for the few pages of which another row says otherwise."""
    if disputed := [key for key, page in pages.items() if page.others]:
        table = pa.Table.from_batches(answers)
        table = table.filter(pc.is_in(table["key"], pa.array(disputed, pa.string())))
        for key, url in zip(table["key"].to_pylist(), table["url"].to_pylist(), strict=True):
            pages[key].answering.add(url)
