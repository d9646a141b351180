"""Offers the browser extension for download."""

import asyncio
from functools import partial
from typing import get_args

from aiohttp import web

from ..access import Right
from ..extension_zip import Browser, build_zip
from ..node import Node
from ..routing import PRIVATE, ZIP, route


async def _download(browser: Browser, node: Node, request: web.BaseRequest) -> web.Response:
    name = f'attachment; filename="ripplerank-{browser}.zip"'
    headers = {"Content-Type": ZIP, "Content-Disposition": name, **PRIVATE}
    return web.Response(body=await asyncio.to_thread(build_zip, browser), headers=headers)


for _browser in get_args(Browser):
    _summary = f"The extension for {_browser.title()}"
    _register = route("GET", f"/extension/{_browser}.zip", Right.OPEN, summary=_summary, answer={ZIP: None})
    _register(partial(_download, _browser))
