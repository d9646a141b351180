import os
import signal

from prometheus_client.parser import text_string_to_metric_families

from tests.support.local import link
from tests.support.sample import metric
from tests.support.service import json_lines


def test_a_running_service_is_healthy_and_ready(served):
    assert served.get("/healthz") == {"status": "ok"}
    assert served.get("/readyz") == {"status": "ready"}
    assert served.request("HEAD", "/healthz").status == 200
    status = served.get("/v1/status")
    assert (status["ready"], status["topic"], status["broker_connected"]) == (True, None, None)
    assert status["links"] == served.post("/v1/verify")["links"] > 0


def test_metrics_count_events_links_and_lookups(served):
    expected = {
        'ripplerank_events_total{outcome="accepted",type="link_added"}': 1,
        'ripplerank_events_total{outcome="rejected",type="link_added"}': 1,
        'ripplerank_events_total{outcome="rejected",type="malformed"}': 1,
        "ripplerank_links": 1,
        "ripplerank_pages": 2,
        "ripplerank_batch_seconds_count": 1,
        "ripplerank_event_to_visible_seconds_count": 1,
        'ripplerank_lookup_seconds_count{route="/v1/rating"}': 1,
        'ripplerank_http_requests_total{route="other",status="404"}': 1,
    }
    before = {name: metric(served, name) for name in expected}
    events = [link("https://count-a.example/", "https://count-b.example/"), link("x", "y")]
    served.post("/v1/events", json_lines(events) + b"{\n")
    served.rating("count-b.example")
    served.request("GET", "/made-up")
    assert {name: metric(served, name) - before[name] for name in expected} == expected


def test_no_metric_is_declared_by_both_processes(served):
    families = text_string_to_metric_families(served.request("GET", "/metrics").body.decode())
    names = [family.name for family in families]
    assert len(names) == len(set(names)) > 20


def test_lookups_and_scrapes_go_on_while_the_scorer_stands_still(served):
    before = served.rating("site1.example")
    os.kill(served.scorer_pid, signal.SIGSTOP)
    try:
        assert served.rating("site1.example") == before
        text = served.request("GET", "/metrics").body
    finally:
        os.kill(served.scorer_pid, signal.SIGCONT)
    assert b"\nripplerank_ready " in text and b"\nripplerank_links " not in text
