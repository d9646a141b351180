"""The compiled half of a lookup."""

from typing import Any

from ..graph.attributes import REDIRECT, UNKNOWN
from ..graph.published import Published
from ..model.formulas import unlinked_page_tenths
from ..native import names
from ..native.jit import fence, inline, kernel, rows
from ..native.names import Names
from ..native.records import Array, ArrayOf, Column, Float32, Int32, Int64, Record
from ..native.texts import first_item, item_at, put_bytes

MAP_AGAIN, NEED_ROOM = -1, -2


class ViewState(Published):
    layout: Int64  # That of the clock when the files were mapped.


class Lookup(Record):
    """The key of each redirect's target follows the one before it, in a separate buffer."""

    ur: Int32
    dr: Int32
    baseline: Float32
    backlinks: Int32
    internal_links: Int32
    ref_domains: Int32
    site_ref_domains: Int32
    status: Int32
    target_prefix: Int32
    target_length: Int32
    target: Int32


@kernel
def look_up(state: ArrayOf[ViewState], pages: bytes, answers: ArrayOf[Lookup], targets: Array) -> int:
    """Answer for a packed list of keys, each followed by its domain. Returns 0, or what the caller must do."""
    view = state[0]
    clock = rows(view.clock)[0]
    at = first_item(pages)
    written = 0
    for answer in answers:
        key, key_length, at = item_at(at)
        domain, domain_length, at = item_at(at)
        version = -1
        while version != clock.version:
            version = clock.version
            fence()
            _read_site(view, domain, domain_length, version & 1, answer)
            target = _read_page(view, key, key_length, version & 1, answer)
            if answer.status == UNKNOWN:
                answer.ur = unlinked_page_tenths(key_length == domain_length + 1, answer.baseline)
            fits = _read_target(view, target, version & 1, answer, targets[written:])
            fence()
            if clock.layout != view.layout:
                return MAP_AGAIN
            if not fits and version == clock.version:
                return NEED_ROOM
        written += answer.target_length
    return 0


@inline
def _row(table: Names, shown: Column[Any], address: int, length: int, copy: int) -> int:
    """The row that shows a name, or a negative number. A stale mapping may lack the rows of new names."""
    row = 2 * names.find(table, address, length, names.tag_of(table, address, length)) + copy
    return row if row < shown.size else -1


@inline
def _read_site(view: ViewState, address: int, length: int, copy: int, answer: Lookup) -> None:
    answer.dr, answer.baseline, answer.site_ref_domains = 0, 0.0, 0
    row = _row(view.site_names, view.shown_sites, address, length, copy)
    if row >= 0:
        site = rows(view.shown_sites)[row]
        answer.dr, answer.baseline, answer.site_ref_domains = site.rating, site["baseline"], site.ref_domains


@inline
def _read_page(view: ViewState, address: int, length: int, copy: int, answer: Lookup) -> int:
    """Returns the page that this one redirects to, or -1."""
    answer.status = answer.ur = answer.backlinks = answer.internal_links = answer.ref_domains = UNKNOWN
    row = _row(view.page_names, view.shown_pages, address, length, copy)
    if row < 0 or rows(view.shown_pages)[row].status == UNKNOWN:
        return -1
    page = rows(view.shown_pages)[row]
    answer.status, answer.ur, answer.ref_domains = page.status, page.rating, page.ref_domains
    answer.backlinks, answer.internal_links = page.backlinks, page.internal_links
    return int(page.redirects_to) if page.status == REDIRECT else -1


@inline
def _read_target(view: ViewState, id: int, copy: int, answer: Lookup, out: Array) -> bool:
    answer.target, answer.target_prefix, answer.target_length = id, 0, 0
    if id < 0 or id >= view.page_names.entries.size or 2 * id + copy >= view.shown_pages.size:
        return True
    address, length = names.text_of(view.page_names, id)
    if length > len(out):
        return False
    if names.is_mapped(view.page_names, address, length):
        put_bytes(out, 0, address, length)
        answer.target_prefix, answer.target_length = rows(view.shown_pages)[2 * id + copy].prefix, length
    return True
