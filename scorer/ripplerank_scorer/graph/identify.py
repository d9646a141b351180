"""From a batch's text to ids: pages, labels and sites."""

from ..native import names
from ..native.columns import append
from ..native.jit import inline, kernel, prefetch, rows, word_at
from ..native.names import WantedName
from ..native.records import Array, ArrayOf
from ..native.texts import first_item, item_at
from .layout import UNSAVED, StateArray
from .nodes import create_page

_HTTP = int.from_bytes(b"http://", "little")
_HTTPS = int.from_bytes(b"https://", "little")
_WWW = int.from_bytes(b"www.", "little")


@inline
def _prefix_length(address: int, length: int) -> int:
    if length < 8:
        return 0
    scheme = 8 if word_at(address) == _HTTPS else 7 if word_at(address) & (2**56 - 1) == _HTTP else 0
    if scheme and length > scheme + 4 and (word_at(address + scheme - 4) >> 32) == _WWW:
        return scheme + 4
    return scheme


@kernel
def find_pages(
    state: StateArray, urls: bytes, wanted: ArrayOf[WantedName], ids: Array, prefixes: Array
) -> None:
    """Find the URLs that are, to the letter, the address of a page in the index. The others get -1.

    A page's address identifies as that page, so most URLs of a stream need no parsing at all.
    """
    g = state[0]
    at = first_item(urls)
    for first in range(0, len(ids), len(wanted)):
        group = wanted[: len(ids) - first]
        for place in range(len(group)):
            address, length, at = item_at(at)
            prefix = prefixes[first + place] = _prefix_length(address, length)
            group[place].address, group[place].length = address + prefix, length - prefix
        names.find_all(g.page_names, group)
        for name in group:
            prefetch(rows(g.pages), name.id)
        for place in range(len(group)):
            id = group[place].id
            same = id >= 0 and rows(g.pages)[id].prefix == prefixes[first + place]
            ids[first + place] = id if same else -1


@kernel
def intern_pages(state: StateArray, keys: bytes, domains: bytes, prefixes: Array, ids: Array) -> None:
    g = state[0]
    key_at, domain_at = first_item(keys), first_item(domains)
    for place in range(len(ids)):
        key, key_length, key_at = item_at(key_at)
        domain, domain_length, domain_at = item_at(domain_at)
        ids[place], is_new = names.intern(g.page_names, key, key_length)
        if is_new:
            site = names.intern(g.site_names, domain, domain_length)[0]
            create_page(g, ids[place], site, prefixes[place], UNSAVED)


@kernel
def intern_labels(state: StateArray, labels: bytes, wanted: ArrayOf[WantedName], ids: Array) -> None:
    """A label's text is its rel and its anchor, as they stand side by side in the packed list."""
    g = state[0]
    at = first_item(labels)
    for first in range(0, len(ids), len(wanted)):
        group = wanted[: len(ids) - first]
        for name in group:
            name.address = at
            at = item_at(item_at(at)[2])[2]
            name.length = at - name.address
        names.find_all(g.labels, group)
        for place in range(len(group)):
            name = group[place]
            if name.id < 0:
                name.id = names.intern(g.labels, name.address, name.length)[0]
                append(g.idle_labels, name.id)
            ids[first + place] = name.id


@kernel
def intern_sites(state: StateArray, domains: bytes, ids: Array) -> None:
    at = first_item(domains)
    for place in range(len(ids)):
        address, length, at = item_at(at)
        ids[place] = names.intern(state[0].site_names, address, length)[0]
