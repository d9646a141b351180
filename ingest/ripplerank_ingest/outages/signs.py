"""Finds the signs of an outage in one known page's answer. Most count only if other pages show the same."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from ..events import PageCrawled, PageDeleted, PageRedirected
from ..identity import Identity
from ..responses.interpret import PageEvent
from ..responses.markup import TextDigest

GONE = "are gone"
ALIKE = "answer alike"
WERE_ALIKE = "had the same links before"
"""A page with this sign is not lost."""

_MAX_HOPS = 10
_MAX_LINKS_COMPARED = 500
_MIN_TEXT_CHARS = 150
"""A shorter text, such as the title of an empty template, does not count as the page's own content."""
_NONCE = re.compile(r"[0-9a-f]{8}|\w{16}")


class PageAnswer(NamedTuple):
    key: str
    event: PageEvent
    text: TextDigest


class Sign(NamedTuple):
    symptom: str
    """This says what the pages do, in the words of the message."""
    fingerprint: int | None = None
    """The pages must have this in common. It is None if the sign counts by itself."""


AnswerOf = Callable[[str], PageAnswer | None]
"""It gives the answer of another page, by key."""


def signs(answer: PageAnswer, old_links: list[str], identity: Identity, answer_of: AnswerOf) -> list[Sign]:
    """Return the signs of a page that has these links in the index."""
    if isinstance(answer.event, PageDeleted):
        return [Sign(GONE)]
    if isinstance(answer.event, PageRedirected):
        return _end_of_redirects(answer, identity, answer_of)
    if set(old_links) <= {link.url for link in answer.event.links}:
        return []
    old, new = {identity.page(url).key for url in old_links}, _targets(answer.event, identity)
    kept, own = old.intersection(new), answer.key
    if len(kept) == len(old) or (shapes := _shapes(new, own)) == _shapes(old, own):
        return []
    if 2 * len(kept) < len(old):
        return _with_and_without_self(ALIKE, shapes, _shapes([own]), _content(answer.text))
    # A notice inside the site's template keeps the menus. But so does a page that only lost a link in its footer.
    return [
        *_with_and_without_self(ALIKE, frozenset(kept), {own}, answer.text.checksum),
        *_with_and_without_self(WERE_ALIKE, frozenset(old), {own}, 0),
    ]


def is_copy(answer: PageAnswer, original: PageAnswer, identity: Identity) -> bool:
    """Return whether two pages serve one document: the same words, which they must have, and the same links."""

    def documents(page: PageAnswer) -> set[Sign]:
        links = _shapes(_targets(page.event, identity, _MAX_LINKS_COMPARED), page.key)
        return set(_with_and_without_self(ALIKE, links, _shapes([page.key]), 0))

    return answer.text == original.text != TextDigest() and bool(documents(answer) & documents(original))


def differ(first: PageEvent, second: PageEvent, identity: Identity) -> bool:
    """Return whether two answers of one page are of different kinds, or have less than half their links in common."""
    one, other = (_shapes(_targets(event, identity)) for event in (first, second))
    return type(first) is not type(second) or 2 * len(one & other) < max(len(one), len(other))


def _with_and_without_self(symptom: str, links: frozenset[str], own: Iterable[str], text: int) -> list[Sign]:
    """Return the sign with and without a link to the page itself, since such a link is never recorded."""
    return [Sign(symptom, hash((variant, text))) for variant in (links, links.union(own))]


def _end_of_redirects(start: PageAnswer, identity: Identity, answer_of: AnswerOf) -> list[Sign]:
    end: PageAnswer | None = start
    target = start.key
    for _ in range(_MAX_HOPS):
        if end is None or not isinstance(end.event, PageRedirected):
            break
        target = identity.page(end.event.target).key
        end = answer_of(target)
    else:
        return [Sign("redirect in a loop")]
    if end and isinstance(end.event, PageDeleted):
        return [Sign(GONE)]

    (host, path, query), (own_host, own_path, own_query) = _split(target), _split(start.key)
    own_parts = {*own_path.split("/"), *own_query.values()}
    if (host, path) == (own_host, own_path):
        place, carried = "their own address with a parameter", []
    else:
        place = host + _without_nonces(path, own_parts)
        carried = [value for value in query.values() if value in own_parts]
    # Pages that moved to one script, such as /item?id=, are told apart by what they serve or else by their ids.
    if end is None:
        return [Sign(f"lead to {place}", hash(tuple(carried)))]
    # A link back to the first page may be an echo of the request, or a part of the menu.
    links = _targets(end.event, identity, _MAX_LINKS_COMPARED)
    variants = _shapes(links, start.key, target), _shapes(links, target)
    return [Sign(f"lead to {place}", hash((variant, _content(end.text)))) for variant in variants]


def _content(text: TextDigest) -> int:
    return text.checksum if text.chars >= _MIN_TEXT_CHARS else 0


def _targets(event: PageEvent, identity: Identity, limit: int | None = None) -> list[str]:
    if isinstance(event, PageCrawled):
        return [identity.page(link.url).key for link in event.links[:limit]]
    return [identity.page(event.target).key] if isinstance(event, PageRedirected) else []


def _shapes(keys: Iterable[str], *requested: str) -> frozenset[str]:
    """Return the links without what varies between requests: nonces, and echoes of the requested address.

    A parameter keeps its value only if the requested address has another, as on a site of `?id=` pages.
    """
    own_path = _split(requested[0])[1] if requested else ""
    own_query = {name: value for key in requested for name, value in _split(key)[2].items()}
    shapes = set()
    for host, path, query in map(_split, keys):
        parameters = [
            f"{name}={value}" if name in own_query else name
            for name, value in query.items()
            if value and own_query.get(name) != value
        ]
        shapes.add("&".join([host + _without_nonces(path.removesuffix(own_path), ()), *parameters]))
    return frozenset(shapes)


def _without_nonces(path: str, keep: Collection[str]) -> str:
    return "/".join("*" if part not in keep and _NONCE.search(part) else part for part in path.split("/"))


def _split(key: str) -> tuple[str, str, dict[str, str]]:
    """Return the host, the path without a final slash, and the parameters."""
    address, _, query = key.partition("?")
    host, slash, path = address.partition("/")
    parameters = dict(pair.partition("=")[::2] for pair in query.split("&") if pair)
    return host, (slash + path).rstrip("/"), parameters
