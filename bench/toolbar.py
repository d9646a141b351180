"""Measures how soon the toolbar's icon is right, with the extension in headless Chromium and a local server."""

import random
import time
from collections.abc import Iterator
from statistics import median, quantiles
from typing import Any

from ripplerank_ingest.events import DomainBaseline, encode_events
from tests.extension.graph import tooltip
from tests.extension.toolbar import installed
from tests.extension.web import PageServer
from tests.support.browser import eventually

from .figures import Figure, Scale
from .harness import generated, serving

_TARGET_MS = 50
# Polling while the browser works would take a core from it, so each step is left alone this long.
_QUIET_S = 0.25
# The tooltip is set right after the icon, and the browser handles the two in order.
_STAMP = """() => {
    const setTitle = chrome.action.setTitle;
    self.stamps = [];
    chrome.action.setTitle = (to) => setTitle(to).then(() => stamps.push([to.title, Date.now()]));
}"""
_FIRST_BYTE = "performance.timeOrigin + performance.getEntriesByType('navigation')[0].responseStart"


def run(scale: Scale) -> Iterator[Figure]:
    web, data = generated(scale)
    urls = random.Random(scale.seed).sample(web.urls, 4 if scale.is_tiny else 100)
    with serving(data) as api, PageServer() as pages, installed(api.url, pages) as toolbar:
        api.send(encode_events([DomainBaseline("live.example", 10)]), wait=True)
        page = toolbar.visit("https://live.example/a")
        toolbar.shows("UR – · DR 10")
        toolbar.worker.evaluate(_STAMP)

        pushes, events, loads = [], [], []
        for step in range(len(urls)):
            pushed = page.evaluate(f"const now = Date.now(); history.pushState(0, '', '/{step}'); now")
            time.sleep(_QUIET_S)
            pushes.append(_delay(toolbar, "UR – · DR 10", pushed))
        for step in range(len(urls)):
            rating, sent = 20 + step % 50, time.time() * 1000
            api.send(encode_events([DomainBaseline("live.example", rating)]))
            time.sleep(_QUIET_S)
            events.append(_delay(toolbar, f"UR – · DR {rating}", sent))
        for url in urls:
            page.goto(url, wait_until="commit")
            time.sleep(_QUIET_S)
            loads.append(_delay(toolbar, tooltip(api.get("/v1/rating", url=url)), page.evaluate(_FIRST_BYTE)))

    for name, delays, target in [
        ("Navigation to icon, from the page's first byte", loads, _TARGET_MS),
        ("Single-page navigation to icon", pushes, _TARGET_MS),
        ("Posted event to icon", events, None),
    ]:
        yield Figure(f"{name}, median", median(delays), "ms", at_most=target)
        yield Figure(f"{name}, 95th percentile", quantiles(delays, n=20, method="inclusive")[-1], "ms")


def _delay(toolbar: Any, title: str, since: float) -> float:
    """Return the milliseconds from `since`, a JavaScript timestamp, until the icon showed the right ratings."""
    find = "([wanted, since]) => stamps.find(([title, at]) => title === wanted && at >= since)?.[1]"
    eventually(lambda: toolbar.worker.evaluate(find, [title, since]) is not None, True)
    return float(toolbar.worker.evaluate(find, [title, since]) - since)
