"""`kill -9` at random moments. `make soak` sets how often, and a new seed each time."""

import contextlib
import http.client
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from ripplerank_server.folder import is_in_use
from tests.support.exact import Exact
from tests.support.service import Service, eventually, json_lines
from tests.support.streams import condensed, last_words, node, random_events

KILLS = int(os.environ.get("SOAK_KILLS", 4)) // 2
SEED = int(os.environ.get("SOAK_SEED", 1))


def kill_scorer(service, chance):
    os.kill(service.scorer_pid, signal.SIGKILL)
    assert "the scorer was killed by SIGKILL" in last_words(service)


def kill_server(service, chance):
    service.kill()


def kill_both_and_again_while_starting(service, chance):
    os.kill(service.scorer_pid, signal.SIGKILL)
    service.kill()
    started = time.monotonic()
    service.start(wait=None)
    time.sleep(max(chance.uniform(0, service.start_s) - (time.monotonic() - started), 0))
    service.kill()


def kill_while_stopping(service, chance):
    service.process.terminate()
    time.sleep(chance.uniform(0, 0.05))
    # A stopped server cannot collect its child, so the child's id cannot pass to another process.
    service.process.send_signal(signal.SIGSTOP)
    with contextlib.suppress(IndexError, FileNotFoundError, ProcessLookupError):
        os.kill(service.scorer_pid, signal.SIGKILL)
    service.kill()


FAULTS = [kill_scorer, kill_server, kill_both_and_again_while_starting, kill_while_stopping]


def post_until_refused(service, stream, chance):
    """Returns the events that were acknowledged, and those of the request that was not."""
    acknowledged = []
    while True:
        events = list(islice(stream, chance.choice([1, 20, 400, 2000])))
        try:
            answer = service.request("POST", "/v1/events", json_lines(events))
        except OSError, http.client.HTTPException:
            return acknowledged, events
        if answer.status == 503:
            return acknowledged, events
        assert answer.ok()["accepted"] == len(events)
        acknowledged += events


def assert_holds(service, events):
    exact = Exact(events)
    exact.check(service.ratings)
    assert service.get("/v1/status")["links"] == sum(map(len, exact.links.values()))


@pytest.mark.timeout(300 + 60 * KILLS)
@pytest.mark.parametrize("with_kafka", [False, True], ids=["http", "kafka"])
def test_after_every_kill_all_acknowledged_events_are_there_and_ratings_are_exact(
    tmp_path, request, with_kafka
):
    chance, stream = random.Random(SEED), random_events(SEED)
    events = list(islice(stream, 1000))
    broker = with_kafka and request.getfixturevalue("broker")
    service = node(tmp_path, broker, broker.new_topic()) if broker else Service(tmp_path)
    service.start_s = 2
    with ThreadPoolExecutor(1) as poster, service:
        service.send(events)
        for number in range(KILLS):
            posting = poster.submit(post_until_refused, service, stream, random.Random(chance.random()))
            time.sleep(chance.uniform(0.05, 0.5))
            # The two runs begin at different faults, so that even the shortest pair meets them all.
            FAULTS[(number + 2 * with_kafka) % len(FAULTS)](service, chance)
            acknowledged, in_doubt = posting.result()
            eventually(lambda: not is_in_use(service.data))

            started = time.monotonic()
            service.start()
            service.start_s = time.monotonic() - started
            # The request that got no answer may have counted or not, but never in part.
            try:
                assert_holds(service, events + acknowledged)
            except AssertionError:
                assert_holds(service, events + acknowledged + in_doubt)
            assert service.post("/v1/verify")["ok"]
            service.send(in_doubt)
            events = condensed(Exact(events + acknowledged + in_doubt))
