"""A small web with every kind of event, and services that tests share."""

import random
import shutil

import pytest

from .local import baseline, crawled, deleted, link, redirected, unlink
from .service import Service, eventually

READ_TOKEN, WRITE_TOKEN = "read-7c1f0a9be2d4", "write-5e8d3b6a0f17"


def sample_events(seed=1, count=1500):
    chance = random.Random(seed)

    def site():
        return f"site{chance.randrange(25)}.example"

    def page():
        return f"https://{site()}/{chance.choice(['', *'abcdefgh', 'é?x=1,2'])}"

    def label():
        return {"rel": chance.choice([None, None, "ugc"]), "anchor": chance.choice([None, "=1+1", 'a "b"\n'])}

    kinds = {
        lambda: link(page(), page(), **label(), at=f"2025-01-{chance.randint(10, 28)}T00:00:00Z"): 70,
        lambda: crawled(page(), *({"url": page(), **label()} for _ in range(chance.randrange(8)))): 12,
        lambda: unlink(page(), page()): 10,
        lambda: redirected(page(), page()): 4,
        lambda: deleted(page()): 3,
        lambda: baseline(site(), chance.randrange(80)): 1,
    }
    return [make() for make in chance.choices(list(kinds), list(kinds.values()), k=count)]


SAMPLE = [*sample_events(), baseline("never-linked.example", 60)]


def one_line_error(done):
    """The message of a command that must have failed as a person can read it."""
    lines = [line for line in done.stderr.splitlines() if "Compiling the scorer" not in line]
    assert done.returncode == 1 and len(lines) == 1 and lines[0].startswith("Error: "), done.stderr
    return lines[0]


def announced_url(service):
    words = eventually(lambda: service.log.read_text().partition("serving at ")[2].split())
    return words[0].removesuffix(".")


def metric(service, name):
    lines = service.request("GET", "/metrics").body.decode().splitlines()
    return next((float(line.rpartition(" ")[2]) for line in lines if line.startswith(name + " ")), 0)


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("sample")) as service:
        service.send(SAMPLE)
    return service.data


@pytest.fixture
def stored(sample_folder, tmp_path):
    """A data folder that holds the sample, where `Service(tmp_path)` finds it."""
    return shutil.copytree(sample_folder, tmp_path / "data")


@pytest.fixture(scope="session")
def served(sample_folder, tmp_path_factory):
    """The sample, served without tokens. A test that sends events keeps to domains of its own."""
    folder = tmp_path_factory.mktemp("served")
    shutil.copytree(sample_folder, folder / "data")
    with Service(folder) as service:
        yield service


@pytest.fixture(scope="session")
def locked(sample_folder, tmp_path_factory):
    """The sample, on every address and so with tokens. `url` reaches the public port over loopback."""
    folder = tmp_path_factory.mktemp("locked")
    shutil.copytree(sample_folder, folder / "data")
    tokens = ("--read-token", READ_TOKEN, "--write-token", WRITE_TOKEN)
    with Service(folder, "--host", "0.0.0.0", "--log-json", *tokens) as service:
        service.url = announced_url(service).replace("0.0.0.0", "127.0.0.1")
        yield service
