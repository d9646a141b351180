"""Streams of events in which order matters, and the waits and checks that go with a service on a topic."""

import random
import re
from pathlib import Path

from tests.support.exact import Exact
from tests.support.service import Service, eventually


def random_events(seed, sites=40, pages=60):
    """Endless events of every type, over so few pages that most of them undo or replace an earlier one."""
    chance = random.Random(seed)

    def url(site):
        page = int(pages * chance.random() ** 2)
        return f"https://site{site}.example/{page or ''}"

    while True:
        site, draw = chance.randrange(sites), chance.random()
        source = url(site)
        targets = [url(site if chance.random() < 0.7 else chance.randrange(sites)) for _ in range(8)]
        if draw < 0.6:
            rel = "nofollow" if draw < 0.05 else None
            yield {"type": "link_added", "source": source, "target": targets[0], "rel": rel}
        elif draw < 0.9:
            yield {"type": "link_removed", "source": source, "target": targets[0]}
        elif draw < 0.96:
            yield {"type": "page_crawled", "url": source, "links": [{"url": target} for target in targets]}
        elif draw < 0.98:
            yield {"type": "page_redirected", "url": source, "target": targets[0]}
        elif draw < 0.995:
            yield {"type": "page_deleted", "url": source}
        else:
            yield {"type": "domain_baseline", "domain": f"site{site}.example", "rating": chance.randrange(80)}


def condensed(exact: Exact):
    """A short stream that leads to the same index as the one that was solved."""
    events = [{"type": "domain_baseline", "domain": name, "rating": r} for name, r in exact.baselines.items()]
    for key, page in exact.pages.items():
        links = [
            {"url": exact.pages[target].url, "rel": None if followed else "nofollow"}
            for target, followed in exact.links.get(key, {}).items()
        ]
        match exact.status.get(key):
            case "live":
                events.append({"type": "page_crawled", "url": page.url, "links": links})
            case "redirect":
                events.append({"type": "page_redirected", "url": page.url, "target": links[0]["url"]})
            case "gone":
                events.append({"type": "page_deleted", "url": page.url})
            case None:
                events += [
                    {"type": "link_added", "source": page.url, "target": link["url"], "rel": link["rel"]}
                    for link in links
                ]
    return events


def node(folder, broker, topic, *args, **options):
    return Service(folder, "--kafka", broker.servers, "--topic", topic, *args, **options)


def await_topic(service, broker, topic):
    """Wait until the service has applied all that the topic holds now."""
    ends = {str(partition): offset for partition, offset in broker.end_offsets(topic).items()}
    eventually(lambda: service.get("/v1/status").get("offsets") == ends, timeout=280)


def assert_intact(service, events):
    """The index holds just these events, by the independent solver and by its own `verify`."""
    service.assert_exact(events)
    assert service.post("/v1/verify")["ok"]


def last_words(service):
    """Wait for the service to give up, and return the one line in which it says why."""
    assert service.process.wait(120) == 1
    log = service.log.read_text()
    assert "Traceback" not in log
    return log.splitlines()[-1]


def refusal(service):
    """Start a service that must not run, and return its reason."""
    service.start(wait=None)
    try:
        return last_words(service)
    finally:
        service.kill()


def memory_mib(pid, field="RssAnon"):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
