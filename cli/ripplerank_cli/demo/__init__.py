"""`serve --demo`: real links, beside a made-up web that never stops changing.

The files here hold the links in the HTML manuals of Python, Django, PostgreSQL, SQLite and Git, as Debian
packages them, put at their public addresses. Made-up links join only sites under `.example`.
"""

import asyncio
import gzip
import random
from collections import deque
from collections.abc import Callable
from importlib.resources import files

from ripplerank_ingest import events as ev
from ripplerank_scorer.channel.client import Scorer

_TOPICS = (
    "coffee",
    "garden",
    "cycling",
    "travel",
    "recipe",
    "camera",
    "guitar",
    "hiking",
    "pottery",
    "chess",
)
_KINDS = ("shop", "news", "blog", "forum", "guide", "review")
_PATHS = ("about", "contact", "guides/", *(f"guides/part-{n}" for n in range(1, 9)), "prices", "old-offer")
_SITES = [f"{topic}-{kind}.example" for topic in _TOPICS for kind in _KINDS]
_WATCHED = f"https://{_SITES[0]}/"
_STEP_S = 0.25
_ADVICE = (
    "This is a demo, in a folder that is removed when it stops.\n"
    f"  Ratings that keep moving:  {{url}}/#/site?site={_SITES[0]}\n"
    "  Real links:                ripplerank top www.sqlite.org/index.html --server {url}"
)


async def run_demo(scorer: Scorer, announce: Callable[[str], None]) -> None:
    """Fill the index, say so with advice that has a place for `{url}`, and change it for ever."""
    for file in files(__name__).iterdir():
        if file.name.endswith(".jsonl.gz"):
            await scorer.submit(gzip.decompress(file.read_bytes()))
    chance = random.Random(1)
    standing = deque(_link(chance) for _ in range(400))
    await scorer.submit(ev.encode_events([*_made_up_sites(chance), *standing]))
    announce(_ADVICE)
    while True:
        await asyncio.sleep(_STEP_S)
        old = standing.popleft()
        standing.append(_link(chance))
        await scorer.submit(ev.encode_events([ev.LinkRemoved(old.source, old.target), standing[-1]]))


def _made_up_sites(chance: random.Random) -> list[ev.Event]:
    events: list[ev.Event] = []
    for site in _SITES:
        home = f"https://{site}/"
        if "-shop" not in site:
            events.append(ev.DomainBaseline(site, round(chance.triangular(20, 95, 55))))
        for path in ("", *_PATHS[:-1]):
            paths = ("", *_PATHS[:3], *chance.sample(_PATHS[3:], 3))
            events.append(
                ev.PageCrawled(home + path, [ev.Link(home + to, None, to or "Home") for to in paths])
            )
        events.append(ev.PageDeleted(home + _PATHS[-1]))
    return events


def _link(chance: random.Random) -> ev.LinkAdded:
    source, target = chance.sample(_SITES[1:], 2)
    url = _WATCHED if chance.random() < 0.2 else f"https://{target}/"
    path = chance.choice(("", chance.choice(_PATHS)))
    rel = "nofollow" if chance.random() < 0.1 else None
    anchor = chance.choice(("this guide", "their prices", "read more", url.split("/")[2]))
    return ev.LinkAdded(f"https://{source}/{chance.choice(_PATHS[:-1])}", url + path, rel, anchor)
