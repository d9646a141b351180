"""A real Prometheus, with the shipped settings, scrapes a service that needs a token."""

import json
import re
import shutil
import subprocess

import pytest
import yaml

from tests.support.broker import free_ports
from tests.support.local import link
from tests.support.needs import ROOT, program
from tests.support.sample import READ_TOKEN
from tests.support.service import Service, eventually

SHIPPED = ROOT / "deploy/prometheus"
DASHBOARD = (ROOT / "deploy/grafana/dashboard.json").read_text()


@pytest.fixture(scope="module")
def prometheus(locked, tmp_path_factory):
    folder = shutil.copytree(SHIPPED, tmp_path_factory.mktemp("prometheus") / "etc")
    (folder / "token").write_text(READ_TOKEN)
    settings = yaml.safe_load((folder / "prometheus.yml").read_text())
    settings["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
    (job,) = settings["scrape_configs"]
    job["authorization"]["credentials_file"] = str(folder / "token")
    job["static_configs"] = [{"targets": [locked.url.removeprefix("http://")]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(settings))

    locked.send([link("https://scraped-a.example/", "https://scraped-b.example/")])
    locked.post("/v1/verify")
    client, address = Service(folder), f"127.0.0.1:{free_ports(1)[0]}"
    client.url, client.token = f"http://{address}", ""
    options = {
        "config.file": folder / "prometheus.yml",
        "storage.tsdb.path": folder / "db",
        "web.listen-address": address,
    }
    command = [program("prometheus"), *(f"--{name}={value}" for name, value in options.items())]
    with (folder / "log").open("w") as log, subprocess.Popen(command, stderr=log) as process:
        try:
            eventually(lambda: "ready to receive" in (folder / "log").read_text(), 60)
            eventually(lambda: query(client, "count_over_time(ripplerank_links[1m]) > 2"), 60)
            yield client
        finally:
            process.terminate()


def query(prometheus, expression):
    return prometheus.get("/api/v1/query", query=expression)["data"]["result"]


def test_prometheus_reads_what_the_service_holds(prometheus, locked):
    (links,) = query(prometheus, "ripplerank_links")
    assert int(links["value"][1]) == locked.get("/v1/status")["links"]


def test_every_metric_in_the_rules_the_dashboard_and_the_manual_exists(prometheus):
    text = (SHIPPED / "alerts.yml").read_text() + DASHBOARD + (ROOT / "docs/operations.md").read_text()
    named = set(re.findall(r"\bripplerank_\w+", text))
    scraped = prometheus.get("/api/v1/label/__name__/values")["data"]
    assert (
        len(named) > 20 and named - {*scraped, *(name.removesuffix("_bucket") for name in scraped)} == set()
    )


def test_every_panel_of_the_dashboard_gets_data(prometheus):
    expressions = [target["expr"] for panel in json.loads(DASHBOARD)["panels"] for target in panel["targets"]]
    filled = [text.replace("$instance", ".+").replace("$__rate_interval", "1m") for text in expressions]
    assert [text for text in filled if not query(prometheus, text)] == []


def test_the_rules_evaluate_and_none_says_that_a_healthy_service_is_out(prometheus):
    rules = prometheus.get("/api/v1/rules")["data"]["groups"][0]["rules"]
    assert {rule["health"] for rule in rules} == {"ok"}
    assert not query(
        prometheus, 'ALERTS{alertname=~"Ripplerank(Down|NotReady|ScorerSilent|Stalled|BrokerAway)"}'
    )


def test_promtool_finds_no_fault_in_the_metrics(locked):
    text = locked.request("GET", "/metrics").body
    done = subprocess.run([program("promtool"), "check", "metrics"], input=text, capture_output=True)
    assert done.returncode == 0, done.stderr
