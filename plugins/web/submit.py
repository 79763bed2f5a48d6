"""Submits a request's messages to the engine: small ones as interactive work, others as bulk."""

import asyncio
from collections.abc import Sequence

from nivaradi.bot.engine import Lane, OverloadedError
from nivaradi.bot.host import Host
from nivaradi.plugins.web.errors import ErrorKind, RequestError
from nivaradi.processors import Cause, Message, Result

_SOURCE = "web"
# More than this is a program's work, and must not hold up someone in a chat.
_INTERACTIVE_TEXTS, _INTERACTIVE_CHARACTERS = 16, 10_000
# A stream keeps the bulk lane full, so a batch that never waited might never get in.
_QUEUE_WAIT_SECONDS = 5
_REFUSALS = {
    Cause.TOO_LONG: ErrorKind.TOO_LONG,
    Cause.NOT_UNICODE: ErrorKind.NOT_UNICODE,
    Cause.DEADLINE: ErrorKind.DEADLINE,
}


async def process_one(host: Host, message: Message) -> Result:
    """A text that is refused fails its request."""
    (result,) = await process_batch(host, [message])
    if refusal := result.refusal:
        kind = _REFUSALS.get(refusal.kind, ErrorKind.INTERNAL)
        raise RequestError(kind, f"Not processed: {refusal.reason}.")
    return result


async def process_batch(host: Host, messages: Sequence[Message]) -> list[Result]:
    """A text that is refused says so in its own result."""
    if host.stopping.is_set():
        raise RequestError(ErrorKind.STOPPING)
    try:
        return await (await _submit(host, messages))
    except OverloadedError:
        raise RequestError(ErrorKind.OVERLOADED) from None


async def _submit(host: Host, messages: Sequence[Message]) -> asyncio.Future[list[Result]]:
    characters = sum(len(message.text) for message in messages)
    if len(messages) <= _INTERACTIVE_TEXTS and characters <= _INTERACTIVE_CHARACTERS:
        return host.engine.submit(messages, _SOURCE, Lane.PEOPLE)
    try:
        async with asyncio.timeout(_QUEUE_WAIT_SECONDS):
            return await host.engine.submit_bulk(messages, _SOURCE)
    except TimeoutError:
        return host.engine.submit(messages, _SOURCE, Lane.BULK)
