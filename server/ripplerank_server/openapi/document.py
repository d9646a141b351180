"""Putting the description together."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec

from ..access import Right
from ..routes.web import FILES
from ..routing import ROUTES
from .answers import REFERENCE, BadAddress, Error
from .operations import JSON, OPERATIONS, Content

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


@cache
def document() -> bytes:
    """Raises `KeyError` for a route that has no operation. The files that the explorer loads need none."""
    contents = [content for one in OPERATIONS.values() for content in (one.body, one.answer)]
    kinds = [Error, BadAddress, *(kind for content in contents for kind in content.values())]
    made, components = msgspec.json.schema_components(kinds, ref_template=REFERENCE)
    schemas = dict(zip(map(id, kinds), made, strict=True)) | {
        id(None): {"type": "string", "format": "binary"}
    }

    def described(content: Content) -> dict[str, Any]:
        return {media: {"schema": schemas[id(kind)]} for media, kind in content.items()}

    def operation(path: str, needs: Right) -> dict[str, Any]:
        one = OPERATIONS[path]
        return {
            "operationId": "_".join(re.findall(r"[a-z]+", path.removeprefix("/v1"))) or "explorer",
            "summary": one.summary,
            "security": _SECURITY[needs],
            "parameters": _parameters(one.query) if one.query else [],
            **({"requestBody": {"required": True, "content": described(one.body)}} if one.body else {}),
            "responses": {
                str(one.status): {"description": "The answer.", "content": described(one.answer)},
                "4XX": {"description": "The request is refused.", "content": described({JSON: Error})},
                "5XX": {"description": "The service cannot answer now.", "content": described({JSON: Error})},
            },
        }

    paths = sorted(ROUTES.keys() - (FILES.keys() - OPERATIONS.keys()))
    return msgspec.json.encode(
        {
            "openapi": "3.1.0",
            "info": {
                "title": "Ripplerank",
                "version": version("ripplerank"),
                "description": "Live URL Rating (UR) and Domain Rating (DR). "
                "An array under application/jsonl travels as JSON Lines: one item a line, and no brackets.",
            },
            "paths": {
                path: {method.lower(): operation(path, route.needs) for method, route in ROUTES[path].items()}
                for path in paths
            },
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
