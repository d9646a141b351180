"""The shapes of the answers that their handlers build as plain dicts. A test holds real answers to them."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from ripplerank_ingest.events import Reject
from ripplerank_scorer.runtime.commits import TopicReject

REFERENCE = "#/components/schemas/{name}"


def either(*names: str) -> Meta:
    """msgspec has no union of structs without a tag."""
    return Meta(extra_json_schema={"anyOf": [{"$ref": REFERENCE.format(name=name)} for name in names]})


class Error(Struct):
    """What is wrong, and how to fix it."""

    error: str


class Health(Struct):
    status: Literal["ok", "ready"]


class BadAddress(Struct):
    """Stands in the place of an address that is no page."""

    url: str
    error: str


class Ratings(Struct):
    results: list[Annotated[Any, either("Rating", "BadAddress")]]


class Receipt(Struct):
    accepted: int
    rejected: list[Reject]


class Rejects(Struct):
    rejects: list[TopicReject]


class Status(Struct):
    """The counts are absent until the index is `loaded`."""

    version: str
    serving: bool
    loaded: bool
    ready: bool
    topic: str | None
    broker_connected: bool | None
    pages: int | UnsetType = UNSET
    domains: int | UnsetType = UNSET
    sites: int | UnsetType = UNSET
    links: int | UnsetType = UNSET
    links_added: int | UnsetType = UNSET
    links_removed: int | UnsetType = UNSET
    pushes: int | UnsetType = UNSET
    commit: int | UnsetType = UNSET
    assumed_links: int | UnsetType = UNSET
    offsets: dict[str, int] | UnsetType = UNSET
    lag: int | UnsetType = UNSET
