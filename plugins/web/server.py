"""The connector: puts the routes together, and listens until the host stops."""

import asyncio
import errno
import logging
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from nivaradi.bot.errors import ConnectorError
from nivaradi.bot.host import Host
from nivaradi.plugins.web import api, health, languagetool, openapi, playground
from nivaradi.plugins.web.access import NEEDS_TOKEN, Access
from nivaradi.plugins.web.body import MAX_BODY_BYTES
from nivaradi.plugins.web.errors import explain_errors
from nivaradi.plugins.web.settings import WebSettings

log = logging.getLogger(__name__)


class WebServer:
    def __init__(self, host: Host) -> None:
        self.problem: str | None = "starting"
        self._host = host
        self._settings = host.settings.section(WebSettings)
        self._access = Access(self._settings)
        self._in_hand: set[asyncio.Task[Any]] = set()

    async def run(self) -> None:
        runner = web.AppRunner(
            self._application(),
            # A URL can hold a LanguageTool client's text and key.
            access_log=None,
            # aiohttp would unpack any body, even one that is refused unread.
            auto_decompress=False,
            # The engine then skips the messages of a client that has gone.
            handler_cancellation=True,
            shutdown_timeout=1,
        )
        await runner.setup()
        try:
            await self._listen(runner)
            self.problem = None
            await self._host.stopping.wait()
            # aiohttp's own shutdown stops reading first, and then waits on what it will not read.
            if self._in_hand:
                await asyncio.wait(self._in_hand)
        finally:
            await runner.cleanup()

    def _application(self) -> web.Application:
        host, access = self._host, self._access
        middlewares = [self._track, health.measure_requests(host.metrics), explain_errors]
        application = web.Application(middlewares=middlewares, client_max_size=MAX_BODY_BYTES)
        application.add_routes(health.routes(host) + openapi.routes() + playground.routes())
        application.add_routes(api.routes(host, access) + languagetool.routes(host, access))
        application.on_response_prepare.append(access.let_trusted_read)
        return application

    @web.middleware
    async def _track(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # A request has a task of its own, which lasts until the response is written.
        if task := asyncio.current_task():
            self._in_hand.add(task)
            task.add_done_callback(self._in_hand.discard)
        return await handler(request)

    async def _listen(self, runner: web.AppRunner) -> None:
        name, port = self._settings.host, self._settings.port
        site = web.TCPSite(runner, name, port)
        try:
            await site.start()
        except OSError as error:
            cause = "another program has it" if error.errno == errno.EADDRINUSE else error.strerror
            raise ConnectorError(
                f"Cannot listen on port {port} of {name}: {cause}. "
                "NIVARADI_WEB__PORT and NIVARADI_WEB__HOST choose another address."
            ) from None
        log.info("Listening on %s", site.name)
        if self._access.is_closed:
            log.warning("Serving health and metrics alone. %s", NEEDS_TOKEN)
