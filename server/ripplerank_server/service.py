"""Starts a service. The checks, locks, ports and scorer come first, before any slow import."""

import contextlib
import os
import resource
import signal
from typing import TYPE_CHECKING

import uvloop

from ripplerank_scorer.channel.client import Scorer
from ripplerank_scorer.channel.protocol import Start
from ripplerank_scorer.disk.room import remove_memory_folders

from . import folder
from .access import check_settings, is_loopback
from .listen import Listener, bind, tls_context
from .settings import DEFAULT_HOST, ServiceSettings

if TYPE_CHECKING:
    from .node import MainTask


def serve(settings: ServiceSettings, main_task: MainTask) -> None:
    """Serve until SIGINT or SIGTERM, and leave no process behind. Raises `CannotRun`."""
    check_settings(settings)
    tls = tls_context(settings)
    _allow_many_sockets()
    stop_signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # `nohup` ignores it, and so must the service.
        stop_signals.append(signal.SIGHUP)
    # Until the scorer starts, nothing needs saving.
    for number in stop_signals:
        signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        listeners = [Listener(stack.enter_context(bind(settings.host, settings.port)), tls)]
        if tls or not is_loopback(settings.host):
            # Commands on this machine get a port of their own, so that they need no name or certificate.
            listeners.append(Listener(stack.enter_context(bind(DEFAULT_HOST, 0))))
        lock = folder.lock_folder(settings.data)
        stack.callback(os.close, lock)
        stack.callback(remove_memory_folders, settings.data)
        stack.callback(folder.remove_service_info, settings.data)
        # An interrupt here could orphan the child or break an import, so it is held until the event loop runs.
        signal.pthread_sigmask(signal.SIG_BLOCK, stop_signals)
        start = Start(str(settings.data.absolute()), settings.assumed_links, settings.kafka)
        scorer = Scorer(start, lock, settings.stall_timeout_s)
        stack.callback(scorer.kill)

        from .running import run  # This loads numba, while the scorer's process does the same.

        uvloop.run(run(settings, scorer, listeners, main_task, stop_signals))


def _allow_many_sockets() -> None:
    """The usual soft limit of 1,024 would let one office's toolbars use up every descriptor."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65536)), hard))
