"""Ninety days of a made-up coffee shop, with something for every report to find."""

import random
from collections import defaultdict

from tests.support.local import baseline, crawled, deleted, link, redirected, unlink

SITE, RIVAL = "beans.example", "grinders.example"
HOME = f"https://{SITE}/"
GUIDE, ORPHAN, GONE, MOVED = (
    HOME + path for path in ("guides/pour-over", "spring-sale", "2024-menu", "shop")
)
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
FORMULA = '=HYPERLINK("https://evil.example")'
HOSTILE = "https://evil.example/'><b>x</b>?q=\"&a=%23#f"
TARGETED = "https://target.example/"

_TOPICS = ["coffee", "food", "travel", "kitchen", "barista", "morning", "design", "city", "science", "garden"]
_KINDS = ["weekly", "journal", "forum", "review", "times", "club"]
_ORIGINS = [
    "ethiopia",
    "kenya",
    "colombia",
    "brazil",
    "guatemala",
    "peru",
    "rwanda",
    "sumatra",
    "honduras",
    "yemen",
]
_ANCHORS = ["pour-over guide", "how to brew", "Beans", "this recipe", "beans.example", None]


def _site(chance):
    guides = [GUIDE, *(f"{HOME}guides/{name}" for name in ("espresso", "cold-brew", "grind-size", "water"))]
    beans = [f"{HOME}beans/{origin}-{lot}" for origin in _ORIGINS for lot in range(1, 7)]
    menu = [HOME, *(HOME + path for path in ("beans/", "guides/", "contact"))]
    extra = {HOME: [MOVED], menu[1]: [*beans[::2], GONE], menu[2]: guides}
    extra |= {url: [sibling] for url, sibling in zip(beans[::2], beans[1::2], strict=True)}
    extra |= {url: chance.sample(guides, 2) for url in guides}
    for url in [*menu, *guides, *beans, ORPHAN]:
        links = [{"url": to, "anchor": to.removeprefix(HOME) or "Home"} for to in menu + extra.get(url, [])]
        yield crawled(url, *links)
    yield redirected(MOVED, HOME + "store")
    yield redirected(HOME + "store", menu[1])
    yield deleted(GONE)


def events_by_days_ago():
    chance = random.Random(5)
    days = defaultdict(list)
    days[90] += _site(chance)
    for site in (f"{topic}-{kind}.example" for topic in _TOPICS for kind in _KINDS):
        source, won = (
            f"https://{site}/{chance.choice(['', 'best-coffee', 'links', 'notes/brewing'])}",
            chance.randint(1, 89),
        )
        days[90].append(baseline(site, round(chance.triangular(15, 100 - won * 0.6))))
        target = chance.choice([GUIDE, GUIDE, GUIDE, HOME, HOME, GONE, f"https://{RIVAL}/"])
        rel = chance.choice([None] * 6 + ["nofollow", "ugc"])
        days[won].append(link(source, target, anchor=chance.choice(_ANCHORS), rel=rel))
        if chance.random() < 0.2:
            days[won // 3].append(unlink(source, target))
    days[0] += [
        link(HOSTILE, TARGETED, anchor=MARKUP, rel=f"ugc {MARKUP}"),
        link("https://evil.example/sheet", TARGETED, anchor=FORMULA),
        link("https://evil.example/" + "long/" * 400, TARGETED, anchor="\u202e" + "W" * 255),
    ]
    return days
