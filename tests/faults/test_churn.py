"""Pages, domains and links come and go for ever, while their number stays the same.

`make soak` keeps that up for an hour at 10,000 events a second, and prints what it saw.
"""

import contextlib
import os
import time

import pytest

from ripplerank_ingest import Producer
from tests.support.service import json_lines
from tests.support.streams import assert_intact, memory_mib, node

EVENTS_PER_S = 10_000
SECONDS = int(os.environ.get("SOAK_CHURN_S", 0))
STEPS = SECONDS or 30
"""A step is a second's events. The short run does not wait between them."""
LIVE_STEPS = 4
# RocksDB's write buffers and files fill and empty in a cycle, and a short run sees only part of one.
ALLOWANCE_MIB = {"server": 24, "scorer": 48, "store": 64, "view": 1}


def links(step, kind):
    """Links among pages, and into domains, that no other step has."""
    for number in range(EVENTS_PER_S // 2):
        site = f"https://site{number % 50}.example"
        target = (
            f"{site}/{step}/{number % 700}" if number % 5 else f"https://new{step}-{number % 300}.example/"
        )
        source = f"{site}/{step}/{number % 450}" if number % 7 else f"{site}/"
        yield {"type": kind, "source": source, "target": target, "anchor": f"link {step} {number}"}


def disk_mib(folder):
    sizes = []
    for entry in os.scandir(folder):
        with contextlib.suppress(FileNotFoundError):
            sizes.append(entry.stat().st_blocks * 512)
    return sum(sizes) / 2**20


def usage_mib(service):
    return {
        "server": memory_mib(service.process.pid),
        "scorer": memory_mib(service.scorer_pid),
        "store": disk_mib(service.data / "store"),
        "view": disk_mib(service.data / "view"),
    }


@pytest.mark.timeout(300 + 2 * SECONDS)
def test_endless_churn_leaves_memory_and_disk_flat(tmp_path, broker):
    topic, samples, counts = broker.new_topic(), [], set()
    with node(tmp_path, broker, topic) as service, Producer(broker.servers, topic) as producer:
        started = time.monotonic()
        for step in range(STEPS):
            producer.send_lines(json_lines(links(step - LIVE_STEPS, "link_removed")))
            service.send(links(step, "link_added"))
            samples.append(usage_mib(service))
            if step >= LIVE_STEPS:
                status = service.get("/v1/status")
                counts.add((status["pages"], status["domains"], status["links"]))
            if SECONDS:
                time.sleep(max(started + step + 1 - time.monotonic(), 0))
        assert_intact(service, [e for step in range(STEPS)[-LIVE_STEPS:] for e in links(step, "link_added")])

    assert len(counts) == 1
    third = STEPS // 3
    for name, allowance in ALLOWANCE_MIB.items():
        peaks = [max(sample[name] for sample in samples[at : at + third]) for at in (0, third, 2 * third)]
        print(f"{name}: peak MiB in each third: {', '.join(f'{peak:.1f}' for peak in peaks)}")
        assert peaks[2] <= max(peaks[:2]) + allowance
