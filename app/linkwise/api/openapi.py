"""The OpenAPI document: FastAPI's, plus what holds for every route."""

from importlib.resources import files
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from linkwise.api import problems
from linkwise.api.permissions import FILTERED, is_public, manages_keys, role_for
from linkwise.ids import COLLECTION_PATTERN
from linkwise.store.collections import DEFAULT_COLLECTION

_COLLECTION = {
    "name": "collection",
    "in": "query",
    "description": "A first write creates the collection",
    "schema": {"type": "string", "pattern": COLLECTION_PATTERN, "default": DEFAULT_COLLECTION},
}
_SHARED, _LOCAL = "#/components/schemas/", "#/$defs/"
_ERRORS = {
    "4XX": "The request is refused, and nothing is changed. `code` and `detail` say why",
    "503": "The database or the artefact store is unavailable. Try again after `Retry-After`",
}


def describe_api(app: FastAPI) -> dict[str, Any]:
    reference = files("linkwise.api").joinpath("reference.md").read_text(encoding="utf-8")
    description = f"{app.description}\n\n{reference}"
    document = get_openapi(
        title=app.title, version=app.version, description=description, routes=app.routes
    )
    components = document.setdefault("components", {})
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schemas = components.setdefault("schemas", {})
    for replaced in ("HTTPValidationError", "ValidationError"):
        schemas.pop(replaced, None)
    schemas["Problem"] = problems.Problem.model_json_schema()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _complete(operation, method.upper(), path)
    _share_definitions(document["paths"], schemas)
    return document


def _share_definitions(part: Any, schemas: dict[str, Any]) -> None:
    """Move the `$defs` of the schemas that routes give by hand into `schemas`.

    A `$ref` starts at the document's root, so it would not find them where pydantic puts them.
    """
    if isinstance(part, dict):
        for name, definition in part.pop("$defs", {}).items():
            _share_definitions(schemas.setdefault(name, definition), schemas)
        if isinstance(part.get("$ref"), str):
            part["$ref"] = part["$ref"].replace(_LOCAL, _SHARED)
        part = list(part.values())
    for inner in part if isinstance(part, list) else ():
        _share_definitions(inner, schemas)


def _complete(operation: dict[str, Any], method: str, path: str) -> None:
    parameters = operation.setdefault("parameters", [])
    if all(parameter["name"] != "collection" for parameter in parameters):
        parameters.append(_COLLECTION)
    if not is_public(method, path):
        operation["security"] = [{"key": []}, {}]  # a server without keys needs none
        operation["x-role"] = "api_key" if manages_keys(path) else role_for(method, path)
        operation["x-filtered-keys"] = (method, path) in FILTERED
    content = {problems.MEDIA_TYPE: {"schema": {"$ref": f"{_SHARED}Problem"}}}
    operation["responses"].pop("422", None)
    for status, description in _ERRORS.items():
        operation["responses"][status] = {"description": description, "content": content}
