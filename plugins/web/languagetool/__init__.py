"""LanguageTool's `/v2/check` and `/v2/languages`, which editor and browser add-ons speak."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from aiohttp import web

from nivaradi.bot.host import Host
from nivaradi.bot.settings import Command, Settings
from nivaradi.plugins.web.access import AccessControl
from nivaradi.plugins.web.body import JSON, read_body
from nivaradi.plugins.web.errors import ErrorKind, RequestError
from nivaradi.plugins.web.languagetool.document import Document
from nivaradi.plugins.web.languagetool.matches import find_matches
from nivaradi.plugins.web.languagetool.rules import rule_filter
from nivaradi.plugins.web.settings import WebSettings
from nivaradi.plugins.web.submit import process_one
from nivaradi.processors import Language, Message, Options, Result

_VERSION = version("nivaradi")
# Clients offer only what is listed. Every variety's spellings are accepted under each name.
_NAMES = {
    "en": "English",
    "en-US": "English (US)",
    "en-GB": "English (GB)",
    "en-AU": "English (Australia)",
    "en-CA": "English (Canada)",
    "en-NZ": "English (New Zealand)",
    "en-ZA": "English (South Africa)",
    "en-LK": "English (Sri Lanka)",
    "si": "Sinhala",
    "si-LK": "Sinhala (Sri Lanka)",
}
_CODES = {code.lower(): code for code in ("auto", *_NAMES)}
_MAX_FIELDS = 100


def routes(host: Host, access: AccessControl) -> list[web.RouteDef]:
    timeout = host.settings.section(WebSettings).timeout

    async def check(request: web.Request) -> web.Response:
        access.check_caller(request)
        form = await _read_form(request, timeout)
        access.check_token(request, form.get("apiKey") or form.get("password", ""))
        code, document = _language(form), Document.from_form(form)
        # The browser add-on asks twice, once for rules about the whole text, and shows both lists.
        text = "" if form.get("mode") == "textLevelOnly" else document.text
        result = await process_one(host, Message(text, options=_options(host.settings, code)))
        is_wanted = rule_filter(form)
        edits = [edit for edit in result.edits if is_wanted(edit.kind)]
        report = _metadata(code, result) | {"matches": find_matches(document, edits)}
        return web.Response(body=msgspec.json.encode(report), content_type=JSON)

    async def languages(_: web.Request) -> web.Response:
        # Clients ask for this without their key.
        return web.json_response(
            [{"name": name, "code": code[:2], "longCode": code} for code, name in _NAMES.items()]
        )

    return [
        web.post("/v2/check", check),
        web.get("/v2/check", check, allow_head=False),
        web.options("/v2/check", access.preflight),
        web.get("/v2/languages", languages),
        web.options("/v2/languages", access.preflight),
    ]


async def _read_form(request: web.Request, seconds: float) -> dict[str, str]:
    body = await read_body(request, seconds)
    try:
        encoded = f"{request.rel_url.raw_query_string}&{body.decode()}"
        fields = parse_qsl(
            encoded, keep_blank_values=True, errors="strict", max_num_fields=_MAX_FIELDS
        )
    except ValueError:
        reason = f"Send a URL-encoded form in UTF-8, of fewer than {_MAX_FIELDS} fields."
        raise RequestError(ErrorKind.BAD_REQUEST, reason) from None
    return dict(fields)


def _language(form: Mapping[str, str]) -> str:
    if code := _CODES.get(form.get("language", "").lower()):
        return code
    raise RequestError(ErrorKind.BAD_REQUEST, f"Give a language: {', '.join(_CODES.values())}.")


def _options(settings: Settings, code: str) -> Options:
    if code != "auto":
        return settings.options(Command.CORRECT if code.startswith("en") else Command.TRANSLATE)
    # The protocol has no place for flags.
    return settings.options(stages=tuple(s for s in settings.pipeline.stages if s != "moderate"))


def _metadata(code: str, result: Result) -> dict[str, Any]:
    detected = "si-LK" if result.language in (Language.SINGLISH, Language.SINHALA) else "en-US"
    used = detected if code == "auto" else code
    return {
        "software": {
            "name": "Nivaradi",
            "version": _VERSION,
            "buildDate": "",
            "apiVersion": 1,
            "premium": False,
            "status": "",
        },
        "warnings": {"incompleteResults": bool(result.errors)},
        "language": {
            "name": _NAMES[used],
            "code": used,
            "detectedLanguage": {
                "name": _NAMES[detected],
                "code": detected,
                "confidence": float(result.language is not Language.OTHER),
            },
        },
    }
