"""Carries the library's requests over aiohttp.

Its own client, httpx, looks through every connection and every waiting request whenever one
starts or ends. In a burst, that took most of the bot's time.
"""

from typing import Any
from urllib.request import getproxies

import aiohttp
from telegram.error import NetworkError, TimedOut
from telegram.request import BaseRequest, RequestData

TIMEOUT_SECONDS = 10.0


class Transport(BaseRequest):
    """`TimedOut` means that Telegram got the request, and any other fault that it may not have."""

    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return TIMEOUT_SECONDS

    async def initialize(self) -> None:
        # Trusting the environment costs each request a trip to a thread, so it needs a reason.
        self._session = self._session or aiohttp.ClientSession(trust_env=bool(getproxies()))

    async def shutdown(self) -> None:
        if self._session:
            await self._session.close()

    async def do_request(  # type: ignore[override]
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        **_: Any,
    ) -> tuple[int, bytes]:
        assert self._session
        # Only a long poll names a time of its own.
        seconds = read_timeout if isinstance(read_timeout, float) else TIMEOUT_SECONDS
        timeout = aiohttp.ClientTimeout(connect=TIMEOUT_SECONDS, sock_read=seconds)
        form = request_data.json_parameters if request_data else None
        try:
            async with self._session.request(method, url, data=form, timeout=timeout) as response:
                return response.status, await response.read()
        except aiohttp.SocketTimeoutError:
            raise TimedOut from None
        except aiohttp.ClientError as error:
            # Its words may quote the URL, and with it the token.
            raise NetworkError(type(error).__name__) from None
