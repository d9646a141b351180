"""Holds events back on disk until it is known which sites are down.

A known page is one that has links in the index, or was crawled. It is lost if it shows a sign of an outage. A host
is down if most of its known pages that answered are lost, and such hosts of its domain have `MIN_PAGES` pages that
are lost or did not answer. It is also down if it has that many lost pages, and a page answers differently when it
is asked again.
"""

import errno
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import lru_cache
from itertools import batched, groupby
from typing import NamedTuple

import msgspec

from ..destination import KnownPage, PageLookup
from ..events import PageRedirected
from ..identity import Identity
from ..responses.interpret import PageEvent, PageResult, decode_page_event
from ..responses.markup import TextDigest
from .signs import ALIKE, WERE_ALIKE, PageAnswer, differ, is_copy, signs

MIN_PAGES = 10
_PAGES_PER_LOOKUP = 500
_MAX_SYMPTOMS_SHOWN = 4

# The index on found_on leaves out NULL, or SQLite would search an archive's every row by it for each redirect.
_SCHEMA = """
    CREATE TABLE answer (id INTEGER PRIMARY KEY, key, url, host, domain, found_on, target, kind, chars, checksum);
    CREATE TABLE event (id INTEGER PRIMARY KEY, json);
    CREATE TABLE known (id INTEGER PRIMARY KEY, key, host, domain, dead_end, symptom);
    CREATE TABLE sign (id, key, host, symptom, fingerprint);
    CREATE TABLE down (host PRIMARY KEY);
    CREATE INDEX answer_key ON answer (key);
    CREATE INDEX answer_found_on ON answer (found_on) WHERE found_on IS NOT NULL;
    CREATE INDEX known_host ON known (host);
"""
# A fingerprint must be common to a fifth of the pages, but to at least 3 and at most 10. If there are very few
# pages, it must be common to most of them.
_FIND_LOST = """
    WITH size AS (SELECT host, count(DISTINCT key) AS pages FROM known GROUP BY host),
    common AS (
        SELECT host, symptom, fingerprint FROM sign JOIN size USING (host) GROUP BY 1, 2, 3
        HAVING fingerprint IS NULL OR count(DISTINCT key) >= min(max(3, pages / 5), :min_pages, pages / 2 + 1)
    ),
    lost AS (
        SELECT id, min(sign.symptom) AS symptom FROM sign JOIN common
        ON (sign.host, sign.symptom, sign.fingerprint) IS (common.host, common.symptom, common.fingerprint)
        GROUP BY id HAVING NOT max(sign.symptom = :cleared)
    )
    UPDATE known SET symptom = lost.symptom FROM lost WHERE known.id = lost.id
"""
# This pairs each host's first page, if it has lost most of its links, with the pages that have the same words.
_START_PAGE_LOOKALIKES = """
    WITH start AS (
        SELECT id FROM sign WHERE id IN (SELECT min(id) FROM known WHERE NOT dead_end GROUP BY host)
        GROUP BY id HAVING min(symptom = :alike)
    )
    SELECT start.id, known.id FROM start JOIN answer AS first USING (id)
    JOIN known ON known.host = first.host AND known.id != start.id
    JOIN answer ON answer.id = known.id AND answer.checksum = first.checksum AND answer.kind = 'page'
"""
# A page without links shows few signs, so such pages are counted only where they leave the lost pages a majority.
_DROP_DEAD_ENDS = """
    DELETE FROM known WHERE dead_end
    AND host IN (SELECT host FROM known GROUP BY host HAVING 2 * count(symptom) <= count(*))
"""
_HOSTS_WITH_LOSSES = """
    SELECT domain, host, count(DISTINCT key), count(DISTINCT key) FILTER (WHERE symptom IS NOT NULL) AS lost
    FROM known GROUP BY domain, host HAVING lost ORDER BY domain, host
"""
# A gate may be on another host, so the new pages that were found through a host that is down are withheld too.
_RELEASE = """
    WITH RECURSIVE withheld (key, target) AS (
        SELECT key, target FROM answer JOIN down USING (host)
        UNION SELECT answer.key, answer.target FROM withheld JOIN answer ON found_on = withheld.key
            WHERE id NOT IN (SELECT id FROM known)
        UNION SELECT answer.key, answer.target FROM withheld JOIN answer ON answer.key = withheld.target
            WHERE found_on IS NULL AND id NOT IN (SELECT id FROM known)
    )
    SELECT kind, json, key IN (SELECT key FROM withheld) FROM answer JOIN event USING (id) ORDER BY id
"""


class _Host(NamedTuple):
    domain: str
    name: str
    answered: int
    lost: int


def count_known(pages: PageLookup, urls: Iterable[str]) -> int:
    """Return how many of these pages are known. Counting stops at `MIN_PAGES`."""
    count = 0
    for batch in batched(urls, _PAGES_PER_LOOKUP, strict=False):
        count += sum(map(_is_known, pages(batch)))
        if count >= MIN_PAGES:
            break
    return count


