import pytest

from tests.reports.asking import Reports
from tests.reports.expected import Expected
from tests.reports.webs import WEB
from tests.support.service import Service


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """A service that holds `WEB`. No test may change it."""
    with Service(tmp_path_factory.mktemp("reports")) as service:
        for first in range(0, len(WEB), 100):
            service.send(WEB[first : first + 100])
        yield service


@pytest.fixture(scope="session")
def expected():
    return Expected(WEB)


@pytest.fixture
def local(tmp_path):
    with Reports(tmp_path) as reports:
        yield reports
