import pytest

from tests.extension.graph import EVENTS
from tests.extension.toolbar import installed
from tests.extension.web import Web
from tests.support.service import Service


@pytest.fixture(scope="package")
def web():
    with Web() as web:
        yield web


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("server")) as service:
        service.send(EVENTS)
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
