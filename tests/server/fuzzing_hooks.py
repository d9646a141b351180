"""What schemathesis needs to know beyond the description: JSON Lines, and some addresses that the sample has."""

import json

import schemathesis

_ADDRESSES = ("url", "urls", "site", "source", "target", "domain", "competitors")


@schemathesis.serializer("application/jsonl")
def write_lines(context, value):
    if isinstance(value, bytes):
        return value
    return "".join(
        json.dumps(item) + "\n" for item in (value if isinstance(value, list) else [value])
    ).encode()


@schemathesis.deserializer("application/jsonl")
def read_lines(context, response):
    return list(map(json.loads, response.content.splitlines()))


@schemathesis.hook
def before_call(context, case, kwargs):
    case.query, case.body = with_real_addresses(case.query), with_real_addresses(case.body)


def with_real_addresses(value, name=None):
    """Two in three made-up addresses become real ones, so that reports have rows to page and sort."""
    if isinstance(value, dict):
        return {key: with_real_addresses(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [with_real_addresses(item, name) for item in value]
    if name in _ADDRESSES and isinstance(value, str) and len(value) % 3 < 2:
        return f"https://site{len(value + name) % 25}.example/a"
    return value
