"""The HTTP connector: builds the aiohttp application, and listens until the host stops."""

import asyncio
import errno
import logging
from contextlib import closing
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from nivaradi.bot.errors import ConnectorError
from nivaradi.bot.host import Host
from nivaradi.plugins.web import api, health, languagetool, openapi, playground
from nivaradi.plugins.web.access import NEEDS_TOKEN, AccessControl
from nivaradi.plugins.web.body import MAX_BODY_BYTES
from nivaradi.plugins.web.connections import ConnectionLimiter
from nivaradi.plugins.web.errors import error_responses
from nivaradi.plugins.web.settings import WebSettings

log = logging.getLogger(__name__)


class WebServer:
    def __init__(self, host: Host) -> None:
        self.problem: str | None = "starting"
        self._host = host
        self._settings = host.settings.section(WebSettings)
        self._access = AccessControl(self._settings)
        self._limiter = ConnectionLimiter(self._settings)
        self._in_flight: set[asyncio.Task[Any]] = set()

    async def run(self) -> None:
        runner = web.AppRunner(
            self._application(),
            # The engine then skips the messages of a client that has gone.
            handler_cancellation=True,
            shutdown_timeout=1,
        )
        await runner.setup()
        try:
            assert runner.server
            with closing(await self._listen(runner.server)):
                self.problem = None
                await self._host.stopping.wait()
                # aiohttp's own shutdown stops reading first, and then waits for unread bodies.
                if self._in_flight:
                    await asyncio.wait(self._in_flight)
        finally:
            await runner.cleanup()

    def _application(self) -> web.Application:
        host, access = self._host, self._access
        middlewares = [
            self._track,
            health.measure_requests(host.metrics),
            error_responses,
            self._limiter.middleware,
        ]
        application = web.Application(middlewares=middlewares, client_max_size=MAX_BODY_BYTES)
        application.add_routes(health.routes(host) + openapi.routes())
        application.add_routes(playground.routes(host.settings))
        application.add_routes(api.routes(host, access) + languagetool.routes(host, access))
        application.on_response_prepare.append(access.add_cors_headers)
        return application

    @web.middleware
    async def _track(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # A request has a task of its own, which lasts until the response is written.
        if task := asyncio.current_task():
            self._in_flight.add(task)
            task.add_done_callback(self._in_flight.discard)
        return await handler(request)

    async def _listen(self, server: web.Server) -> asyncio.Server:
        name, port = self._settings.host, self._settings.port
        try:
            listener = await asyncio.get_running_loop().create_server(
                partial(self._limiter.protocol, server), name, port, backlog=self._limiter.backlog
            )
        except OSError as error:
            cause = "another program has it" if error.errno == errno.EADDRINUSE else error.strerror
            raise ConnectorError(
                f"Cannot listen on port {port} of {name}: {cause}. "
                "NIVARADI_WEB__PORT and NIVARADI_WEB__HOST choose another address."
            ) from None
        port = listener.sockets[0].getsockname()[1]
        log.info("Listening on http://%s:%d", f"[{name}]" if ":" in name else name, port)
        if self._access.is_closed and not self._settings.editor_key:
            log.warning("Serving health and metrics alone. %s", NEEDS_TOKEN)
        return listener
