"""Starting a service: the checks, the locks, the ports and the scorer, before anything slow is loaded."""

import contextlib
import os
import resource
import signal
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

import uvloop

from ripplerank_scorer.channel.client import Scorer
from ripplerank_scorer.channel.protocol import Start
from ripplerank_scorer.disk.room import remove_memory_folders

from . import folder
from .access import check_settings, is_loopback
from .listen import bind, tls_context, url_of
from .settings import DEFAULT_HOST, Settings

if TYPE_CHECKING:
    from .node import Node

Companion = Callable[["Node", str], Coroutine[Any, Any, None]]
"""Runs beside the service, given its address, once the index is loaded. The service ends when it returns."""


def serve(settings: Settings, companion: Companion) -> None:
    """Serve until SIGINT or SIGTERM, and leave no process behind. Raises `CannotRun`."""
    check_settings(settings)
    tls = tls_context(settings)
    _allow_many_sockets()
    # Until the scorer starts, nothing needs saving.
    for number in stop_signals():
        signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        public = stack.enter_context(bind(settings.host, settings.port))
        listeners = [(public, tls)]
        if tls or not is_loopback(settings.host):
            # Commands on this machine get a port of their own, so that they need no name or certificate.
            listeners.append((stack.enter_context(bind(DEFAULT_HOST, 0)), None))
        lock = folder.lock_folder(settings.data)
        stack.callback(os.close, lock)
        stack.callback(remove_memory_folders, settings.data)
        stack.callback(folder.remove_note, settings.data)
        # An interrupt would now lose track of the child, or break an import. It waits for the event loop.
        signal.pthread_sigmask(signal.SIG_BLOCK, stop_signals())
        start = Start(str(settings.data.absolute()), settings.assumed_links, settings.kafka)
        scorer = Scorer(start, lock, settings.stall_timeout_s)
        stack.callback(scorer.kill)

        from .running import run  # Loads numba, while the scorer's process does the same.

        uvloop.run(run(settings, scorer, listeners, url_of(public, secure=bool(tls)), companion))


def stop_signals() -> list[signal.Signals]:
    """A closed terminal stops the service cleanly too, unless it runs under `nohup`."""
    hangup = [] if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGINT, signal.SIGTERM, *hangup]


def _allow_many_sockets() -> None:
    """The usual soft limit of 1,024 would let one office's toolbars use up every descriptor."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65536)), hard))
