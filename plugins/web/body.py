"""Reads a request's body within limits of size, depth and time."""

import asyncio
import json
import zlib
from typing import TypeVar

import msgspec
from aiohttp import hdrs, web
from aiohttp.http import HttpProcessingError

from nivaradi.plugins.web.errors import ErrorKind, RequestError

JSON = "application/json"
MAX_BODY_BYTES = 2 * 2**20
_GZIP = zlib.MAX_WBITS | 16
_TOO_LARGE = f"The body is over the limit of {MAX_BODY_BYTES:,} bytes."

T = TypeVar("T")


async def read_body(request: web.Request, seconds: float) -> bytes:
    encoding = request.headers.get(hdrs.CONTENT_ENCODING, "identity").lower()
    if encoding not in ("identity", "gzip"):
        raise RequestError(ErrorKind.WRONG_TYPE, "The only Content-Encoding taken is gzip.")
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise RequestError(ErrorKind.TOO_LONG, _TOO_LARGE)
    try:
        async with asyncio.timeout(seconds):
            body = await request.read()
    except TimeoutError:
        raise RequestError(ErrorKind.TOO_SLOW) from None
    except (web.RequestPayloadError, HttpProcessingError):
        raise RequestError(ErrorKind.BAD_REQUEST, "The body's chunks are malformed.") from None
    except web.HTTPRequestEntityTooLarge:
        raise RequestError(ErrorKind.TOO_LONG, _TOO_LARGE) from None
    return _unzip(body) if encoding == "gzip" else body


def parse_json(document: bytes | str, shape: type[T]) -> T:
    try:
        # msgspec's own parser would refuse a whole batch for one lone surrogate.
        return msgspec.convert(json.loads(document), shape)
    except RecursionError:
        raise RequestError(ErrorKind.BAD_REQUEST, "The JSON is nested too deeply.") from None
    except msgspec.ValidationError as error:
        raise RequestError(ErrorKind.BAD_REQUEST, f"{error}.") from None
    except ValueError as error:
        raise RequestError(ErrorKind.BAD_REQUEST, f"This is not JSON in UTF-8: {error}.") from None


def _unzip(body: bytes) -> bytes:
    stream = zlib.decompressobj(_GZIP)
    try:
        plain = stream.decompress(body, MAX_BODY_BYTES + 1)
    except zlib.error:
        plain = b""
    if len(plain) > MAX_BODY_BYTES:
        raise RequestError(ErrorKind.TOO_LONG, _TOO_LARGE)
    if not stream.eof or stream.unused_data:
        raise RequestError(ErrorKind.BAD_REQUEST, "The body is not one whole gzip stream.")
    return plain
