from itertools import count

import pytest

from ripplerank_ingest.crawl.crawler import Crawl
from ripplerank_ingest.crawl.settings import CrawlSettings
from ripplerank_ingest.identity import default_identity
from ripplerank_server.client import Api
from tests.ingest.crawl.sites import Hosts, Site
from tests.support.service import Service

# Each site has an address, and so a domain, of its own. The tests can then share one index.
_ADDRESSES = (f"127.77.{n // 250}.{n % 250 + 1}" for n in count())


@pytest.fixture(scope="session")
def shared_service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("crawl")) as service:
        yield service


@pytest.fixture
def api(shared_service):
    return Api(shared_service.url, shared_service.token)


@pytest.fixture
def new_site():
    sites = []

    def start(address=None):
        sites.append(Site(address or next(_ADDRESSES)))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def crawl(api):
    def run(*urls, resolver=None, **settings):
        quick = CrawlSettings(**{"requests_per_second": 0, "backoff_seconds": 0.01} | settings)
        return Crawl(urls, api, default_identity(), quick).run(resolver or Hosts({}))

    return run


@pytest.fixture
def index(api):
    return _Index(api)


class _Index:
    def __init__(self, api):
        self._api = api

    def of(self, site, *paths):
        """For each page: its links, "-> target", "gone", or None if unknown. Its own site's as paths."""
        host = default_identity().page(site.url).key.removesuffix("/")

        def short(url):
            key = default_identity().page(url).key
            return key.removeprefix(host) if key.startswith(f"{host}/") else url

        def state(page):
            if page.status == "redirect":
                return f"-> {short(page.redirects_to)}"
            return "gone" if page.status == "gone" else set(map(short, page.links))

        return [page and state(page) for page in self._api.pages([site.url + path for path in paths])]
