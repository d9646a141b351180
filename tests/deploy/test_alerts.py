"""promtool runs the alert rules over made-up series, with one sample a minute."""

import subprocess

import pytest
import yaml

from tests.support.needs import ROOT, program

RULES = ROOT / "deploy/prometheus/alerts.yml"
GIB = 2**30
HEALTHY = {
    "up": "1x40",
    "ripplerank_ready": "1x40",
    "ripplerank_commits_total": "0+600x40",
    "ripplerank_kafka_lag": "3x40",
    "ripplerank_kafka_connected": "1x40",
    "ripplerank_request_body_bytes": "0x40",
    "ripplerank_event_to_visible_seconds_sum": "0+6x40",
    "ripplerank_event_to_visible_seconds_count": "0+600x40",
    'ripplerank_events_total outcome="accepted",type="link_added"': "0+10000x40",
    'ripplerank_events_total outcome="rejected",type="malformed"': "0+10x40",
    'ripplerank_lookup_seconds_bucket route="/v1/rating",le="0.001"': "0+1000x40",
    'ripplerank_lookup_seconds_bucket route="/v1/rating",le="0.1"': "0+1000x40",
    'ripplerank_lookup_seconds_bucket route="/v1/rating",le="+Inf"': "0+1000x40",
    'ripplerank_http_requests_total route="/v1/events",status="429"': "0x30 5x9",
    "ripplerank_disk_free_bytes": f"{50 * GIB}x40",
    "ripplerank_disk_size_bytes": f"{100 * GIB}x40",
}
IDLE = {"ripplerank_commits_total": "7x40", "ripplerank_kafka_lag": "0x40"}
CASES = {
    "busy": ({}, None),
    "idle": (IDLE, None),
    "without Kafka": ({"ripplerank_kafka_connected": " ".join(["NaN"] * 41)}, None),
    "loading": ({"ripplerank_disk_free_bytes": "0x40", "ripplerank_disk_size_bytes": "0x40"}, None),
    "down": ({"up": "0x40"}, "Down"),
    "never ready": ({"ripplerank_ready": "0x40"}, "NotReady"),
    "scorer frozen": ({"ripplerank_commits_total": "1 stale"}, "ScorerSilent"),
    "topic waiting": ({"ripplerank_commits_total": "7x40"}, "Stalled"),
    "posts waiting": ({**IDLE, "ripplerank_request_body_bytes": "900x40"}, "Stalled"),
    "behind": ({"ripplerank_event_to_visible_seconds_sum": "0+60000x40"}, "Lagging"),
    "broker away": ({"ripplerank_kafka_connected": "0x40"}, "BrokerAway"),
    "rejects": ({'ripplerank_events_total outcome="rejected",type="malformed"': "0+500x40"}, "Rejecting"),
    "slow": ({'ripplerank_lookup_seconds_bucket route="/v1/rating",le="0.001"': "0+900x40"}, "SlowLookups"),
    "busy for long": (
        {'ripplerank_http_requests_total route="/v1/events",status="429"': "0+5x40"},
        "Refusing",
    ),
    "disk low": ({"ripplerank_disk_free_bytes": f"{5 * GIB}x40"}, "DiskLow"),
    "small disk full": (
        {"ripplerank_disk_free_bytes": f"{GIB // 4}x40", "ripplerank_disk_size_bytes": f"{GIB}x40"},
        "DiskAlmostFull",
    ),
}


def series(key, values):
    name, _, labels = key.partition(" ")
    return {"series": f'{name}{{job="ripplerank",instance="a",{labels}}}', "values": values}


@pytest.mark.parametrize("case", CASES)
def test_each_situation_fires_its_alert_and_no_other(tmp_path, case):
    changes, alert = CASES[case]
    check = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "40m",
        "exp_samples": [{"labels": f'{{alertname="Ripplerank{alert}"}}', "value": 1}] if alert else [],
    }
    inputs = [series(*item) for item in (HEALTHY | changes).items()]
    test = {"interval": "1m", "input_series": inputs, "promql_expr_test": [check]}
    (path := tmp_path / "test.yml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": [test]}))
    done = subprocess.run([program("promtool"), "test", "rules", path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_alert_has_a_case_and_a_line_in_the_manual():
    names = {rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]}
    assert names == {f"Ripplerank{alert}" for _, alert in CASES.values() if alert}
    manual = (ROOT / "docs/operations.md").read_text()
    assert [name for name in names if f"`{name}`" not in manual] == []
