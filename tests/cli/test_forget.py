import json
import os
import subprocess

import pytest

from tests.support.local import baseline, crawled, deleted, link, redirected
from tests.support.service import RIPPLERANK, Service

OTHERS = [
    baseline("news.example", 70),
    crawled("https://news.example/", "https://blog.example/"),
    link("https://blog.example/", "https://news.example/a"),
]
MISTAKE = [
    baseline("shop.example", 55.5),
    crawled("https://shop.example/", "https://shop.example/a", "https://blog.example/"),
    crawled("https://shop.example/empty"),
    crawled("https://shop.example/?0"),
    crawled("https://shop.example/?1"),
    link("http://sub.shop.example:8080/x", "https://news.example/", rel="nofollow"),
    redirected("https://shop.example/old", "https://shop.example/a"),
    deleted("https://shop.example/gone"),
    link("https://news.example/", "https://shop.example/gone"),
    redirected("https://moved.example/", "https://shop.example/"),
]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("forget")) as service:
        yield service


@pytest.fixture
def service(running):
    running.send(OTHERS + MISTAKE)
    return running


def test_a_forgotten_site_is_wholly_unknown_and_the_rest_is_as_if_it_had_never_been(service):
    done = service.cli("forget", "https://www.shop.example/")
    assert done.stdout == "Forgot shop.example (own links: 4, backlinks: 2, baseline: 55.5).\n"
    service.assert_exact(OTHERS)
    urls = [event[field] for event in MISTAKE for field in ("url", "source") if field in event]
    for rating in service.ratings([url for url in urls if "news" not in url]):
        assert (rating["known"], rating["status"], rating["dr"], rating["ur"]) == (False, "live", 0, 0), (
            rating
        )
    assert service.cli("forget", "shop.example").stdout.startswith("The index holds no link or baseline of")


def test_a_dry_run_changes_nothing(service):
    assert json.loads(service.cli("forget", "--dry-run", "--json", "shop.example").stdout)["backlinks"] == 2
    service.assert_exact(OTHERS + MISTAKE)


@pytest.mark.parametrize("part", ["sub.shop.example", "shop.example/a", "shop.example.shop.example"])
def test_naming_part_of_a_site_does_not_forget_all_of_it(service, part):
    done = service.cli("forget", part)
    assert done.returncode == 1
    assert done.stderr.endswith("name shop.example\n")
    service.assert_exact(OTHERS + MISTAKE)


def test_at_a_terminal_it_asks_first(service):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\n")
    command = [*RIPPLERANK, "forget", "--data", service.data, "shop.example"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, "Forget shop.example" in done.stderr) == (1, True)
    service.assert_exact(OTHERS + MISTAKE)
