"""The settings of a service."""

from dataclasses import dataclass, field
from pathlib import Path

from ripplerank_ingest.kafka.settings import KafkaSettings

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8714
DEFAULT_STALL_TIMEOUT_S = 30


@dataclass(frozen=True)
class ServiceSettings:
    data: Path
    host: str = DEFAULT_HOST
    port: int = DEFAULT_PORT
    kafka: KafkaSettings | None = None
    assumed_links: int | None = None
    read_token: str | None = field(default=None, repr=False)
    write_token: str | None = field(default=None, repr=False)
    tls_cert: Path | None = None
    tls_key: Path | None = None
    stall_timeout_s: float = DEFAULT_STALL_TIMEOUT_S
