"""The description is held to the routes, to real answers, and to schemathesis."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from ripplerank_server.dispatch import ROUTES
from ripplerank_server.routes.web import FILES
from tests.support.local import deleted, link
from tests.support.needs import ROOT
from tests.support.sample import READ_TOKEN, WRITE_TOKEN
from tests.support.service import Service, json_lines

OPERATIONS = {
    path: route.operation for path, methods in ROUTES.items() for route in methods.values() if route.operation
}
PAGE, SITE = {"url": "site1.example/a"}, {"site": "site2.example"}
URLS = {"urls": ["site1.example/a", "nowhere.example", "mailto:x"]}
TRIED = [
    link("site1.example/a", "site2.example/new"),
    {"type": "domain_baseline", "domain": "site3.example", "rating": 90},
]
REQUESTS = [
    *(
        (f"/v1/{name}", None, subject)
        for name in ("overview", "backlinks", "domains", "anchors")
        for subject in (PAGE, SITE)
    ),
    *((f"/v1/{name}", None, SITE) for name in ("top", "site-pages", "changes")),
    *((f"/v1/{name}", None, {"site": "described.example"}) for name in ("broken", "broken-links")),
    *((f"/v1/{name}", None, {}) for name in ("sites", "status", "rejects", "export", "export/ratings")),
    *((path, None, {}) for path in ("/healthz", "/readyz", "/openapi.json")),
    *((f"/v1/{name}", URLS, {}) for name in ("ratings", "compare", "pages")),
    *((f"/v1/{name}", None, PAGE) for name in ("rating", "opportunities")),
    ("/v1/redirects", None, {**SITE, "all": "true"}),
    ("/v1/gap", {"site": "nowhere.example", "competitors": ["site1.example"]}, {}),
    ("/v1/what-if", {"events": TRIED}, {}),
    ("/v1/events", json_lines([link("x", "y")]), {}),
    ("/v1/import", b"source,target\nhttps://told-a.example/,https://told-b.example/\nx,y\n", {}),
    ("/v1/verify", b"", {}),
]


@pytest.fixture(scope="module")
def description(served):
    """In the tests, an answer may have no field that is not described."""
    gone = "https://described.example/gone"
    served.send([link("https://described.example/", gone), deleted(gone)])
    document = served.get("/openapi.json")
    for schema in document["components"]["schemas"].values():
        schema["additionalProperties"] = False
    return document


def test_every_route_is_described_and_in_the_manual_and_nothing_else_is_described(description):
    routes = {(path, method.lower()) for path in ROUTES.keys() - FILES.keys() for method in ROUTES[path]}
    assert {(path, method) for path, methods in description["paths"].items() for method in methods} == routes
    assert OPERATIONS.keys() == description["paths"].keys()
    assert all(one["summary"] for methods in description["paths"].values() for one in methods.values())
    manual = "".join((ROOT / "docs" / name).read_text() for name in ("api.md", "reports.md"))
    assert [path for path, method in routes if f"`{method.upper()} {path}" not in manual] == []


def test_every_request_with_a_described_answer_is_tried_here():
    typed = {path for path, operation in OPERATIONS.items() if any(operation["answer"].values())}
    assert {path for path, _, _ in REQUESTS} == typed


@pytest.mark.parametrize(("path", "body", "query"), REQUESTS, ids=[path for path, _, _ in REQUESTS])
def test_a_real_answer_has_exactly_the_described_fields(served, description, path, body, query):
    method = "GET" if body is None else "POST"
    answer = served.request(method, path, body, **query)
    assert answer.status == 200, answer.body
    media = answer.headers["Content-Type"]
    value = list(map(json.loads, answer.body.splitlines())) if media.endswith("jsonl") else answer.json()
    assert value and (isinstance(value, list) or value.get("rows") != [])
    schema = description["paths"][path][method.lower()]["responses"]["200"]["content"][media]["schema"]
    jsonschema.Draft202012Validator({**schema, "components": description["components"]}).validate(value)


def test_schemathesis_finds_no_fault(stored, tmp_path):
    tokens = ("--read-token", READ_TOKEN, "--write-token", WRITE_TOKEN)
    environment = {**os.environ, "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("fuzzing_hooks.py"))}
    with Service(tmp_path, *tokens) as service:
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", service.url + "/openapi.json"),
            *("--header", f"Authorization: Bearer {WRITE_TOKEN}", "--seed", "1", "--max-examples", "12"),
            *("--phases", "coverage,fuzzing", "--suppress-health-check", "all", "--no-shrink"),
            # A schema cannot say which texts are web addresses, and a malformed event is rejected with a 200.
            *("--checks", "all", "--exclude-checks", "positive_data_acceptance,negative_data_rejection"),
            # Each of these starts a process. The readers behind it have property tests of their own.
            *("--exclude-path", "/v1/import"),
        ]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert f"Tested: {len(OPERATIONS) - 2}" in done.stdout, (
            "all but the import and the description itself"
        )
        assert service.post("/v1/verify")["ok"]
    assert " error " not in service.log.read_text()
