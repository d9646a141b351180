import pytest

from tests.extension.graph import GUIDE, ORPHAN, UNINDEXED, points
from tests.extension.toolbar import Overlay
from tests.support.browser import eventually

PAGE = "https://blog.example/post"
ARTICLE = f"""<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
<p><a href="{GUIDE}#top">followed</a>
<p><a href="{UNINDEXED}" rel="noopener,UGC">unfollowed</a>
<p><a href="/about" rel="nofollowing">internal</a>
<p><a href="https://wiki.internal/">private</a>
<p><a href="mailto:a@blog.example">mail</a> <a href="#top">top</a>
{"<br>" * 200}<a href="{ORPHAN}">far below</a>"""
OUTLINES = "[...document.links].map((link) => getComputedStyle(link).outlineStyle)"


def toggle(toolbar, page):
    toolbar.press_icon(page)
    eventually(lambda: toolbar.in_open_popup("popup?.document.querySelector('#rated')?.hidden"), False)
    toolbar.in_open_popup("popup.document.querySelector('#links').click()")
    eventually(lambda: toolbar.in_open_popup("Boolean(popup)"), False)


@pytest.fixture
def page(toolbar, web):
    web.pages[PAGE] = ARTICLE
    return toolbar.visit(PAGE)


def test_links_in_view_are_outlined_by_kind_and_labelled_with_their_ratings(toolbar, service, page):
    guide = service.rating(GUIDE)
    overlay = Overlay(page)
    toggle(toolbar, page)
    eventually(
        overlay.chips,
        [f"UR {points(guide['ur'])}", f"DR {points(guide['dr'])}", "No UR", "DR 90", "No UR", "No DR"],
    )
    assert page.evaluate(OUTLINES) == ["solid", "dashed", "solid", "solid", "none", "none", "none"]
    assert "4 followed | 1 unfollowed" in overlay.groups("Links on this page")[0]
    assert toolbar.sent_urls() == {PAGE, GUIDE, UNINDEXED, "https://blog.example/about"}

    overlay.click("Other hosts only")
    eventually(lambda: len(overlay.chips()), 4)
    page.get_by_text("far below").scroll_into_view_if_needed()
    eventually(overlay.chips, ["UR 0", "DR 0"])
    page.evaluate(
        "(markup) => document.body.insertAdjacentHTML('beforeend', markup)", f"<a href={UNINDEXED}>new</a>"
    )
    eventually(overlay.chips, ["UR 0", "DR 0", "No UR", "DR 90"])


def test_nothing_on_the_page_moves_and_turning_it_off_leaves_no_trace(toolbar, page):
    boxes = (
        "[...document.links, document.documentElement].map((node) => node.getBoundingClientRect().toJSON())"
    )
    before, markup = page.evaluate(boxes), page.content()
    overlay = Overlay(page)
    for turn_off in [lambda: toggle(toolbar, page), lambda: page.keyboard.press("Escape")]:
        toggle(toolbar, page)
        eventually(lambda: len(overlay.chips()), 6)
        assert page.evaluate(boxes) == before
        turn_off()
        eventually(page.content, markup)
        assert set(page.evaluate(OUTLINES)) == {"none"}
