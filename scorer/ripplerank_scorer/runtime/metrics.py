"""Every metric of the scorer's process. None has a label that could hold an address."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

REGISTRY = CollectorRegistry()
ProcessCollector(namespace="ripplerank_scorer", registry=REGISTRY)

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"ripplerank_{name}", meaning, labels, registry=REGISTRY)


def _gauge(name: str, meaning: str) -> Gauge:
    return Gauge(f"ripplerank_{name}", meaning, registry=REGISTRY)


def _seconds(name: str, meaning: str, *labels: str) -> Histogram:
    return Histogram(f"ripplerank_{name}_seconds", meaning, labels, buckets=_SECONDS, registry=REGISTRY)


EVENTS = _counter("events", "Events read, by type and by whether they were accepted.", "type", "outcome")
COMMITS = _counter("commits", "Batches committed.")

BATCH_SECONDS = _seconds("batch", "Time to parse, apply, settle, store and publish a batch.")
VISIBLE_SECONDS = _seconds("event_to_visible", "Age of a batch's oldest event when lookups could see it.")
QUERY_SECONDS = _seconds("query", "Time that a report or other query held up the commit loop.", "query")

BROKER_CONNECTED = _gauge("kafka_connected", "1 while the broker answers, 0 while not, NaN without Kafka.")
LAST_COMMIT = _gauge("last_commit_timestamp_seconds", "When the last batch was committed.")
DISK_FREE = _gauge("disk_free_bytes", "Free space on the data folder's disk.")
DISK_SIZE = _gauge("disk_size_bytes", "Size of the data folder's disk.")

# These follow the fields of the status that have their keys.
STATUS_COUNTERS = {
    "pushes": _counter("pushes", "Times that a page or domain sent on its residual."),
    "links_added": _counter("links_added", "Links that came into the index."),
    "links_removed": _counter("links_removed", "Links that left the index."),
}
STATUS_GAUGES = {
    "lag": _gauge("kafka_lag", "Offsets in the topic that are not applied yet."),
    "pages": _gauge("pages", "Pages in the index."),
    "domains": _gauge("domains", "Domains that have pages in the index."),
    "sites": _gauge("sites", "Domains that have pages or a baseline."),
    "links": _gauge("links", "Links in the index."),
}
