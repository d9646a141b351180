"""Serves the explorer's files. They reveal nothing about the index, so they need no token.

The code that it shares with the extension is served under `shared/`, as if it were one of the explorer's folders.
All paths in the page are relative, so they also work behind a proxy that adds a prefix.
"""

from functools import partial
from pathlib import Path

from aiohttp import web

from ..access import Right
from ..extension_zip import SOURCE as EXTENSION
from ..node import Node
from ..routing import route

_WEB = Path(__file__).parents[1] / "web"
_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # No Trusted Types policy is allowed, so no string can become markup or script.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    # Under `no-referrer` a browser may send `Origin: null` with a POST, which the server refuses.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


async def _send(file: Path, node: Node, request: web.BaseRequest) -> web.FileResponse:
    return web.FileResponse(
        file, headers={"Content-Type": f"{_TYPES[file.suffix]}; charset=utf-8", **_HEADERS}
    )


FILES = {
    prefix + file.relative_to(folder).as_posix(): file
    for prefix, folder in (("/", _WEB), ("/shared/", EXTENSION / "shared"))
    for file in folder.rglob("*")
    if file.suffix in (".css", ".js", ".svg")
}

route("GET", "/", Right.OPEN, summary="The explorer", answer={"text/html": None})(
    partial(_send, _WEB / "index.html")
)
for _path, _file in FILES.items():
    route("GET", _path, Right.OPEN)(partial(_send, _file))
