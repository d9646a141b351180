"""Each benchmark runs on a tiny input. Nothing here looks at how fast."""

import json
import subprocess
import sys

import pytest

from bench.__main__ import TOPICS
from bench.crawling import MANUAL
from tests.support.needs import ROOT, lacking, program, shared

PROGRAMS = {"lookups": "wrk", "streaming": "java", "toolbar": "chromium"}


@pytest.mark.parametrize("topic", TOPICS)
def test_a_benchmark_runs_and_gives_figures(topic, tmp_path):
    if topic in PROGRAMS:
        program(PROGRAMS[topic])
    if topic == "real_sites":
        shared("data/docs-sites")
    if topic == "crawling" and not MANUAL.exists():
        lacking("needs Debian's python3.11-doc")
    command = [sys.executable, "-m", "bench", topic, "--scale", "tiny", "--json", tmp_path / "figures"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    figures = json.loads((tmp_path / "figures").read_text())["figures"][topic]
    assert all(figure["name"] in done.stdout and figure["value"] >= 0 for figure in figures)
