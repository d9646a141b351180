import pytest

from tests.extension.graph import EVENTS_BY_DAYS_AGO
from tests.extension.toolbar import installed
from tests.extension.web import PageServer
from tests.support.past import write_past
from tests.support.service import Service


@pytest.fixture(scope="package")
def web():
    with PageServer() as web:
        yield web


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    service = Service(tmp_path_factory.mktemp("server"))
    write_past(service.data, EVENTS_BY_DAYS_AGO)
    with service:
        yield service


@pytest.fixture(scope="package")
def browser(service, web):
    with installed(service.url, web) as toolbar:
        yield toolbar


@pytest.fixture
def toolbar(browser, web):
    browser.reset()
    web.pages.clear()
    web.requests.clear()
    return browser
