"""Turning events into columns, and applying them to the graph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ripplerank_ingest import events as ev
from ripplerank_ingest.identity import BadUrl, Identity, Page
from ripplerank_ingest.limits import MAX_ANCHOR_CHARS, MAX_LINKS_PER_PAGE

from ..native.jit import Array
from ..native.names import LOOKAHEAD, WANTED
from ..native.texts import pack
from . import apply, identify
from .forget import forget_site
from .graph import Graph

_ADD, _REMOVE, _MOVE = (kind + 8 for kind in (apply.ADD, apply.REMOVE, apply.MOVE))


@dataclass
class _Columns:
    shapes: list[int] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)
    labels: list[str | None] = field(default_factory=list)
    """Each link's rel, then its anchor."""
    domains: list[str] = field(default_factory=list)
    baselines: list[float] = field(default_factory=list)
    errors: dict[int, str] = field(default_factory=dict)
    then_forget: str | None = None
    """The site of the `site_forgotten` that ended these events."""


def apply_batch(graph: Graph, identity: Identity, events: Sequence[ev.Event], today: int) -> dict[int, str]:
    """Change the links and baselines, leaving the graph unsettled. Returns each rejected event's cause."""
    errors: dict[int, str] = {}
    remaining, first = iter(events), 0
    while first < len(events):
        columns = _to_columns(remaining, identity)
        _apply_columns(graph, identity, columns, events[first : first + len(columns.shapes)], today)
        errors |= {first + at: cause for at, cause in columns.errors.items()}
        first += len(columns.shapes)
        if columns.then_forget is not None:
            try:
                forget_site(graph, identity.whole_domain(columns.then_forget))
            except BadUrl as error:
                errors[first] = str(error)
            first += 1
    return errors


def _apply_columns(
    graph: Graph, identity: Identity, columns: _Columns, events: Sequence[ev.Event], today: int
) -> None:
    if columns.domains:
        domains = pack(columns.domains)
        graph.reserve_sites(len(columns.domains), len(domains))
        identify.set_baselines(graph.state, domains, np.array(columns.baselines, np.float32))
    if columns.urls:
        pages, spellings = _identify_pages(graph, identity, columns.urls)
        labels, followed = _identify_labels(graph, columns.labels)
        shapes = np.array(columns.shapes, np.int32)
        verdicts = np.zeros(len(events), np.int8)
        graph.reserve_edits(len(labels), apply.most_removals(graph.state, shapes, pages))
        apply.apply_events(
            graph.state, shapes, _days(events, today), pages, spellings, labels, followed, verdicts
        )
        for at in verdicts.nonzero()[0].tolist():
            columns.errors[at] = _cause(events[at], identity)


def _to_columns(events: Iterator[ev.Event], identity: Identity) -> _Columns:
    """Takes events up to the first that forgets a site, as that must see the pages of those before it."""
    columns = _Columns()
    shapes, urls, labels = columns.shapes, columns.urls, columns.labels
    for event in events:
        if type(event) is ev.LinkAdded:
            shapes.append(_ADD)
            urls += event.source, event.target
            labels += event.rel, event.anchor
        elif type(event) is ev.LinkRemoved:
            shapes.append(_REMOVE)
            urls += event.source, event.target
        elif type(event) is ev.PageCrawled:
            shapes.append(apply.CRAWL + 8 * len(event.links))
            urls.append(event.url)
            for link in event.links:
                urls.append(link.url)
                labels += link.rel, link.anchor
        elif type(event) is ev.PageRedirected:
            shapes.append(_MOVE)
            urls += event.url, event.target
            labels += None, None
        elif type(event) is ev.PageDeleted:
            shapes.append(apply.DELETE)
            urls.append(event.url)
        elif type(event) is ev.DomainBaseline:
            try:
                columns.domains.append(identity.domain(event.domain))
                columns.baselines.append(event.rating)
            except BadUrl as error:
                columns.errors[len(shapes)] = str(error)
            shapes.append(apply.BASELINE)
        elif type(event) is ev.SiteForgotten:
            columns.then_forget = event.site
            break
        else:
            raise TypeError(f"unknown kind of event: {type(event).__name__}")
    return columns


def _identify_pages(graph: Graph, identity: Identity, urls: list[str]) -> tuple[Array, Array]:
    """Each URL's page, or -1, and its spelling. Only URLs that are no known page's address are parsed."""
    ids, spellings = np.empty((2, len(urls)), np.int32)
    identify.find_pages(graph.state, pack(urls), np.empty(LOOKAHEAD, WANTED), ids, spellings)
    missed = (ids < 0).nonzero()[0]
    if not len(missed):
        return ids, spellings
    strangers = [urls[at] for at in missed.tolist()]
    places = dict.fromkeys(strangers, -1)
    pages: list[Page] = []
    for url in places:
        try:
            pages.append(identity.page(url))
        except BadUrl:
            continue
        places[url] = len(pages) - 1
    keys, domains = pack([page.key for page in pages]), pack([page.domain for page in pages])
    # One extra row stands last, where a bad URL's place of -1 finds it.
    found_spellings = np.array([*(len(page.url) - len(page.key) for page in pages), 0], np.int32)
    found = np.full(len(pages) + 1, -1, np.int32)
    graph.reserve_pages(len(pages), len(keys))
    graph.reserve_sites(len(pages), len(domains))
    identify.intern_pages(graph.state, keys, domains, found_spellings, found[:-1])
    order = np.array(list(map(places.__getitem__, strangers)))
    ids[missed], spellings[missed] = found[order], found_spellings[order]
    return ids, spellings


def _identify_labels(graph: Graph, labels: list[str | None]) -> tuple[Array, Array]:
    rels = labels[::2]
    verdicts = {rel: ev.is_followed(rel) for rel in set(rels)}
    followed = np.frombuffer(bytearray(map(verdicts.__getitem__, rels)), np.uint8)
    if max(map(len, filter(None, labels)), default=0) > MAX_ANCHOR_CHARS:
        labels = [text and text[:MAX_ANCHOR_CHARS] for text in labels]
        shortened = {rel: rel and ev.shortened_rel(rel) for rel in verdicts}
        labels[::2] = map(shortened.__getitem__, rels)
    packed = pack(labels)
    ids = np.empty(len(rels), np.int32)
    graph.reserve_labels(len(ids), len(packed))
    identify.intern_labels(graph.state, packed, np.empty(LOOKAHEAD, WANTED), ids)
    return ids, followed


def _days(events: Sequence[ev.Event], today: int) -> Array:
    """A time in the future counts as today."""
    times = [event.at for event in events]
    if not any(times):
        return np.full(len(events), today, np.int32)
    days = {at: min(max(ev.day_number(at), 0), today) if at else today for at in set(times)}
    return np.array(list(map(days.__getitem__, times)), np.int32)


def _cause(event: ev.Event, identity: Identity) -> str:
    try:
        ev.source_domain(event, identity)
    except ev.BadEvent as error:
        return str(error)
    return f"the source page already has {MAX_LINKS_PER_PAGE:,} links, which is the limit; remove some first"
