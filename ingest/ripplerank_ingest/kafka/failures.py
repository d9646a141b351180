"""Turns kafka-python's errors into ours, which say whether to wait or what to fix."""

import logging
import threading
from contextlib import suppress

from kafka import KafkaProducer, errors

from .options import client_options
from .settings import BrokerUnreachable, KafkaSettings, TopicUnusable

# A client uses up its whole timeout even when it is refused, so a short attempt comes first.
_CONNECT_TIMEOUTS_MS = (700, 3_000)
_MAX_LOGIN_HANG_UPS = 2
_REFUSALS = {
    "SaslAuthenticationFailed": "refused the login; check the SASL user name and password",
    "UnsupportedSaslMechanism": "does not offer this SASL mechanism; ask which one it takes",
    "IllegalSaslState": "does not offer this SASL mechanism; ask which one it takes",
    "AuthorizationFailed": "has not authorised this user for the topic {topic!r}; "
    "grant Read to follow it and Write to send to it",
    "CERTIFICATE_VERIFY_FAILED": "has a certificate that is not trusted ({cause}); "
    "give the file of the authority that signed it, and use the host name that it was made for",
    "ALERT_CERTIFICATE": "wants a client certificate that it trusts; give one, with its key",
    "ALERT_BAD_CERTIFICATE": "wants a client certificate that it trusts; give one, with its key",
}


def explain(error: BaseException, settings: KafkaSettings) -> BrokerUnreachable | TopicUnusable:
    """`TopicUnusable` if someone has to act, or `BrokerUnreachable` if waiting may help."""
    if isinstance(error, BrokerUnreachable | TopicUnusable):
        return error
    kafka = f"Kafka at {settings.servers}"
    cause = " ".join(str(error).replace("KafkaConnectionError: ", "").split())[:200]
    # The library passes several of these on only as text inside another error.
    for name, advice in _REFUSALS.items():
        if name in str(error):
            return TopicUnusable(f"{kafka} {advice.format(topic=settings.topic, cause=cause)}")
    return BrokerUnreachable(
        f"cannot reach {kafka} ({cause}); check that it runs there and speaks {settings.security_protocol}"
    )


def check_connection(settings: KafkaSettings, brokers: str) -> tuple[int, ...]:
    """Log in, and return Kafka's version. Raises `TopicUnusable`, or `BrokerUnreachable` within four seconds.

    A client that cannot connect raises only a timeout, and logs the cause. A producer makes the attempt,
    because the other clients leave a thread running when they fail.
    """
    options = client_options(settings, brokers) | {"reconnect_backoff_max_ms": 200}
    library_log, failures = logging.getLogger("kafka"), _ConnectionFailures()
    library_log.addHandler(failures)
    try:
        for timeout_ms in _CONNECT_TIMEOUTS_MS:
            options["bootstrap_timeout_ms"] = timeout_ms
            with (
                suppress(errors.KafkaTimeoutError),
                KafkaProducer(**options, enable_idempotence=False) as client,
            ):
                return tuple(client.config["api_version"])
            for error in failures.errors:
                if isinstance(problem := explain(error, settings), TopicUnusable):
                    raise problem
    finally:
        library_log.removeHandler(failures)
    # The library drops an answer that arrives together with a hang-up, as a refusal of the login often does.
    if settings.sasl_username and failures.late_hang_ups > _MAX_LOGIN_HANG_UPS:
        raise TopicUnusable(
            f"Kafka at {settings.servers} refused the login; check the SASL mechanism, user name and password"
        )
    raise explain(next(iter(failures.errors), TimeoutError("no answer in time")), settings)


class _ConnectionFailures(logging.Handler):
    """Collects the errors that the library logs on the thread that made this handler."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._thread = threading.get_ident()
        self.errors: list[Exception] = []
        self.late_hang_ups = 0
        """How often a broker said which version it is, and then hung up. Only the login follows that step."""

    def emit(self, record: logging.LogRecord) -> None:
        if threading.get_ident() == self._thread:
            self.errors += [value for value in record.args or () if isinstance(value, Exception)]
            text = record.getMessage()
            self.late_hang_ups += "broker_version=(" in text and "socket disconnected" in text
