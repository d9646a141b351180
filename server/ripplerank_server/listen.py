"""Opens the ports and loads the TLS certificate, with a clear error if that fails."""

import errno
import socket
import ssl
from typing import NamedTuple

from ripplerank_scorer.errors import CannotRun

from .settings import ServiceSettings


class Listener(NamedTuple):
    sock: socket.socket
    tls: ssl.SSLContext | None = None

    @property
    def url(self) -> str:
        host, port = self.sock.getsockname()[:2]
        return f"{'https' if self.tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"


def bind(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CannotRun(
                f"port {port} is in use; stop what listens there, or choose another with --port"
            ) from None
        raise CannotRun(
            f"cannot listen on {host} port {port}: {error.strerror}; check --host and --port"
        ) from None


def tls_context(settings: ServiceSettings) -> ssl.SSLContext | None:
    if not settings.tls_cert:
        if settings.tls_key:
            raise CannotRun("--tls-key needs --tls-cert as well")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password=lambda: "")
    except OSError as error:
        raise CannotRun(
            f"cannot load the TLS certificate and key ({error}); give matching PEM files, the key without a password"
        ) from None
    return context
