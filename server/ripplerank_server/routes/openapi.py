"""Describes the API in OpenAPI 3.1, from the table of routes and the types that parse the requests."""

import asyncio
import re
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from aiohttp import web

from ..access import Right
from ..node import BadAddress, Node
from ..routing import JSON, ROUTES, SCHEMA_REFERENCE, Content, Route, json_response, route

_TOKENS = {
    "readToken": {"type": "http", "scheme": "bearer", "description": "The value of --read-token."},
    "writeToken": {"type": "http", "scheme": "bearer", "description": "The value of --write-token."},
}
# The empty choice is a server on loopback that was given no tokens.
_SECURITY: dict[Right, list[dict[str, list[str]]]] = {
    Right.OPEN: [],
    Right.READ: [{"readToken": []}, {"writeToken": []}, {}],
    Right.WRITE: [{"writeToken": []}, {}],
}


class Error(msgspec.Struct):
    """What is wrong, and how to fix it."""

    error: str


@route("GET", "/openapi.json", Right.OPEN, answer={JSON: dict[str, Any]})
async def openapi(node: Node, request: web.BaseRequest) -> web.Response:
    """This description."""
    return json_response(await asyncio.to_thread(_document))


@cache
def _document() -> bytes:
    routes = [one for methods in ROUTES.values() for one in methods.values()]
    contents: list[Content] = [one.operation.get("body", {}) for one in routes]
    contents += [one.operation.get("answer", {}) for one in routes]
    kinds = [Error, BadAddress, *(kind for content in contents for kind in content.values())]
    made, components = msgspec.json.schema_components(kinds, ref_template=SCHEMA_REFERENCE)
    schemas = dict(zip(map(id, kinds), made, strict=True)) | {
        id(None): {"type": "string", "format": "binary"}
    }

    def described(content: Content) -> dict[str, Any]:
        return {media: {"schema": schemas[id(kind)]} for media, kind in content.items()}

    def operation(path: str, registered: Route) -> dict[str, Any]:
        one = registered.operation
        summary = one.get("summary") or registered.handler.__doc__ or ""
        body, status = one.get("body"), one.get("status", 200)
        return {
            "operationId": "_".join(re.findall(r"[a-z]+", path.removeprefix("/v1"))) or "explorer",
            "summary": summary.partition("\n")[0].removesuffix("."),
            "security": _SECURITY[registered.needs],
            "parameters": _parameters(one["query"]) if "query" in one else [],
            **({"requestBody": {"required": True, "content": described(body)}} if body else {}),
            "responses": {
                str(status): {"description": "The answer.", "content": described(one["answer"])},
                "4XX": {"description": "The request is refused.", "content": described({JSON: Error})},
                "5XX": {"description": "The service cannot answer now.", "content": described({JSON: Error})},
            },
        }

    paths: dict[str, dict[str, Any]] = {}
    for path, methods in sorted(ROUTES.items()):
        for method, one in methods.items():
            if "answer" in one.operation:
                paths.setdefault(path, {})[method.lower()] = operation(path, one)
    return msgspec.json.encode(
        {
            "openapi": "3.1.0",
            "info": {
                "title": "Ripplerank",
                "version": version("ripplerank"),
                "description": "Live URL Rating (UR) and Domain Rating (DR). "
                "An array under application/jsonl travels as JSON Lines: one item a line, and no brackets.",
            },
            "paths": paths,
            "components": {"schemas": components, "securitySchemes": _TOKENS},
        }
    )


def _parameters(query: type) -> list[dict[str, Any]]:
    struct = msgspec.json.schema(query)["$defs"][query.__name__]
    return [
        {"name": name, "in": "query", "required": name in struct["required"], "schema": _without_null(schema)}
        for name, schema in struct["properties"].items()
    ]


def _without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """In a query, null is said by leaving the parameter out."""
    kind: dict[str, Any] = next((kind for kind in schema.get("anyOf", ()) if kind != {"type": "null"}), {})
    return kind | {key: value for key, value in schema.items() if key != "anyOf" and value is not None}
