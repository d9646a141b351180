"""A real index in this process, for tests of the scorer that need no server."""

import msgspec

from ripplerank_ingest.events import Event
from ripplerank_scorer.index import Index
from ripplerank_scorer.view.reader import View

from .exact import Exact


def structs(events):
    return msgspec.convert(events, list[Event])


def link(source, target, **more):
    return {"type": "link_added", "source": source, "target": target, **more}


def unlink(source, target):
    return {"type": "link_removed", "source": source, "target": target}


def crawled(url, *targets):
    links = [{"url": target} if isinstance(target, str) else target for target in targets]
    return {"type": "page_crawled", "url": url, "links": links}


def redirected(url, target):
    return {"type": "page_redirected", "url": url, "target": target}


def deleted(url):
    return {"type": "page_deleted", "url": url}


def baseline(domain, rating):
    return {"type": "domain_baseline", "domain": domain, "rating": rating}


def forgotten(site):
    return {"type": "site_forgotten", "site": site}


class Local:
    def __init__(self, data, assumed_links=None, **options):
        data.mkdir(exist_ok=True)
        self._arguments = data, assumed_links
        self._options = options
        self.history = []
        self.open()

    def open(self):
        self.index = Index(*self._arguments, **self._options)
        self.graph = self.index.graph
        self.view = View(self.graph.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.index.abandon()

    def send(self, events):
        errors = self.index.apply(structs(events))
        self.index.commit()
        self.index.tidy()
        self.history += [event for at, event in enumerate(events) if at not in errors]
        return errors

    def restart(self, *, clean):
        self.index.close() if clean else self.index.abandon()
        self.open()

    def ratings(self, urls):
        return msgspec.to_builtins(self.view.ratings(urls, [self.index.identity.typed(url) for url in urls]))

    def rating(self, url):
        return self.ratings([url])[0]

    def assert_exact(self):
        return Exact(self.history, self.index.manifest.assumed_links).check(self.ratings)
