"""The web, for a browser under test: one HTTPS server on loopback that answers for every host name."""

import ssl
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.needs import program

PLAIN_PAGE = "<!doctype html><title>A page</title><p>A page."


class PageServer(ThreadingHTTPServer):
    """Serves `pages` by address, and a plain page at any other. `requests` lists what was asked for."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = {}
        self.requests = []
        self.socket = _tls().wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Browsers open spare connections and drop them in mid-handshake."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = f"https://{self.headers['Host']}{self.path}"
        if self.path != "/favicon.ico":
            self.server.requests.append(url)
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(self.server.pages.get(url, PLAIN_PAGE).encode())

    def log_message(self, *_):
        pass


def _tls():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=web -keyout key -out cert"
        )
        subprocess.run([program("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
        context.load_cert_chain(Path(folder, "cert"), Path(folder, "key"))
    return context
