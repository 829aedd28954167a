"""Prometheus metrics. Every label comes from a fixed table, and none names an owner."""

import os
from functools import cache

from prometheus_client import REGISTRY, CollectorRegistry, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

SHARED_DIRECTORY = "PROMETHEUS_MULTIPROC_DIR"
"""Where workers keep their figures, so that any of them can report the sum."""

_CALLS = Histogram(
    "ptosim_call_seconds",
    "Calls, by RPC name and by OK or the reason for refusal.",
    ["method", "outcome"],
    buckets=(0.0005, 0.002, 0.01, 0.05, 0.25, 1, 5, 30),
)
STORE_READY = Gauge(
    "ptosim_store_ready", "1 if the store can be read.", multiprocess_mode="livemin"
)
STORE_WRITABLE = Gauge(
    "ptosim_store_writable", "0 if the latest write failed.", multiprocess_mode="livemin"
)
WAITING_CALLS = Gauge(
    "ptosim_calls_in_flight", "Calls that wait or run on a thread.", multiprocess_mode="livesum"
)
RESIDENT_SESSIONS = Gauge(
    "ptosim_resident_sessions", "Sessions in RAM.", multiprocess_mode="livesum"
)
RESIDENT_BYTES = Gauge(
    "ptosim_resident_bytes", "About how much RAM they take.", multiprocess_mode="livesum"
)


@cache
def calls(method: str, outcome: str) -> Histogram:
    return _CALLS.labels(method, outcome)


def exposition() -> bytes:
    if SHARED_DIRECTORY not in os.environ:
        return generate_latest(REGISTRY)
    MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    return generate_latest(registry)
