"""An exact solver for the tests, written from the manual. It shares only page identity with the product."""

import math
import re
from collections import defaultdict

import numpy as np
from scipy.sparse import csr_matrix

from ripplerank_ingest.identity import BadUrl, default_identity


def rating(strength):
    return min(15 * math.log10(max(strength, 1)), 100)


def _followed(rel):
    return not {"nofollow", "ugc", "sponsored"} & set(re.split(r"[\s,]+", (rel or "").lower()))


class Exact:
    """The final links of some events, and their exact ratings: `ur` by page key and `dr` by domain."""

    def __init__(self, events, assumed_links=10):
        self.assumed_links = assumed_links
        self.pages = {}
        self.links = defaultdict(dict)
        self.status = {}
        self.baselines = {}
        self._identified = {}
        for event in events:
            try:
                self._apply(event)
            except BadUrl:
                continue
        self.known = set(self.status)
        for source, targets in self.links.items():
            if targets:
                self.known.update([source], targets)
        self._solve()

    def _key(self, url):
        if url not in self._identified:
            page = default_identity().page(url)
            self.pages.setdefault(page.key, page)
            self._identified[url] = page.key
        return self._identified[url]

    def _apply(self, event):
        kind = event["type"]
        if kind == "domain_baseline":
            self.baselines[default_identity().domain(event["domain"])] = event["rating"]
            return
        if kind == "site_forgotten":
            self._forget(default_identity().domain(event["site"]))
            return
        source = self._key(event.get("source") or event["url"])
        target = self._key(event["target"]) if "target" in event else None
        if source == target:
            return
        if kind == "link_added":
            if self.status.get(source) in ("redirect", "gone"):
                del self.status[source]
                self.links[source] = {}
            self.links[source][target] = _followed(event.get("rel"))
        elif kind == "link_removed":
            if self.status.get(source) != "redirect":
                self.links[source].pop(target, None)
        elif kind == "page_redirected":
            self.status[source], self.links[source] = "redirect", {target: True}
        elif kind == "page_deleted":
            self.status[source], self.links[source] = "gone", {}
        else:
            self.status[source], self.links[source] = "live", {}
            for link in event["links"]:
                try:
                    target = self._key(link["url"])
                except BadUrl:
                    continue
                if target != source:
                    self.links[source][target] = self.links[source].get(target) or _followed(link.get("rel"))

    def _forget(self, site):
        self.baselines.pop(site, None)
        for source, targets in self.links.items():
            is_own = self.pages[source].domain == site
            self.links[source] = (
                {} if is_own else {t: f for t, f in targets.items() if self.pages[t].domain != site}
            )
            if is_own or (self.status.get(source) == "redirect" and not self.links[source]):
                self.status.pop(source, None)

    def _solve(self):
        keys = list(self.pages)
        names = list({page.domain for page in self.pages.values()} | set(self.baselines))
        page_at, domain_at = ({name: at for at, name in enumerate(group)} for group in (keys, names))
        domain = [domain_at[self.pages[key].domain] for key in keys]
        home = np.array([key == self.pages[key].domain + "/" for key in keys], bool)
        redirect = np.array([self.status.get(key) == "redirect" for key in keys], bool)

        inner, referrals, moves = [], defaultdict(list), []
        self.counts = defaultdict(lambda: {"backlinks": 0, "internal_links": 0, "ref_domains": 0})
        for source, targets in self.links.items():
            for target, followed in targets.items():
                u, p = page_at[source], page_at[target]
                self.counts[target]["internal_links" if domain[u] == domain[p] else "backlinks"] += 1
                if followed and domain[u] == domain[p]:
                    inner.append((p, u))
                elif followed:
                    referrals[domain[u], p].append(u)
                    if home[u] and redirect[u]:
                        moves.append((domain[p], domain[u]))
        votes = {(domain[p], s) for s, p in referrals}
        self.site_ref_domains = defaultdict(int)
        for d, _ in votes:
            self.site_ref_domains[names[d]] += 1
        for _, p in referrals:
            self.counts[keys[p]]["ref_domains"] += 1

        floor = np.array([10 ** (self.baselines.get(name, 0) / 15) for name in names])
        reach = floor ** (2 / 3)
        voting, moving = (_matrix(pairs, len(names), len(names)) for pairs in (list(votes), moves))
        rate = 0.85 / np.maximum(voting.sum(axis=0).A1, self.assumed_links * reach)
        rate[[s for _, s in moves]] = 0
        sites = _iterate(
            lambda x: np.maximum(floor, 1 + voting @ (rate * x) + moving @ (0.85 * (x - 1))), floor
        )

        base = np.where(home, reach[domain], 1.0)
        divisor = np.array([max(len(self.links.get(key, ())), self.assumed_links) for key in keys])
        owner = [s for s, _ in referrals]
        internal = _matrix(inner, len(keys), len(keys))
        gathering = _matrix(
            [(r, u) for r, us in enumerate(referrals.values()) for u in us], len(owner), len(keys)
        )
        giving = _matrix([(p, r) for r, (_, p) in enumerate(referrals)], len(keys), len(owner))
        cap, vote = sites[owner], (rate * sites)[owner]

        def step(x):
            share = np.where(redirect, 0.85 * (x - 1), 0.85 * x / divisor)
            return base + internal @ share + giving @ np.minimum(cap, vote + gathering @ share)

        self.strength = dict(zip(keys, _iterate(step, base).tolist(), strict=True))
        self.domain_strength = dict(zip(names, sites.tolist(), strict=True))
        self.ur = {key: rating(strength) for key, strength in self.strength.items()}
        self.dr = {name: rating(strength) for name, strength in self.domain_strength.items()}

    def check(self, look_up):
        """Compare every page with `look_up(urls) -> rating objects`, and return the largest error."""
        pages = [*self.pages.values()]
        largest = 0
        for page, served in zip(pages, look_up([page.url for page in pages]), strict=True):
            errors = abs(served["ur"] - self.ur[page.key]), abs(served["dr"] - self.dr[page.domain])
            assert max(errors) <= 0.1, (served, self.ur[page.key], self.dr[page.domain])
            largest = max(largest, *errors)
            facts = {
                **self.counts[page.key],
                "known": page.key in self.known,
                "status": self.status.get(page.key, "live"),
                "site_ref_domains": self.site_ref_domains[page.domain],
            }
            assert {name: served[name] for name in facts} == facts, served
            target = served["redirects_to"] and [default_identity().page(served["redirects_to"]).key]
            assert target == (list(self.links[page.key]) if facts["status"] == "redirect" else None), served
        for name, served in zip(self.dr, look_up([f"https://{name}/" for name in self.dr]), strict=True):
            assert abs(served["dr"] - self.dr[name]) <= 0.1, (served, self.dr[name])
        return largest


def _matrix(cells, rows, columns):
    places = np.array(cells, int).reshape(-1, 2)
    return csr_matrix((np.ones(len(places)), (places[:, 0], places[:, 1])), shape=(rows, columns))


def _iterate(step, x):
    while True:
        before, x = x, step(x)
        if np.allclose(before, x, rtol=1e-11, atol=0):
            return x
