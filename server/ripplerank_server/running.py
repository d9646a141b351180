"""Runs a service's event loop, from opening its HTTP server to shutting it down."""

import asyncio
import gc
import logging
import os
import signal
import sys
from functools import partial

from aiohttp import web

from ripplerank_ingest.limits import MAX_URL_BYTES
from ripplerank_scorer.channel.client import Scorer

from . import folder
from .dispatch import dispatch
from .listen import Listener
from .node import MainTask, Node
from .settings import ServiceSettings

_SHUTDOWN_S = 2
# This fits the longest URL with every byte escaped, and leaves room to give a longer one a proper error.
_MAX_LINE_BYTES = 8 * MAX_URL_BYTES


async def run(
    settings: ServiceSettings,
    scorer: Scorer,
    listeners: list[Listener],
    main_task: MainTask,
    stop_signals: list[signal.Signals],
) -> None:
    """The first listener is the public one. Commands on this machine use the last."""
    node, stop = Node(settings, scorer), asyncio.Event()
    for number in stop_signals:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, stop_signals)
    sys.setswitchinterval(0.0005)  # Lookups must not wait long behind a worker thread.

    async def after_loading() -> None:
        await scorer.until(lambda _: True)
        gc.freeze()
        gc.set_threshold(10_000)  # A few dozen waiting requests would exceed the usual 700.
        watching = asyncio.create_task(node.watchers.run(node.opened()[1]))
        try:
            await main_task(node, listeners[0].url)
        finally:
            watching.cancel()

    await scorer.connect()
    scoring = asyncio.create_task(scorer.run(node.open_view, node.watchers.committed))
    runner = await _listen(node, listeners)
    local = listeners[-1].url
    folder.write_service_info(settings.data, folder.ServiceInfo(local, node.access.owner_token, os.getpid()))
    main, stopping = asyncio.create_task(after_loading()), asyncio.create_task(stop.wait())
    await asyncio.wait([scoring, main, stopping], return_when=asyncio.FIRST_COMPLETED)

    folder.remove_service_info(settings.data)
    main.cancel()
    node.watchers.close()
    await runner.cleanup()
    scorer.stop()
    outcomes = await asyncio.gather(scoring, main, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome


async def _listen(node: Node, listeners: list[Listener]) -> web.ServerRunner:
    # aiohttp's own log quotes request lines, and those hold the addresses that people look up.
    silent = logging.getLogger("aiohttp.server")
    silent.disabled = True
    server = web.Server(
        partial(dispatch, node),
        access_log=None,
        logger=silent,
        max_line_size=_MAX_LINE_BYTES,
        # aiohttp would go on unpacking a body that was refused, even one from a client with no token.
        auto_decompress=False,
    )
    runner = web.ServerRunner(server, shutdown_timeout=_SHUTDOWN_S)
    await runner.setup()
    for listener, tls in listeners:
        await web.SockSite(runner, listener, ssl_context=tls, backlog=1024).start()
    return runner
