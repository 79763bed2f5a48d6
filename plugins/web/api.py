"""`POST /v1/process`: the JSON API for one text or a batch."""

from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from nivaradi.bot.host import Host
from nivaradi.bot.settings import Command, Settings
from nivaradi.plugins.web.access import AccessControl
from nivaradi.plugins.web.body import JSON, parse_json, read_body
from nivaradi.plugins.web.errors import ErrorKind, RequestError
from nivaradi.plugins.web.settings import WebSettings
from nivaradi.plugins.web.submit import process_batch, process_one
from nivaradi.processors import Message, Options, Span
from nivaradi.processors.correct.kinds import check_kind
from nivaradi.processors.mask import mask_text

MAX_TEXTS = 10_000

# Options are sent to a worker again with every part of a batch, so they have limits of their own.
_Entry = Annotated[str, Meta(min_length=1, max_length=200)]
_Entries = Annotated[tuple[_Entry, ...], Meta(max_length=5_000)]
_Kinds = Annotated[tuple[_Entry, ...], Meta(max_length=100)]
_Offset = Annotated[int, Meta(ge=0)]
_Ranges = Annotated[tuple[tuple[_Offset, _Offset], ...], Meta(max_length=5_000)]
_Glossary = Annotated[dict[_Entry, _Entry], Meta(max_length=5_000)]


class ProcessRequest(Struct, forbid_unknown_fields=True):
    """Give `text` or `texts`. The glossary and the lists add to those in the server's settings."""

    text: str | None = None
    texts: list[str] | None = None
    id: Annotated[str | int | None, Meta(description="Comes back in `text`'s result.")] = None
    command: Command = Command.FIX
    keep_english: bool | None = None
    spell_english: bool | None = None
    mask: Annotated[bool, Meta(description="False cannot undo the server's own setting.")] = False
    protected: Annotated[_Ranges, Meta(description="Where `text` must stay as it is.")] = ()
    glossary: Annotated[_Glossary, Meta(description="Words as typed, with their Sinhala.")] = {}
    words: Annotated[_Entries, Meta(description="Words that are right as they stand.")] = ()
    ignore: Annotated[_Kinds, Meta(description="Kinds of edit never to make.")] = ()
    blocklist: Annotated[_Entries, Meta(description="Words always to flag.")] = ()
    allowlist: Annotated[_Entries, Meta(description="Words never to flag.")] = ()

    def __post_init__(self) -> None:
        for kind in self.ignore:
            check_kind(kind)
        if self.keep_english and self.spell_english:
            raise ValueError("Give `keep_english` or `spell_english`, not both")
        if not all(start < end <= len(self.text or "") for start, end in self.protected):
            raise ValueError("Each of `protected` is a start and a later end, within `text`")

    def options(self, settings: Settings) -> Options:
        configured = settings.options()
        english = {"keep_english": self.keep_english, "spell_english": self.spell_english}
        return settings.options(
            self.command,
            **{name: choice for name, choice in english.items() if choice is not None},
            mask=configured.mask or self.mask,
            glossary={**configured.glossary, **self.glossary},
            words=configured.words + self.words,
            ignored_kinds=configured.ignored_kinds + self.ignore,
            blocklist=configured.blocklist + self.blocklist,
            allowlist=configured.allowlist + self.allowlist,
        )


def routes(host: Host, access: AccessControl) -> list[web.RouteDef]:
    timeout = host.settings.section(WebSettings).timeout

    async def process(request: web.Request) -> web.Response:
        access.check_caller(request)
        access.check_token(request)
        # No page can send this type to another site without the browser asking that site first.
        if request.content_type != JSON:
            raise RequestError(ErrorKind.WRONG_TYPE, f"Send the header Content-Type: {JSON}.")
        asked = parse_json(await read_body(request, timeout), ProcessRequest)
        return web.Response(body=await _answer(host, asked), content_type=JSON)

    return [web.post("/v1/process", process), web.options("/v1/process", access.preflight)]


async def _answer(host: Host, asked: ProcessRequest) -> bytes:
    options = asked.options(host.settings)
    if asked.text is not None and asked.texts is None:
        given_id = None if asked.id is None else str(asked.id)
        given_id = mask_text(given_id) if given_id and options.mask else given_id
        protected = tuple(Span(start, end, "requested") for start, end in sorted(asked.protected))
        message = Message(asked.text, given_id, options, protected)
        return (await process_one(host, message)).to_json()
    if asked.texts is None or asked.text is not None or asked.id is not None:
        raise RequestError(
            ErrorKind.BAD_REQUEST, "Give `text`, with an `id` if you like, or `texts`."
        )
    if len(asked.texts) > MAX_TEXTS:
        raise RequestError(ErrorKind.TOO_LONG, f"A batch holds at most {MAX_TEXTS:,} texts.")
    messages = [Message(text, str(number), options) for number, text in enumerate(asked.texts, 1)]
    results = await process_batch(host, messages)
    return b'{"results":[%b]}' % b",".join(result.to_json() for result in results)
