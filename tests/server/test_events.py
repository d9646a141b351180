import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.local import link, unlink
from tests.support.service import json_lines
from tests.support.sockets import connect, head, read_status

GZIP = {"Content-Encoding": "gzip"}


def links_to(site, count):
    return [link(f"https://from{n}.{site}/", f"https://{site}/") for n in range(count)]


def test_a_rating_rises_with_a_link_and_returns_to_zero_without_it(served):
    ends = "https://rise-a.example/", "https://rise-b.example/"
    served.send([link(*ends)])
    assert served.rating(ends[1])["dr"] == 0.5
    served.send([unlink(*ends)])
    assert (served.rating(ends[1])["dr"], served.rating(ends[1])["known"]) == (0, False)


def test_a_malformed_line_is_rejected_alone_with_its_number(served):
    first, last = (json.dumps(event).encode() for event in links_to("alone.example", 2))
    lines = [
        first,
        b"not json",
        b"",
        b'{"type":"link_added"}',
        b"\xff",
        b'{"type":"page_deleted","url":"x"}',
        last,
    ]
    receipt = served.post("/v1/events", b"\r\n".join(lines))
    assert receipt["accepted"] == 2
    assert [reject["line"] for reject in receipt["rejected"]] == [2, 4, 5, 6]
    assert served.rating("alone.example")["internal_links"] == 2


def test_an_empty_body_is_no_events(served):
    assert served.post("/v1/events", b"", wait="true") == {"accepted": 0, "rejected": []}


def test_gzip_in_several_members_counts_whole(served):
    body = b"".join(gzip.compress(json_lines([event])) for event in links_to("members.example", 3))
    assert served.request("POST", "/v1/events", body, GZIP).ok()["accepted"] == 3


@pytest.mark.parametrize(
    "spoil", [lambda body: body[:-4], lambda body: body[: len(body) // 2], lambda body: body[2:]]
)
def test_cut_off_gzip_is_refused_and_none_of_it_counts(served, spoil):
    answer = served.request(
        "POST", "/v1/events", spoil(gzip.compress(json_lines(links_to("cut.example", 900)))), GZIP
    )
    assert answer.status == 400 and "cut off" in answer.json()["error"]
    assert not served.rating("cut.example")["known"]


def test_another_encoding_is_named_as_the_cause(served):
    answer = served.request("POST", "/v1/events", b"x", {"Content-Encoding": "br"})
    assert answer.status == 415 and "gzip" in answer.json()["error"]


def test_a_body_whose_sender_hangs_up_does_not_count(served):
    body = json_lines(links_to("hangup.example", 5))
    with connect(served) as sender:
        sender.sendall(head("POST", "/v1/events", Content_Length=len(body) + 1) + body)
    served.send(links_to("after-hangup.example", 1))
    assert not served.rating("hangup.example")["known"]


def test_a_client_that_waits_for_leave_to_send_gets_it(served):
    body = json_lines(links_to("continue.example", 1))
    with connect(served) as sender, sender.makefile("rb") as answers:
        sender.sendall(head("POST", "/v1/events", Content_Length=len(body), Expect="100-continue"))
        assert read_status(answers) == 100
        sender.sendall(body)
        assert read_status(answers) == 200


def test_senders_that_share_a_batch_each_get_their_own_account(served):
    def send(n):
        return served.post("/v1/events", json_lines(links_to(f"shared{n}.example", n)) + b"bad\n")

    with ThreadPoolExecutor(12) as pool:
        for n, receipt in enumerate(pool.map(send, range(24))):
            assert (receipt["accepted"], [reject["line"] for reject in receipt["rejected"]]) == (n, [n + 1])
