"""The OpenAPI document. Its schemas come from the types that the API itself reads and writes."""

from importlib.metadata import version
from typing import Any

import msgspec
from aiohttp import web

from nivaradi.plugins.web.api import MAX_TEXTS, ProcessRequest
from nivaradi.plugins.web.body import JSON, MAX_BODY_BYTES
from nivaradi.plugins.web.errors import ErrorKind
from nivaradi.processors import MAX_MESSAGE_LENGTH, Result

_Schema = dict[str, Any]
_STRING = {"type": "string"}
_BY_EDITOR_KEY = {
    "operationId": "checkWithEditorKey",
    "description": "For clients that take only a URL. Each `/v2` path is served under this prefix.",
    "parameters": [{"name": "editor_key", "in": "path", "required": True, "schema": _STRING}],
    "security": [],
}


def routes() -> list[web.RouteDef]:
    async def describe(_: web.Request) -> web.Response:
        return web.json_response(_document())

    return [web.get("/openapi.json", describe)]


def _document() -> _Schema:
    (request, result), schemas = msgspec.json.schema_components(
        [ProcessRequest, Result], ref_template="#/components/schemas/{name}"
    )
    kinds = {"enum": [kind.name.lower() for kind in ErrorKind]}
    schemas["Error"] = _object(error=_object(kind=kinds, reason=_STRING))
    readiness = _object(
        ready={"type": "boolean"}, problems={"type": "object", "additionalProperties": _STRING}
    )
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Nivaradi",
            "version": version("nivaradi"),
            "description": "Turns Singlish into Sinhala, corrects English and flags abuse.",
        },
        "security": [{}, {"token": []}],
        "paths": {
            "/v1/process": {"post": _process(request, result)},
            "/v2/check": {"post": _check()},
            "/v2/languages": _get("languages", {"200": _reply("LanguageTool's language list.")}),
            "/v2/maxtextlength": _get(
                "maxTextLength",
                {"200": _reply("The most characters in a text.", _STRING, "text/plain")},
            ),
            "/v2/configinfo": _get(
                "configInfo", {"200": _reply("The limit, and the list of rules.")}
            ),
            "/key/{editor_key}/v2/check": {"post": _check() | _BY_EDITOR_KEY},
            "/healthz": _get("alive", {"200": _reply("The server is running.")}),
            "/readyz": _get(
                "ready",
                {
                    "200": _reply("Every part is ready.", readiness),
                    "503": _reply("`problems` names each part that is not ready.", readiness),
                },
            ),
            "/metrics": _get("metrics", {"200": _reply("For Prometheus.", _STRING, "text/plain")}),
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _process(request: _Schema, result: _Schema) -> _Schema:
    error = {"$ref": "#/components/schemas/Error"}
    batch = _object(results={"type": "array", "items": result})
    examples = {
        "one": {"value": {"text": "mama gedara yanawa"}},
        "batch": {"value": {"texts": ["She go home.", "I has a pen."], "command": "correct"}},
    }
    return {
        "operationId": "process",
        "summary": "Process one text or a batch",
        "description": f"A body holds at most {MAX_BODY_BYTES:,} bytes, a batch {MAX_TEXTS:,} "
        f"texts, and a text {MAX_MESSAGE_LENGTH:,} characters. Offsets count code points.",
        "requestBody": {
            "required": True,
            "content": {JSON: {"schema": request, "examples": examples}},
        },
        "responses": {
            "200": _reply("A result for `text`, or a list for `texts`.", {"oneOf": [result, batch]})
        }
        | {str(kind.status): _reply(kind.meaning, error) for kind in ErrorKind},
    }


def _check() -> _Schema:
    names = "language text data apiKey mode enabledOnly"
    names += " enabledRules disabledRules enabledCategories disabledCategories"
    form = _object(**dict.fromkeys(names.split(), _STRING)) | {"required": ["language"]}
    return {
        "operationId": "check",
        "summary": "Check a text as a LanguageTool server does",
        "requestBody": {
            "required": True,
            "content": {"application/x-www-form-urlencoded": {"schema": form}},
        },
        "responses": {
            "200": _reply("A match for each edit and suggestion. Offsets count UTF-16 units."),
            "default": _reply("Why the request failed.", _STRING, "text/plain"),
        },
    }


def _get(name: str, responses: _Schema) -> _Schema:
    return {"get": {"operationId": name, "security": [], "responses": responses}}


def _reply(meaning: str, schema: _Schema | None = None, content_type: str = JSON) -> _Schema:
    return {"description": meaning, "content": {content_type: {"schema": schema or {}}}}


def _object(**properties: _Schema) -> _Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}
