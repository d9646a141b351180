"""Addresses, as they are typed on the command line or piped to it."""

import sys


def as_text(typed: str) -> str:
    """An argument with bytes that are no text in it cannot be sent as JSON."""
    return typed.encode(errors="replace").decode()


def typed_urls(arguments: tuple[str, ...]) -> list[str]:
    """The arguments, or for a lone - the lines of standard input."""
    if arguments == ("-",):
        return list(
            filter(None, map(str.strip, sys.stdin.buffer.read().decode("utf-8-sig", "replace").splitlines()))
        )
    return list(map(as_text, arguments))
