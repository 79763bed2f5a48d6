"""Hands a request's messages to the engine, in the lane that suits their size."""

import asyncio
from collections.abc import Sequence

from nivaradi.bot.engine import Lane, OverloadedError
from nivaradi.bot.host import Host
from nivaradi.plugins.web.errors import Fault, RequestError
from nivaradi.processors import Cause, Message, Result

_SOURCE = "web"
# More than this is a program's work, and must not hold up someone in a chat.
_PERSON_TEXTS, _PERSON_CHARACTERS = 16, 10_000
# A stream keeps the bulk lane full, so a batch that never waited might never get in.
_ROOM_SECONDS = 5
_REFUSALS = {
    Cause.TOO_LONG: Fault.TOO_LONG,
    Cause.NOT_UNICODE: Fault.NOT_UNICODE,
    Cause.DEADLINE: Fault.DEADLINE,
}


async def process_one(host: Host, message: Message) -> Result:
    """A text that is refused fails its request."""
    (result,) = await process_batch(host, [message])
    if refusal := result.refusal:
        fault = _REFUSALS.get(refusal.kind, Fault.INTERNAL)
        raise RequestError(fault, f"Not processed: {refusal.reason}.")
    return result


async def process_batch(host: Host, messages: Sequence[Message]) -> list[Result]:
    """A text that is refused says so in its own result."""
    if host.stopping.is_set():
        raise RequestError(Fault.STOPPING)
    try:
        return await (await _submit(host, messages))
    except OverloadedError:
        raise RequestError(Fault.OVERLOADED) from None


async def _submit(host: Host, messages: Sequence[Message]) -> asyncio.Future[list[Result]]:
    if len(messages) <= _PERSON_TEXTS and sum(len(m.text) for m in messages) <= _PERSON_CHARACTERS:
        return host.engine.submit(messages, _SOURCE, Lane.PEOPLE)
    try:
        async with asyncio.timeout(_ROOM_SECONDS):
            return await host.engine.submit_bulk(messages, _SOURCE)
    except TimeoutError:
        return host.engine.submit(messages, _SOURCE, Lane.BULK)
