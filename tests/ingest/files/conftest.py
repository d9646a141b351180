from pathlib import Path

import pytest

from ripplerank_ingest.files.importer import Importer
from ripplerank_ingest.files.opening import text
from ripplerank_ingest.files.options import Options
from ripplerank_ingest.forget import forget
from ripplerank_ingest.identity import default_identity
from ripplerank_server.client import Api
from tests.support.service import Service


class Index:
    """Imports into a real service. `domains` are forgotten after the test."""

    def __init__(self, service, file):
        self.service = service
        self.api = Api(service.url, service.token)
        self.domains = {f"{name}.example" for name in "abcd"}
        self._file = file

    def take(self, content, **options):
        report = self._run(content, options)
        assert report.error is None
        return report

    def refusal(self, content, **options):
        return self._run(content, options).error

    def links(self, url):
        [page] = self.api.pages([url])
        return {default_identity().page(link).url for link in page.links} if page else set()

    def anchors(self, site):
        return {event.target: event.anchor for event in self.api.site_events(site)}

    def _run(self, content, options):
        if not isinstance(content, Path):
            self._file.write_bytes(content.encode() if isinstance(content, str) else content)
        path = content if isinstance(content, Path) else self._file
        [report] = Importer(self.api, default_identity(), Options(**options)).run([str(path)])
        return report


@pytest.fixture(scope="session")
def import_service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("import")) as service:
        yield service


@pytest.fixture
def index(import_service, tmp_path):
    index = Index(import_service, tmp_path / "file")
    yield index
    for domain in index.domains:
        forget(domain, index.api, default_identity(), lambda found: True)


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a file of some kilobytes as many blocks as a large one is."""
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(text, "READ_BYTES", 333)
