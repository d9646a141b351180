"""The links behind most of these tests, and the ratings that they give."""

from tests.support.local import baseline, crawled, deleted, link, redirected

GUIDE = "https://beans.example/guide"
CAFE = "https://roast.example/café"
ORPHAN = "https://tiny.example/orphan"
UNINDEXED = "https://news.example/unseen"
STRANGER = "https://stranger.example/a"
MOVED = "https://beans.example/old"
GONE = "https://beans.example/gone"

_OLD_EVENTS = [
    baseline("news.example", 90),
    baseline("roast.example", 55),
    link("https://roast.example/", GUIDE, anchor="<img src=x onerror=alert(1)>"),
    link("https://forum.example/t/1", GUIDE, rel="ugc"),
    link("https://beans.example/", GUIDE),
    link(GUIDE, GONE),
    link("https://roast.example/", CAFE),
    crawled(ORPHAN),
    redirected(MOVED, GUIDE),
    deleted(GONE),
]
EVENTS_BY_DAYS_AGO = {40: _OLD_EVENTS, 30: [link("https://news.example/", GUIDE, anchor="brewing guide")]}


def points(rating):
    """Whole points, with halves rounded up."""
    return int(rating + 0.5)


def tooltip(rating):
    return f"UR {points(rating['ur'])} · DR {points(rating['dr'])}"
