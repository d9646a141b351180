"""Turning events into columns, and applying them to the graph."""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from ripplerank_ingest import events as ev
from ripplerank_ingest.identity import BadUrl, Identity, Page
from ripplerank_ingest.limits import MAX_ANCHOR_CHARS, MAX_LINKS_PER_PAGE

from ..native.names import LOOKAHEAD, WantedName
from ..native.records import Array
from ..native.texts import pack
from . import apply, identify
from .assign import assign
from .attributes import DECLARED
from .forget import forget_site
from .graph import Graph


class _EventColumns(msgspec.Struct):
    codes: list[int] = []
    urls: list[str] = []
    labels: list[str | None] = []
    """Each link's rel, then its anchor."""
    attribute_events: dict[type, list[int]] = {}
    """The positions of the events that set attributes, by their type."""
    errors: dict[int, str] = {}
    then_forget: str | None = None
    """The site of the `site_forgotten` that ended these events."""


def apply_batch(graph: Graph, identity: Identity, events: Sequence[ev.Event], today: int) -> dict[int, str]:
    """Change the links and attributes, leaving the graph unsettled. Returns each rejected event's cause."""
    errors: dict[int, str] = {}
    remaining, first = iter(events), 0
    while first < len(events):
        columns = _to_columns(remaining)
        _apply_columns(graph, identity, columns, events[first : first + len(columns.codes)], today)
        errors |= {first + at: cause for at, cause in columns.errors.items()}
        first += len(columns.codes)
        if columns.then_forget is not None:
            try:
                forget_site(graph, identity.whole_domain(columns.then_forget))
            except BadUrl as error:
                errors[first] = str(error)
            first += 1
    return errors


def _apply_columns(
    graph: Graph, identity: Identity, columns: _EventColumns, events: Sequence[ev.Event], today: int
) -> None:
    for kind, positions in columns.attribute_events.items():
        chosen: list[Any] = [events[at] for at in positions]
        if of_pages := issubclass(kind, ev.PageEvent):
            ids = _identify_pages(graph, identity, [event.url for event in chosen])[0]
        else:
            ids = _identify_sites(graph, identity, [event.domain for event in chosen])
        columns.errors |= {positions[at]: _cause(chosen[at], identity) for at in np.flatnonzero(ids < 0)}
        chosen = list(compress(chosen, (ids >= 0).tolist()))
        values = {mark.name: list(map(attrgetter(field), chosen)) for field, mark in DECLARED[kind].items()}
        assign(graph, "pages" if of_pages else "sites", ids[ids >= 0], values)
    if columns.urls:
        pages, prefixes = _identify_pages(graph, identity, columns.urls)
        labels, followed = _identify_labels(graph, columns.labels)
        codes, days = np.array(columns.codes, np.int32), _days(events, today)
        outcomes = np.zeros(len(events), np.int8)
        graph.reserve_edits(len(labels), apply.max_removals(graph.state, codes, pages))
        apply.apply_events(graph.state, codes, days, pages, prefixes, labels, followed, outcomes)
        for at in outcomes.nonzero()[0].tolist():
            columns.errors[at] = _cause(events[at], identity)


def _to_columns(events: Iterator[ev.Event]) -> _EventColumns:
    """Takes events up to the first that forgets a site, as that must see the pages of those before it."""
    columns = _EventColumns()
    codes, urls, labels = columns.codes, columns.urls, columns.labels
    add, remove, redirect = (kind + apply.PER_TARGET for kind in (apply.ADD, apply.REMOVE, apply.REDIRECT_TO))
    for event in events:
        if type(event) is ev.LinkAdded:
            codes.append(add)
            urls += event.source, event.target
            labels += event.rel, event.anchor
        elif type(event) is ev.LinkRemoved:
            codes.append(remove)
            urls += event.source, event.target
        elif type(event) is ev.PageCrawled:
            codes.append(apply.CRAWL + apply.PER_TARGET * len(event.links))
            urls.append(event.url)
            for link in event.links:
                urls.append(link.url)
                labels += link.rel, link.anchor
        elif type(event) is ev.PageRedirected:
            codes.append(redirect)
            urls += event.url, event.target
            labels += None, None
        elif type(event) is ev.PageDeleted:
            codes.append(apply.DELETE)
            urls.append(event.url)
        elif type(event) in DECLARED:
            columns.attribute_events.setdefault(type(event), []).append(len(codes))
            codes.append(apply.NO_LINKS)
        elif type(event) is ev.SiteForgotten:
            columns.then_forget = event.site
            break
        else:
            raise TypeError(f"unknown kind of event: {type(event).__name__}")
    return columns


def _identify_pages(graph: Graph, identity: Identity, urls: list[str]) -> tuple[Array, Array]:
    """Each URL's page, or -1, and its prefix. Only URLs that are no known page's address are parsed."""
    ids, prefixes = np.empty((2, len(urls)), np.int32)
    identify.find_pages(graph.state, pack(urls), np.empty(LOOKAHEAD, WantedName.dtype), ids, prefixes)
    missed = (ids < 0).nonzero()[0]
    if not len(missed):
        return ids, prefixes
    unknown = [urls[at] for at in missed.tolist()]
    places = dict.fromkeys(unknown, -1)
    pages: list[Page] = []
    for url in places:
        try:
            pages.append(identity.page(url))
        except BadUrl:
            continue
        places[url] = len(pages) - 1
    keys, domains = pack([page.key for page in pages]), pack([page.domain for page in pages])
    # One extra row stands last, where a bad URL's place of -1 finds it.
    found_prefixes = np.array([*(len(page.url) - len(page.key) for page in pages), 0], np.int32)
    found = np.full(len(pages) + 1, -1, np.int32)
    graph.reserve_pages(len(pages), len(keys))
    graph.reserve_sites(len(pages), len(domains))
    identify.intern_pages(graph.state, keys, domains, found_prefixes, found[:-1])
    order = np.array(list(map(places.__getitem__, unknown)))
    ids[missed], prefixes[missed] = found[order], found_prefixes[order]
    return ids, prefixes


def _identify_sites(graph: Graph, identity: Identity, domains: list[str]) -> Array:
    """Each domain's site, or -1."""
    names, ids = [], np.zeros(len(domains), np.int32)
    for at, domain in enumerate(domains):
        try:
            names.append(identity.domain(domain))
        except BadUrl:
            ids[at] = -1
    packed, found = pack(names), np.empty(len(names), np.int32)
    graph.reserve_sites(len(names), len(packed))
    identify.intern_sites(graph.state, packed, found)
    ids[ids >= 0] = found
    return ids


def _identify_labels(graph: Graph, labels: list[str | None]) -> tuple[Array, Array]:
    rels = labels[::2]
    is_followed = {rel: ev.is_followed(rel) for rel in set(rels)}
    followed = np.frombuffer(bytearray(map(is_followed.__getitem__, rels)), np.uint8)
    if max(map(len, filter(None, labels)), default=0) > MAX_ANCHOR_CHARS:
        labels = [text and text[:MAX_ANCHOR_CHARS] for text in labels]
        shortened = {rel: rel and ev.shortened_rel(rel) for rel in is_followed}
        labels[::2] = map(shortened.__getitem__, rels)
    packed = pack(labels)
    ids = np.empty(len(rels), np.int32)
    graph.reserve_labels(len(ids), len(packed))
    identify.intern_labels(graph.state, packed, np.empty(LOOKAHEAD, WantedName.dtype), ids)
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
