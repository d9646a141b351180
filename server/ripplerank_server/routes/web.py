"""The explorer's files. They tell nothing about the index, so they need no token.

Each is served at its path in a checkout. So the imports that reach into the extension mean the same to the
browser and to the type checker, and hold behind a proxy that adds a prefix.
"""

from functools import partial
from pathlib import Path

from aiohttp import web

from ..access import Right
from ..extension_zip import SOURCE as EXTENSION
from ..node import Node
from ..routing import route

_WEB = Path(__file__).parents[1] / "web"
_FROM_EXTENSION = (
    "icons/logo.svg",
    "lib/api.js",
    "lib/dom.js",
    "lib/rating.js",
    "lib/text.js",
    "popup/gauge.js",
    "theme.css",
    "worker/watch.js",
)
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
    # With no policy to vouch for it, no string can become markup or script.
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
    "/": _WEB / "index.html",
    **{f"/extension/{name}": EXTENSION / name for name in _FROM_EXTENSION},
    **{
        f"/server/ripplerank_server/web/{file.relative_to(_WEB).as_posix()}": file
        for file in _WEB.rglob("*")
        if file.suffix in (".css", ".js")
    },
}

for _path, _file in FILES.items():
    route("GET", _path, Right.OPEN)(partial(_send, _file))
