"""Offers the browser extension for download."""

import asyncio
from functools import partial

from aiohttp import web

from ..access import Right
from ..extension_zip import Browser, build_zip
from ..node import Node
from ..routing import PRIVATE, route


async def _download(browser: Browser, node: Node, request: web.BaseRequest) -> web.Response:
    name = f'attachment; filename="ripplerank-{browser}.zip"'
    headers = {"Content-Type": "application/zip", "Content-Disposition": name, **PRIVATE}
    return web.Response(body=await asyncio.to_thread(build_zip, browser), headers=headers)


route("GET", "/extension/chrome.zip", Right.OPEN)(partial(_download, "chrome"))
route("GET", "/extension/firefox.zip", Right.OPEN)(partial(_download, "firefox"))