class HeldEvents(AbstractContextManager["HeldEvents"]):
    """Call `add` for each answer, then `judge` once, then `release`. One thread at a time may call.

    Leaving the `with` block discards everything, and turns a failure to write into `OSError`.
    """

    def __init__(self, pages: PageLookup, identity: Identity) -> None:
        self._pages = pages
        self._identity = identity
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._db.close()
        if isinstance(error, sqlite3.OperationalError):
            raise OSError(errno.EIO, f"{error} (a temporary file)") from error

    def add(self, result: PageResult, found_on: str | None = None) -> None:
        """Hold one result. `found_on` is the crawl's `Visit.found_on`, or None for an archive."""
        if (event := result.event) is None:
            return
        page = self._identity.page(event.url)
        target = self._identity.page(event.target).key if isinstance(event, PageRedirected) else None
        row = (page.key, page.url, page.host, page.domain, found_on, target, result.kind, *result.text)
        added = self._db.execute("INSERT INTO answer VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        self._db.execute("INSERT INTO event VALUES (?, ?)", (added.lastrowid, msgspec.json.encode(event)))

    def judge(
        self, unanswered: Iterable[str] = (), ask_again: Callable[[str], PageEvent | None] | None = None
    ) -> dict[str, str]:
        """Compare the answers with the index, and return a message for each host that is down. Blocks.

        `unanswered` are the addresses that failed or were not reached. `ask_again` fetches a page by its key.
        """
        self._find_lost()
        silent = defaultdict(list)
        for url in unanswered:
            silent[self._identity.page(url).host].append(url)
        outages = {}
        all_hosts = map(_Host._make, self._db.execute(_HOSTS_WITH_LOSSES))
        for _, group in groupby(all_hosts, lambda host: host.domain):
            hosts = list(group)
            mostly_lost = {host for host in hosts if 2 * host.lost > host.answered}
            # One page has nothing to be compared with, so by itself it is no evidence.
            lost = sum(host.lost for host in mostly_lost if host.answered > 1)
            unseen = count_known(self._pages, (url for host in mostly_lost for url in silent[host.name]))
            for host in hosts:
                if host in mostly_lost and lost + unseen >= MIN_PAGES:
                    more = "" if lost >= MIN_PAGES else ", and the others failed or were not reached"
                    outages[host.name] = self._message(host, more)
                elif ask_again and host.lost >= MIN_PAGES and not self._is_steady(host, ask_again):
                    more = ", and a second request did not confirm an earlier answer"
                    outages[host.name] = self._message(host, more)
        self._db.executemany("INSERT INTO down VALUES (?)", [(name,) for name in outages])
        return outages

    def release(self) -> Iterator[tuple[PageResult, bool]]:
        """Yield the answers in the order that they were added, each with whether it must be withheld."""
        for kind, json, withheld in self._db.execute(_RELEASE):
            yield PageResult(kind, decode_page_event(json), []), bool(withheld)

    def _find_lost(self) -> None:
        # Many redirects may end at one large page.
        answer_of = lru_cache(maxsize=8)(self._last_answer)
        rows = self._db.execute("SELECT id, key, url, host, domain FROM answer")
        while batch := rows.fetchmany(_PAGES_PER_LOOKUP):
            indexed = self._pages([row[2] for row in batch])
            for (number, key, _, host, domain), old in zip(batch, indexed, strict=True):
                if old and _is_known(old):
                    known = (number, key, host, domain, old.dead_end)
                    self._db.execute("INSERT INTO known VALUES (?, ?, ?, ?, ?, NULL)", known)
                    found = signs(self._answer(number), old.links, self._identity, answer_of)
                    sign_rows = [(number, key, host, *sign) for sign in found]
                    self._db.executemany("INSERT INTO sign VALUES (?, ?, ?, ?, ?)", sign_rows)
        self._db.execute(_FIND_LOST, {"min_pages": MIN_PAGES, "cleared": WERE_ALIKE})
        # A page that links only to the start page loses nothing by serving its notice, but is down all the same.
        load = lru_cache(maxsize=2)(self._answer)
        for start, other in self._db.execute(_START_PAGE_LOOKALIKES, {"alike": ALIKE}):
            if is_copy(load(other), load(start), self._identity):
                self._db.execute("UPDATE known SET symptom = ? WHERE id IN (?, ?)", (ALIKE, start, other))
        self._db.execute(_DROP_DEAD_ENDS)

    def _is_steady(self, host: _Host, ask_again: Callable[[str], PageEvent | None]) -> bool:
        """Return whether a working page and a lost page answer as before. If not, an outage began or ended meanwhile.

        Each is taken from the middle of its group, as the home page is often cached or varies by itself.
        """
        for is_lost, count in ((False, host.answered - host.lost), (True, host.lost)):
            query = "SELECT id FROM known WHERE host = ? AND (symptom IS NOT NULL) = ? ORDER BY id LIMIT 1 OFFSET ?"
            [(number,)] = self._db.execute(query, (host.name, is_lost, count // 2))
            first = self._answer(number)
            if (second := ask_again(first.key)) is None or differ(first.event, second, self._identity):
                return False
        return True

    def _message(self, host: _Host, more: str) -> str:
        symptoms = self._db.execute(
            "SELECT count(DISTINCT key), symptom FROM known WHERE host = ? AND symptom IS NOT NULL"
            " GROUP BY symptom ORDER BY 1 DESC, 2 LIMIT ?",
            (host.name, _MAX_SYMPTOMS_SHOWN),
        )
        seen = ", ".join(f"{count:,} {symptom}" for count, symptom in symptoms)
        return (
            f"{host.name} seems to be down, so nothing was changed there. Of its {host.answered:,} known pages that"
            f" answered, {seen}{more}. If the change is real, run the command again with --accept-loss."
        )

    def _answer(self, number: int) -> PageAnswer:
        query = "SELECT key, json, chars, checksum FROM answer JOIN event USING (id) WHERE id = ?"
        [(key, json, chars, checksum)] = self._db.execute(query, (number,))
        return PageAnswer(key, decode_page_event(json), TextDigest(chars, checksum))

    def _last_answer(self, key: str) -> PageAnswer | None:
        [(number,)] = self._db.execute("SELECT max(id) FROM answer WHERE key = ?", (key,))
        return self._answer(number) if number else None


def _is_known(page: KnownPage | None) -> bool:
    return page is not None and (bool(page.links) or page.dead_end)
