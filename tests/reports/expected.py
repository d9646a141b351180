"""What the reports should say, worked out from the manual's formulas with the tests' exact solver."""

from collections import defaultdict

import pytest

from ripplerank_ingest.identity import default_identity
from tests.support.exact import Exact


def key(url):
    return default_identity().typed(url).key


def near(strength):
    """0.1 points is 1.5% of a strength."""
    return pytest.approx(strength, rel=0.015, abs=1e-6)


def points(rating):
    return pytest.approx(rating, abs=0.1 + 1e-9)


class Expected(Exact):
    """`passes` and `labels` are by the keys of a link's two ends."""

    def __init__(self, events, assumed_links=10):
        super().__init__(events, assumed_links)
        self.domain = {name: page.domain for name, page in self.pages.items()}
        self.labels = {}
        for event in events:
            for link in reversed(event.get("links", [event] if event["type"] == "link_added" else [])):
                ends = key(event.get("source") or event["url"]), key(link.get("target") or link["url"])
                self.labels[ends] = link.get("rel"), link.get("anchor")
            if event["type"] == "page_redirected":
                self.labels[key(event["url"]), key(event["target"])] = None, None
        self.followed = {(u, p): followed for u in self.links for p, followed in self.links[u].items()}
        self.linked, referrals = defaultdict(set), defaultdict(list)
        self.passes = {(u, p): self.share(u) * followed for (u, p), followed in self.followed.items()}
        for (u, p), followed in self.followed.items():
            if followed and not self.is_internal(u, p):
                self.linked[self.domain[u]].add(self.domain[p])
                referrals[self.domain[u], p].append(u)
        for (site, p), sources in referrals.items():
            shares = sum(map(self.share, sources))
            referral = min(self.domain_strength[site], self.vote(site) + shares)
            for u in sources:
                self.passes[u, p] = referral * (self.share(u) / shares if shares else 1 / len(sources))

    def is_internal(self, source, target):
        return self.domain[source] == self.domain[target]

    def share(self, page):
        if self.status.get(page) == "redirect":
            return 0.85 * (self.strength[page] - 1)
        return 0.85 * self.strength[page] / max(len(self.links[page]), self.assumed_links)

    def floor(self, site):
        return 10 ** (self.baselines.get(site, 0) / 15)

    def moved_to(self, site):
        if self.status.get(site + "/") == "redirect":
            (target,) = self.links[site + "/"]
            return self.domain[target] if self.domain[target] != site else None
        return None

    def vote(self, site):
        divisor = max(len(self.linked[site]), self.assumed_links * self.floor(site) ** (2 / 3))
        return 0 if self.moved_to(site) else 0.85 * self.domain_strength[site] / divisor

    def site_pages(self, site):
        return {page for page in self.known if self.domain[page] == site}

    def into(self, pages, kind="all"):
        return [
            (u, p)
            for u, p in self.followed
            if p in pages and kind in ("all", "internal" if self.is_internal(u, p) else "external")
        ]

    def depths(self, home):
        """By relaxing every link until nothing improves."""
        depths, before = {home: 0}, None
        while depths != before:
            before = dict(depths)
            for u, p in self.followed:
                if u in depths and self.is_internal(u, p):
                    clicks = depths[u] + (self.status.get(u) != "redirect")
                    depths[p] = min(depths.get(p, clicks), clicks)
        return depths
