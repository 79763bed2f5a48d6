"""LanguageTool's HTTP API, under `/v2`, for its editor and browser add-ons."""

import asyncio
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec.structs import replace

from nivaradi.bot.host import Host
from nivaradi.bot.settings import Command, Settings
from nivaradi.bot.stages import plan
from nivaradi.plugins.web.access import EDITOR_KEY, AccessControl
from nivaradi.plugins.web.body import JSON, read_body
from nivaradi.plugins.web.errors import ErrorKind, RequestError
from nivaradi.plugins.web.languagetool.document import Document
from nivaradi.plugins.web.languagetool.matches import find_matches
from nivaradi.plugins.web.languagetool.rules import list_rules, rule_filter
from nivaradi.plugins.web.settings import WebSettings
from nivaradi.plugins.web.submit import process_one
from nivaradi.processors import MAX_MESSAGE_LENGTH, Language, Message, Options, Output, Result, Span
from nivaradi.processors.mask import find_details

_SOFTWARE = {
    "name": "Nivaradi",
    "version": version("nivaradi"),
    "buildDate": "",
    "apiVersion": 1,
    "premium": False,
    "status": "",
}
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
        return web.Response(body=msgspec.json.encode(await _check(host, form)), content_type=JSON)

    # Clients ask for all but `check` without their key. The Java client always uses POST.
    endpoints: dict[str, Handler] = {
        "check": check,
        "languages": _languages,
        "maxtextlength": _max_text_length,
        "configinfo": _config_info,
    }
    return [
        route
        for prefix in ("", f"/key/{{{EDITOR_KEY}}}")
        for name, handler in endpoints.items()
        for path in [f"{prefix}/v2/{name}"]
        for route in (
            web.get(path, handler, allow_head=handler is not check),
            web.post(path, handler),
            web.options(path, access.preflight),
        )
    ]


async def _check(host: Host, form: Mapping[str, str]) -> dict[str, Any]:
    code, document = _language(form), Document.from_form(form)
    # The browser add-on asks twice, once for rules about the whole text, and shows both lists.
    text = "" if form.get("mode") == "textLevelOnly" else document.text
    options, details = _options(host.settings, code), []
    if options.mask and len(text) <= MAX_MESSAGE_LENGTH:
        # Placeholders would move the offsets, so the details are kept out of the quotes instead.
        details = await asyncio.to_thread(find_details, text)
        document.hide(details)
    protected = tuple(Span(detail.start, detail.end, detail.kind) for detail in details)
    result = await process_one(host, Message(text, None, replace(options, mask=False), protected))
    is_wanted = rule_filter(form)
    edits, suggestions = (
        [edit for edit in some if is_wanted(edit.kind)]
        for some in (result.edits, result.suggestions)
    )
    return _metadata(code, result) | {"matches": find_matches(document, edits, suggestions)}


async def _languages(_: web.Request) -> web.Response:
    return web.json_response(
        [{"name": name, "code": code[:2], "longCode": code} for code, name in _NAMES.items()]
    )


async def _max_text_length(_: web.Request) -> web.Response:
    return web.Response(text=str(MAX_MESSAGE_LENGTH))


async def _config_info(_: web.Request) -> web.Response:
    limits = {"maxTextLength": MAX_MESSAGE_LENGTH}
    return web.json_response({"software": _SOFTWARE, "parameter": limits, "rules": list_rules()})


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
    stages = plan(settings.options().stages)
    return settings.options(stages=tuple(s.name for s in stages if {*s.produces} != {Output.FLAGS}))


def _metadata(code: str, result: Result) -> dict[str, Any]:
    detected = "si-LK" if result.language in (Language.SINGLISH, Language.SINHALA) else "en-US"
    used = detected if code == "auto" else code
    return {
        "software": _SOFTWARE,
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
