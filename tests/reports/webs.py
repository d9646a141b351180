"""Webs for the reports: random ones, and one with a site that has every fault on purpose."""

from tests.support.local import baseline, crawled, deleted, link, redirected, unlink

SHOP = "https://shop.example/"
HOSTILE = [
    '=HYPERLINK("http://evil.example","x")',
    "+1",
    "@SUM(A1)",
    "\x1b[2J\x1b]0;title\x07",
    "\x9b31m\u202eevil",
    'a,"b"\r\nc',
    "<script>alert(1)</script>",
    "{0} %s [bold]",
]


def random_events(chance, count, sites=4, pages=12):
    def url(site=None):
        page = int(pages * chance.random() ** 2)
        return f"https://s{chance.randrange(sites) if site is None else site}.example/{page or ''}"

    def label():
        return {"rel": chance.choice([None] * 6 + ["ugc", "me"]), "anchor": chance.choice([None, *"abcd"])}

    for _ in range(count):
        site, draw = chance.randrange(sites), chance.random()
        source = url(site)
        targets = list(dict.fromkeys(url(site if chance.random() < 0.7 else None) for _ in range(14)))
        if draw < 0.55:
            yield link(source, targets[0], **label())
        elif draw < 0.7:
            yield unlink(source, targets[0])
        elif draw < 0.86:
            yield crawled(source, *({"url": target, **label()} for target in targets))
        elif draw < 0.93:
            yield redirected(source, targets[0])
        elif draw < 0.97:
            yield deleted(source)
        else:
            yield baseline(f"s{site}.example", chance.choice([0, 10, 35.5, 70]))


def _shop():
    menu, posts = [SHOP, SHOP + "privacy"], [f"{SHOP}blog/{number}" for number in range(24)]
    yield crawled(
        SHOP, *menu, posts[0], *(SHOP + path for path in ("old", "gone", "one", "ping", "dead-end"))
    )
    yield crawled(SHOP + "privacy", SHOP)
    for number, post in enumerate(posts):
        yield crawled(post, *menu, *posts[number + 1 : number + 3])
    yield crawled(
        SHOP + "new", *menu, {"url": SHOP + "deep", "rel": "nofollow"}, "https://docs.shop.example/blog/é"
    )
    yield crawled(SHOP + "deep", *menu, SHOP + "gone")
    yield crawled(SHOP + "orphan", *menu)
    for source, target in {
        "old": "new",
        "one": "two",
        "two": "three",
        "three": "new",
        "ping": "pong",
        "pong": "ping",
        "dead-end": "gone",
    }.items():
        yield redirected(SHOP + source, SHOP + target)
    yield from (deleted(SHOP + path) for path in ("gone", "gone-unlinked", "blog/gone"))


def _others():
    yield from (baseline("news.example", 70), baseline("shop.example", 20), baseline("unseen.example", 55.5))
    yield crawled("https://www.news.example/", "https://www.news.example/story", "https://rival.example/")
    yield link("https://www.news.example/story", SHOP, anchor="Shop", at="2020-02-03T23:00:00-05:00")
    yield link("https://www.news.example/story", SHOP + "blog/gone", anchor="Shop", rel="noopener")
    # So many footer links that their referral is capped, on a page that is too long to be searched for each.
    footers = [f"https://farm.example/{number}" for number in range(200)]
    yield from (link(footer, SHOP + "blog/9", anchor="cheap") for footer in footers)
    yield crawled("https://farm.example/", *({"url": url, "anchor": url[-2:]} for url in footers))
    # A site that has moved to the shop, and whose other page still links elsewhere.
    yield from (baseline("former.example", 40), redirected("https://former.example/", SHOP))
    yield link("https://former.example/a", "https://rival.example/")
    for source, targets in {"both": ("rival", "foe"), "one": ("foe",), "ours": ("rival", "shop")}.items():
        yield crawled(f"https://{source}.example/", *(f"https://{target}.example/" for target in targets))
    yield link("https://forum.example/", "https://rival.example/", rel="ugc")
    for number, anchor in enumerate(HOSTILE):
        yield link(f"https://spam.example/{number}", "https://victim.example/", anchor=anchor, rel=anchor)


WEB = [*_shop(), *_others()]
