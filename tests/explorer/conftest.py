import pytest

from tests.explorer.explorer import Explorer
from tests.explorer.graph import events_by_days_ago
from tests.support.browser import chromium
from tests.support.past import write_past
from tests.support.service import Service


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    """The coffee shop. A test that sends events keeps to domains of its own."""
    service = Service(tmp_path_factory.mktemp("shop"))
    write_past(service.data, events_by_days_ago())
    with service:
        yield service


@pytest.fixture(scope="package")
def browser():
    with chromium(viewport={"width": 1280, "height": 900}) as context:
        yield context


@pytest.fixture
def explorer(browser, service):
    with Explorer(browser, service) as explorer:
        yield explorer
