"""Closes connections whose clients stall, and caps how many are open (against Slowloris)."""

import asyncio
import os
from typing import Any, cast

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from nivaradi.plugins.web.errors import ErrorKind, RequestError
from nivaradi.plugins.web.health import PROBES
from nivaradi.plugins.web.settings import WebSettings

# A slow body is answered with 408 at the timeout, and the answer needs time to be sent.
_CLOSING_FACTOR = 1.1
_BACKLOG = 256


class ConnectionLimiter:
    """At the cap, a new connection displaces the one that has waited longest for its client.

    Refusing the new one instead would let idle connections shut out the health probes.
    """

    def __init__(self, settings: WebSettings) -> None:
        self.timeout = settings.timeout * _CLOSING_FACTOR
        self.cap, self.backlog = settings.max_connections, _BACKLOG
        if os.name == "posix" and (file_limit := os.sysconf("SC_OPEN_MAX")) > 0:
            # The rest are for the workers, the other connectors, and sockets just accepted.
            self.cap = min(self.cap, file_limit // 2)
            # asyncio accepts up to three backlogs of sockets before the first can be closed.
            self.backlog = min(self.backlog, file_limit // 10)
        self._open: dict[_Connection, None] = {}
        """In the order of their clients' last progress."""

    def protocol(self, server: web.Server) -> asyncio.Protocol:
        return _Connection(server, self)

    @web.middleware
    async def middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        connection = cast(_Connection, request.protocol)
        connection.request = request
        connection.restart_timer()
        try:
            if len(self._open) > self.cap and request.path not in PROBES:
                raise RequestError(ErrorKind.OVERLOADED, "Every connection is busy.")
            return await handler(request)
        finally:
            connection.request = None
            # A body that never ended earns no more time.
            if request.content.is_eof():
                connection.restart_timer()

    def make_room(self) -> None:
        while len(self._open) >= self.cap:
            if not (idlest := next((c for c in self._open if c.waits_for_client), None)):
                return
            idlest.abort()

    def move_last(self, connection: "_Connection") -> None:
        self.remove(connection)
        self._open[connection] = None

    def remove(self, connection: "_Connection") -> None:
        self._open.pop(connection, None)


class _Connection(web.RequestHandler):
    def __init__(self, server: web.Server, limiter: ConnectionLimiter) -> None:
        super().__init__(
            server,
            loop=asyncio.get_running_loop(),
            # A URL can hold a LanguageTool client's text and key.
            access_log=None,  # type: ignore[arg-type]
            # aiohttp would unpack any body, even one that is refused unread.
            auto_decompress=False,
        )
        self.request: web.Request | None = None
        self._limiter = limiter
        self._timer: asyncio.TimerHandle | None = None
        # aiohttp lets go of its own reference as soon as it starts to close.
        self._socket: asyncio.Transport | None = None

    @property
    def waits_for_client(self) -> bool:
        return self.request is None or not self.request.content.is_eof()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, transport)
        self._limiter.make_room()
        self.restart_timer()
        super().connection_made(transport)

    def connection_lost(self, exc: BaseException | None) -> None:
        self._release()
        super().connection_lost(exc)

    def log_exception(self, *args: Any, **kw: Any) -> None:
        """A client's malformed request is answered with 400, and is no fault of the server."""
        if not isinstance(kw.get("exc_info"), HttpProcessingError | web.RequestPayloadError):
            super().log_exception(*args, **kw)

    def restart_timer(self, unsent: int = 0) -> None:
        if self._timer:
            self._timer.cancel()
        if self._socket:
            self._limiter.move_last(self)
            self._timer = self._loop.call_later(self._limiter.timeout, self._time_out, unsent)

    def abort(self) -> None:
        if self._socket:
            self._socket.abort()
        self._release()

    def _time_out(self, unsent_before: int) -> None:
        unsent = self._socket.get_write_buffer_size() if self._socket else 0
        # A large answer may take its time over a slow link, as long as it keeps moving.
        if not self.waits_for_client or 0 < unsent != unsent_before:
            self.restart_timer(unsent)
        else:
            self.abort()

    def _release(self) -> None:
        self._socket = None
        self._limiter.remove(self)
        if self._timer:
            self._timer.cancel()
