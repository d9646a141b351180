"""Backlinks, referring domains and anchors: each part is the exact one, and the parts add up."""

import random
from collections import Counter, defaultdict

import pytest

from ripplerank_scorer.errors import Refused
from ripplerank_scorer.reports.parts import subject
from tests.reports.asking import Reports, by, column, report
from tests.reports.expected import Expected, key, near, points
from tests.reports.webs import SHOP, random_events
from tests.support.exact import rating
from tests.support.local import baseline, link


def check_links(ask, expected, pages, **subject):
    for kind in ("external", "internal", "all"):
        answer, links = ask("backlinks", kind=kind, **subject), expected.into(pages, kind)
        rows = {(key(row["source"]), key(row["target"])): row for row in answer["rows"]}
        assert len(rows) == answer["total"] and rows.keys() == set(links)
        assert column(answer, "passes") == sorted(column(answer, "passes"), reverse=True)
        for (u, p), row in rows.items():
            assert (row["ur"], row["dr"]) == (points(expected.ur[u]), points(expected.dr[expected.domain[u]]))
            assert (row["rel"], row["anchor"]) == expected.labels[u, p]
            assert (row["followed"], row["internal"]) == (expected.followed[u, p], expected.is_internal(u, p))
            assert row["redirect"] == (expected.status.get(u) == "redirect")
            assert row["passes"] == near(expected.passes[u, p])

        groups = defaultdict(list)
        for ends in links:
            groups[expected.labels[ends][1]].append(ends)
        assert by(ask("anchors", kind=kind, **subject), "anchor") == {
            anchor: {
                "anchor": anchor,
                "links": len(group),
                "followed": sum(map(expected.followed.get, group)),
                "domains": len({expected.domain[u] for u, _ in group}),
                "passes": near(sum(map(expected.passes.get, group))),
            }
            for anchor, group in groups.items()
        }


def check_domains(ask, expected, pages, passes, exact, **subject):
    answer = ask("domains", **subject)
    counts = Counter(
        expected.domain[u] for u, p in expected.into(pages, "external") if expected.followed[u, p]
    )
    assert by(answer, "domain") == {
        site: {"domain": site, "dr": points(expected.dr[site]), "links": count, "passes": near(passes(site))}
        for site, count in counts.items()
    }
    parts = answer["base"] + answer["internal"] + answer["top_up"] + sum(column(answer, "passes"))
    assert parts == pytest.approx(answer["strength"], rel=1e-9) == near(exact)
    return answer


def check_page(ask, expected, page):
    def referral(site):
        return sum(expected.passes[u, p] for u, p in expected.into({page}) if expected.domain[u] == site)

    check_links(ask, expected, {page}, url=page)
    check_domains(ask, expected, {page}, referral, expected.strength[page], url=page)
    links, overview = ask("backlinks", url=page, kind="all"), ask("overview", url=page)
    assert links["base"] + sum(column(links, "passes")) == pytest.approx(links["strength"], rel=1e-9)
    assert overview["ur"] == round(rating(links["strength"]), 1)
    assert overview["strength"] == {
        "total": links["strength"],
        "base": links["base"],
        "internal": near(sum(map(expected.passes.get, expected.into({page}, "internal")))),
        "external": near(sum(map(expected.passes.get, expected.into({page}, "external")))),
    }


def check_site(ask, expected, site):
    def vote(other):
        moved_here = expected.moved_to(other) == site
        return 0.85 * (expected.domain_strength[other] - 1) if moved_here else expected.vote(other)

    pages = expected.site_pages(site)
    check_links(ask, expected, pages, site=site)
    answer = check_domains(ask, expected, pages, vote, expected.domain_strength[site], site=site)
    assert ask("overview", site=site)["dr"] == round(rating(answer["strength"]), 1)


@pytest.fixture
def ask(api):
    return lambda name, **params: (
        api.get(f"/v1/{name}", **params) if name == "overview" else report(api, name, **params)
    )


@pytest.mark.parametrize("path", ["", "blog/9", "new", "gone", "ping", "deep", "orphan"])
def test_a_page_is_explained_by_its_exact_parts(ask, expected, path):
    check_page(ask, expected, key(SHOP + path))


@pytest.mark.parametrize("site", ["shop", "rival", "news", "farm", "former", "unseen", "victim"])
def test_a_site_is_explained_by_its_exact_parts(ask, expected, site):
    check_site(ask, expected, f"{site}.example")


@pytest.mark.parametrize("seed", range(8))
def test_the_parts_add_up_on_any_web_however_it_came_about(tmp_path, seed):
    chance, assumed_links = random.Random(seed), (10, 1)[seed % 2]
    with Reports(tmp_path, assumed_links) as local:
        for _ in range(12):
            local.send(list(random_events(chance, 20)))
        if seed % 4 == 0:
            local.restart(clean=seed == 0)
        expected = Expected(local.history, assumed_links)

        def ask(name, **params):
            return local.ask(name, **params, **({} if name == "overview" else {"limit": 1000}))

        for page in expected.known:
            check_page(ask, expected, page)
        for site in expected.dr:
            check_site(ask, expected, site)


def test_the_parts_still_add_up_after_a_source_has_been_very_strong_many_times(local):
    local.send([link(SHOP, SHOP + "a")])
    for dr in range(90, 101):
        local.send([baseline("shop.example", dr)])
        local.send([baseline("shop.example", 0)])
    assert local.ask("backlinks", url=SHOP + "a")["strength"] == pytest.approx(1.085, rel=1e-7)


def test_a_capped_referral_is_split_among_its_links(api):
    parts = column(report(api, "backlinks", url=SHOP + "blog/9"), "passes")
    assert sum(parts) == pytest.approx(1)
    assert parts == [pytest.approx(1 / 200, rel=0.007)] * 200  # Equal pages may differ by the kernel's slack.


def test_a_baseline_shows_as_a_top_up_and_as_the_base_of_a_home_page_never_seen(api):
    site, home = report(api, "domains", site="unseen.example"), report(api, "backlinks", url="unseen.example")
    assert site["top_up"] == pytest.approx(10 ** (55.5 / 15) - 1)
    assert home["base"] == home["strength"] == pytest.approx(10 ** (55.5 / 15 * 2 / 3))


def test_a_row_has_the_spelling_that_opens_and_the_first_day_in_utc(api):
    row = by(report(api, "backlinks", url=SHOP), "source")["https://www.news.example/story"]
    assert row["first_seen"] == "2020-02-04"


def test_too_many_links_are_refused_but_the_overview_still_answers(local, monkeypatch):
    local.send([link(f"https://a.example/{number}", SHOP) for number in range(6)])
    monkeypatch.setattr(subject, "MAX_DETAILED_LINKS", 5)
    assert local.ask("backlinks", url=SHOP, limit=5)["total"] == 6
    with pytest.raises(Refused, match="6 links, and its limit is 5"):
        local.ask("anchors", url=SHOP)
    monkeypatch.setattr(subject, "MAX_LINKS", 4)
    with pytest.raises(Refused, match="6 links, and its limit is 4"):
        local.ask("backlinks", url=SHOP)
    assert local.ask("overview", url=SHOP)["backlinks"] == 6
