"""Headless Chromium that can reach this machine and nothing else."""

import tempfile
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.needs import program

PATIENCE_S = 30
expect.set_options(timeout=PATIENCE_S * 1000)

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
]


@contextmanager
def chromium(*, extension=None, hosts=None, args=(), **options):
    """Yield a Playwright `BrowserContext` on a new profile. A thread can have only one open at a time.

    `extension` is a folder to load. `hosts` maps patterns such as `*:443` to ports on 127.0.0.1; any other
    name but localhost fails to resolve. `options` go to Playwright: `viewport`, `color_scheme` and so on.
    """
    rules = [f"MAP {pattern} 127.0.0.1:{port}" for pattern, port in (hosts or {}).items()]
    rules += ["MAP 127.0.0.1 127.0.0.1", "MAP localhost 127.0.0.1", "MAP * ~NOTFOUND"]
    flags = [*QUIET, f"--host-resolver-rules={','.join(rules)}", *args]
    if extension:
        flags += [f"--load-extension={extension}", f"--disable-extensions-except={extension}"]
    executable = program("chromium")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile, executable_path=executable, headless=True, args=flags, **options
        )
        try:
            yield context
        finally:
            context.close()


def eventually(read, expected, seconds=PATIENCE_S):
    """Wait until `read()` gives `expected`, for state that Playwright's `expect` cannot see."""
    deadline = time.monotonic() + seconds
    while (seen := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert seen == expected, f"{seen!r} never became {expected!r}"
