"""Declares every metric of the server's process. None has a label that could hold an address."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, Gauge, ProcessCollector
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

_BOUNDS_S = (1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5)
_LOOKUPS = ("/v1/rating", "/v1/ratings")


class _Durations:
    def __init__(self) -> None:
        self.buckets = [0] * (len(_BOUNDS_S) + 1)
        self.seconds = 0.0


class _RequestCollector(Collector):
    """Counts requests on the event loop only. The library's locks would add a tenth to a lookup's time."""

    def __init__(self) -> None:
        self._durations: dict[tuple[str, int], _Durations] = defaultdict(
            _Durations, {(path, 200): _Durations() for path in _LOOKUPS}
        )

    def observe(self, route: str, status: int, seconds: float) -> None:
        durations = self._durations[route, status]
        durations.buckets[bisect_left(_BOUNDS_S, seconds)] += 1
        durations.seconds += seconds

    def collect(self) -> Iterator[Metric]:
        requests = CounterMetricFamily(
            "ripplerank_http_requests", "Requests answered.", labels=("route", "status")
        )
        lookups = HistogramMetricFamily(
            "ripplerank_lookup_seconds", "Time to answer a lookup.", labels=("route",)
        )
        for (route, status), durations in self._durations.items():
            requests.add_metric((route, str(status)), sum(durations.buckets))
            if route in _LOOKUPS and status == 200:
                bounds = (*map(str, _BOUNDS_S), "+Inf")
                lookups.add_metric(
                    (route,), list(zip(bounds, accumulate(durations.buckets), strict=True)), durations.seconds
                )
        yield from (requests, lookups)


REGISTRY = CollectorRegistry()
ProcessCollector(namespace="ripplerank_server", registry=REGISTRY)
REQUESTS = _RequestCollector()
REGISTRY.register(REQUESTS)
READY = Gauge("ripplerank_ready", "1 while /readyz answers 200.", registry=REGISTRY)
WATCHERS = Gauge("ripplerank_watchers", "Open WebSockets.", registry=REGISTRY)
BODY_BYTES = Gauge("ripplerank_request_body_bytes", "Request bodies held in memory.", registry=REGISTRY)
