"""The API's errors, and the middleware that turns them into responses."""

import logging
from enum import Enum

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from nivaradi.bot.errors import NivaradiError

log = logging.getLogger(__name__)


class ErrorKind(Enum):
    """The name, in lower case, is the error's `kind`."""

    BAD_REQUEST = 400, "The body cannot be read, is nested too deeply, or has a wrong field."
    BAD_TOKEN = 401, "The token is missing or wrong."
    FORBIDDEN = 403, "The request is from another site's page, or from afar with no token set."
    NOT_FOUND = 404, "There is no such path."
    WRONG_METHOD = 405, "The path does not take this method."
    TOO_SLOW = 408, "The body did not arrive in time."
    TOO_LONG = 413, "The body, the batch or the text is over its limit."
    WRONG_TYPE = 415, "The body is not JSON, or is compressed with something other than gzip."
    NOT_UNICODE = 422, "The text has a lone surrogate."
    OVERLOADED = 429, "The server is full. Nothing was processed: try again after Retry-After."
    INTERNAL = 500, "The server failed, or the text killed its worker."
    STOPPING = 503, "The server is shutting down."
    DEADLINE = 504, "The text took longer than the engine's deadline."

    def __init__(self, status: int, meaning: str) -> None:
        self.status = status
        self.meaning = meaning


class RequestError(Exception):
    def __init__(self, kind: ErrorKind, reason: str | None = None) -> None:
        super().__init__(reason or kind.meaning)
        self.kind = kind


_HEADERS: dict[ErrorKind, dict[str, str]] = {
    ErrorKind.BAD_TOKEN: {hdrs.WWW_AUTHENTICATE: "Bearer"},
    ErrorKind.OVERLOADED: {hdrs.RETRY_AFTER: "1"},
    ErrorKind.STOPPING: {hdrs.RETRY_AFTER: "1"},
}


@web.middleware
async def error_responses(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except RequestError as error:
        return _response(request, error.kind, str(error))
    except web.HTTPNotFound:
        return _response(request, ErrorKind.NOT_FOUND)
    except web.HTTPMethodNotAllowed as error:
        response = _response(request, ErrorKind.WRONG_METHOD)
        response.headers[hdrs.ALLOW] = error.headers[hdrs.ALLOW]
        return response
    except Exception as error:
        log.exception("A request failed")
        reason = str(error) if isinstance(error, NivaradiError) else "The server's log says why."
        return _response(request, ErrorKind.INTERNAL, reason)


def _response(request: web.Request, kind: ErrorKind, reason: str | None = None) -> web.Response:
    reason, headers = reason or kind.meaning, _HEADERS.get(kind)
    if "/v2/" in request.path:
        # LanguageTool's clients show plain text to the user, and take any JSON for a success.
        return web.Response(text=f"Error: {reason}", status=kind.status, headers=headers)
    error = {"kind": kind.name.lower(), "reason": reason}
    return web.json_response({"error": error}, status=kind.status, headers=headers)
