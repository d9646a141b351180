import pytest

from tests.support.local import link, unlink
from tests.support.sample import metric
from tests.support.service import eventually
from tests.support.sockets import Closed, WebSocket


def test_a_watcher_sees_the_rating_now_then_its_rise_and_its_fall(served):
    ends = "https://watch-a.example/", "https://watch-b.example/"
    with WebSocket(served) as watcher:
        watcher.send({"urls": ["watch-b.example"]})
        assert watcher.receive() == served.rating("watch-b.example")
        served.send([link(*ends)])
        assert watcher.receive()["dr"] == 0.5
        served.send([unlink(*ends)])
        assert watcher.receive()["dr"] == 0


def test_a_new_list_replaces_the_old_and_other_changes_are_not_told(served):
    with WebSocket(served) as watcher:
        for url in ("old.example", "new.example"):
            watcher.send({"urls": [url, url]})
            assert watcher.receive()["url"] == url
        watcher.send({})
        served.send([link("https://teller.example/a", "https://old.example/")])
        served.send([link("https://teller.example/b", "https://new.example/")])
        told = watcher.receive()
        assert (told["url"], told["backlinks"]) == ("new.example", 1)


def test_a_bad_address_gets_an_error_and_the_others_are_watched(served):
    with WebSocket(served) as watcher:
        watcher.send({"urls": ["mailto:x", "site1.example"]})
        told = {message["url"]: message for message in (watcher.receive(), watcher.receive())}
    assert "not a web page" in told["mailto:x"]["error"]
    assert told["site1.example"]["known"]


@pytest.mark.parametrize(
    "message", [b"{", {"urls": 1}, {"urls": ["a.example"] * 1001}, b'{"a":' + b"[" * 200_000], ids=range(4)
)
def test_a_wrong_message_gets_an_error_and_the_socket_goes_on(served, message):
    with WebSocket(served) as watcher:
        watcher.send(message)
        assert "JSON" in watcher.receive()["error"]
        watcher.send({"urls": ["site1.example"]})
        assert watcher.receive()["known"]


def test_a_message_past_the_limit_closes_the_socket(served):
    with WebSocket(served) as watcher, pytest.raises(Closed) as closed:
        watcher.send({"urls": ["a" * (1 << 20)]})
        watcher.receive()
    assert closed.value.code in (1009, None)


def test_closed_sockets_are_forgotten(served):
    with WebSocket(served), WebSocket(served):
        eventually(lambda: metric(served, "ripplerank_watchers") == 2)
    eventually(lambda: metric(served, "ripplerank_watchers") == 0)
