"""The links behind most of these tests, and the ratings that they give."""


def link(source, target, **more):
    return {"type": "link_added", "source": source, "target": target, **more}


def baseline(domain, rating):
    return {"type": "domain_baseline", "domain": domain, "rating": rating}


GUIDE = "https://beans.example/guide"
CAFE = "https://roast.example/café"
ORPHAN = "https://tiny.example/orphan"
UNINDEXED = "https://news.example/unseen"
STRANGER = "https://stranger.example/a"
MOVED = "https://beans.example/old"
GONE = "https://beans.example/gone"

EVENTS = [
    baseline("news.example", 90),
    baseline("roast.example", 55),
    link("https://news.example/", GUIDE, anchor="brewing guide"),
    link("https://roast.example/", GUIDE, anchor="<img src=x onerror=alert(1)>"),
    link("https://forum.example/t/1", GUIDE, rel="ugc"),
    link("https://beans.example/", GUIDE),
    link(GUIDE, GONE),
    link("https://roast.example/", CAFE),
    {"type": "page_crawled", "url": ORPHAN, "links": []},
    {"type": "page_redirected", "url": MOVED, "target": GUIDE},
    {"type": "page_deleted", "url": GONE},
]


def points(rating):
    """Whole points, with halves rounded up."""
    return int(rating + 0.5)


def tooltip(rating):
    return f"UR {points(rating['ur'])} · DR {points(rating['dr'])}"
