"""Every way in which a request can fail, and how the client is told."""

import logging
from enum import Enum

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from nivaradi.bot.errors import NivaradiError

log = logging.getLogger(__name__)


class Fault(Enum):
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
    OVERLOADED = 429, "The queue is full. Nothing was processed: try again after Retry-After."
    INTERNAL = 500, "The server failed, or the text killed its worker."
    STOPPING = 503, "The server is shutting down."
    DEADLINE = 504, "The text took longer than the engine's deadline."

    def __init__(self, status: int, meaning: str) -> None:
        self.status = status
        self.meaning = meaning


class RequestError(Exception):
    def __init__(self, fault: Fault, reason: str | None = None) -> None:
        super().__init__(reason or fault.meaning)
        self.fault = fault


_HEADERS: dict[Fault, dict[str, str]] = {
    Fault.BAD_TOKEN: {hdrs.WWW_AUTHENTICATE: "Bearer"},
    Fault.OVERLOADED: {hdrs.RETRY_AFTER: "1"},
    Fault.STOPPING: {hdrs.RETRY_AFTER: "1"},
}


@web.middleware
async def explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except RequestError as error:
        return _response(request, error.fault, str(error))
    except web.HTTPNotFound:
        return _response(request, Fault.NOT_FOUND)
    except web.HTTPMethodNotAllowed as error:
        response = _response(request, Fault.WRONG_METHOD)
        response.headers[hdrs.ALLOW] = error.headers[hdrs.ALLOW]
        return response
    except Exception as error:
        log.exception("A request failed")
        reason = str(error) if isinstance(error, NivaradiError) else "The server's log says why."
        return _response(request, Fault.INTERNAL, reason)


def _response(request: web.Request, fault: Fault, reason: str | None = None) -> web.Response:
    reason, headers = reason or fault.meaning, _HEADERS.get(fault)
    if request.path.startswith("/v2/"):
        # LanguageTool's clients show plain text to the user, and take any JSON for a success.
        return web.Response(text=f"Error: {reason}", status=fault.status, headers=headers)
    error = {"kind": fault.name.lower(), "reason": reason}
    return web.json_response({"error": error}, status=fault.status, headers=headers)
