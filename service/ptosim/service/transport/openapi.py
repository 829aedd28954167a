"""The OpenAPI document, from the table of methods."""

from typing import Any

from pydantic.json_schema import models_json_schema

from ptosim.schema.common import Data, Error
from ptosim.schema.fields import Model
from ptosim.service.lab.method import Method
from ptosim.service.methods import METHODS

_Json = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


def openapi(version: str) -> _Json:
    models: set[type[Model]] = {Error}
    models.update(model for each in METHODS for model in (each.request, each.reply))
    ordered = sorted(models, key=lambda model: model.__name__)
    _, found = models_json_schema([(m, "validation") for m in ordered], ref_template=_REFERENCE)
    schemas: _Json = found["$defs"]
    paths: dict[str, _Json] = {}
    for method in sorted(METHODS, key=lambda method: method.path):
        operation = _operation(method, schemas[method.request.__name__])
        paths.setdefault(method.path, {})[method.verb.lower()] = operation
    # A request's fields are spread over its path, query and body, so no one refers to the whole.
    spread = {each.request.__name__ for each in METHODS} - {each.reply.__name__ for each in METHODS}
    summary = "A bit-exact simulator of the PTO tile ISA. A fault is a result, with status 200."
    return {
        "openapi": "3.1.0",
        "info": {"title": "ptosim", "version": version, "description": summary},
        "paths": paths,
        "components": {
            "schemas": {k: v for k, v in schemas.items() if k not in spread},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{}, {"token": []}],
    }


def _operation(method: Method[Any, Any], request: _Json) -> _Json:
    rest, required = dict(request["properties"]), request.get("required", [])

    def parameter(name: str, place: str) -> _Json:
        return {"name": name, "in": place, "required": name in required, "schema": rest.pop(name)}

    parameters = [parameter(name, "path") for name in method.path_fields]
    body = None
    if method.body == "*":
        needed = [name for name in required if name in rest]
        body, rest = _json(request | {"properties": rest, "required": needed}), {}
        body |= _BYTES if method.file else {}
    elif method.body:
        schema = rest.pop(method.body)
        body = _BYTES if method.body == "data" else _json(schema)
    parameters += [parameter(name, "query") for name in list(rest)]
    reply = _BYTES if method.reply is Data else _named(method.reply)
    operation = {
        "operationId": method.name,
        "summary": method.summary,
        "tags": [method.handler.__module__.rpartition(".")[2]],
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done.", "content": reply},
            "default": {"description": "Refused, and nothing changed.", "content": _named(Error)},
        },
    }
    return operation | {"requestBody": {"content": body}} if body else operation


def _named(model: type) -> _Json:
    return _json({"$ref": _REFERENCE.format(model=model.__name__)})


def _json(schema: _Json) -> _Json:
    return {"application/json": {"schema": schema}}
