"""Our settings as kafka-python's options."""

import ssl
from typing import Any
from urllib.parse import urlsplit

from .settings import SASL_MECHANISMS, SECURITY_PROTOCOLS, KafkaSettings, TopicUnusable


def client_options(settings: KafkaSettings, brokers: str = "") -> dict[str, Any]:
    """The options that every kafka-python client takes. Raises `TopicUnusable` for unworkable settings."""
    _check_servers(settings.servers)
    protocol = settings.security_protocol.upper()
    if protocol not in SECURITY_PROTOCOLS:
        raise TopicUnusable(f"Kafka's security protocol must be one of {', '.join(SECURITY_PROTOCOLS)}")
    options: dict[str, Any] = {
        "bootstrap_servers": brokers or settings.servers,
        "bootstrap_timeout_ms": 3_000,
        "reconnect_backoff_max_ms": 500,
        "client_id": "ripplerank",
        "security_protocol": protocol,
    }
    # Settings that the protocol would pass over are refused: whoever gave them believes that they protect.
    if protocol.endswith("SSL"):
        options["ssl_context"] = _tls_context(settings)
    elif settings.ca_file or settings.cert_file or settings.key_file:
        raise TopicUnusable(
            f"{protocol} uses no certificates; set Kafka's security protocol to SSL or SASL_SSL"
        )
    if protocol.startswith("SASL"):
        options |= _sasl_options(settings)
    elif settings.sasl_mechanism or settings.sasl_username or settings.sasl_password:
        raise TopicUnusable(
            f"{protocol} does not log in; set Kafka's security protocol to SASL_SSL or SASL_PLAINTEXT"
        )
    return options


def _check_servers(servers: str) -> None:
    try:
        addresses = [urlsplit("//" + server.strip().rpartition("://")[2]) for server in servers.split(",")]
        usable = all(address.hostname and address.port != 0 for address in addresses)
    except ValueError:
        usable = False
    if not usable:
        raise TopicUnusable(f"{servers!r} is not the address of a Kafka broker; write it like 127.0.0.1:9092")


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except OSError as error:
        files = ", ".join(filter(None, (settings.ca_file, settings.cert_file, settings.key_file)))
        raise TopicUnusable(
            f"cannot load Kafka's TLS files ({files}): {error.strerror}; give unencrypted PEM files"
        ) from None
    return context


def _sasl_options(settings: KafkaSettings) -> dict[str, str]:
    mechanism = (settings.sasl_mechanism or "PLAIN").upper()
    if mechanism not in SASL_MECHANISMS:
        raise TopicUnusable(f"Kafka's SASL mechanism must be one of {', '.join(SASL_MECHANISMS)}")
    if not (settings.sasl_username and settings.sasl_password):
        raise TopicUnusable("logging in to Kafka takes a SASL user name and a password; set both")
    return {
        "sasl_mechanism": mechanism,
        "sasl_plain_username": settings.sasl_username,
        "sasl_plain_password": settings.sasl_password,
    }
