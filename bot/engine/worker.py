"""A process that holds a pipeline, and the engine's handle on it.

It is a fresh interpreter, not a fork: a fork would inherit the connectors' sockets and threads.
Requests and replies are pickled over its standard streams, each behind its length.
"""

import asyncio
import gc
import logging
import os
import pickle
import signal
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from nivaradi.bot.logs import configure_logging
from nivaradi.bot.pipeline import Pipeline
from nivaradi.bot.settings import Settings
from nivaradi.models.errors import NivaradiError
from nivaradi.processors import Cause, Message, Result

_LENGTH = struct.Struct("!I")
_PIPE_BUFFER = 2**22
# There is a worker for each core, so a library's own threads would only get in their way.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


class WorkerLostError(Exception):
    def __init__(self, cause: Cause, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


class Worker:
    """Starts its process when first needed, and again whenever that has died."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._warm = False
        self._process: asyncio.subprocess.Process | None = None

    async def warm_up(self) -> None:
        """Start now with every model loaded, and do the same after each restart."""
        self._warm = True
        await self._start()

    async def run(self, messages: Sequence[Message]) -> tuple[list[Result], dict[str, float]]:
        """The results, and the seconds that each stage took."""
        if not self._process or self._process.returncode is not None:
            await self._start()
        deadline = self._settings.engine.deadline
        try:
            async with asyncio.timeout(deadline):
                reply: tuple[list[Result], dict[str, float]] = await self._ask(messages)
        except TimeoutError:
            await self.stop()
            reason = f"the message took longer than the deadline of {deadline:g} s"
            raise WorkerLostError(Cause.DEADLINE, reason) from None
        return reply

    async def stop(self) -> None:
        # A worker keeps nothing that could be lost, so there is no gentler way worth waiting for.
        if process := self._process:
            self._process = None
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _start(self) -> None:
        await self.stop()
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", f"from {__name__} import work; work()"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=_ONE_THREAD | dict(os.environ),
            limit=_PIPE_BUFFER,
            # Ctrl-C goes to the whole foreground group, and is for the engine alone to act on.
            process_group=0,
        )
        await self._ask((self._settings, self._warm))

    async def _ask(self, request: object) -> Any:
        assert self._process
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        try:
            requests.write(_frame(request))
            await requests.drain()
            (length,) = _LENGTH.unpack(await replies.readexactly(_LENGTH.size))
            reply = pickle.loads(await replies.readexactly(length))
        except (ConnectionError, asyncio.IncompleteReadError):
            await self.stop()
            reason = "the worker died while it held the message"
            raise WorkerLostError(Cause.WORKER_DIED, reason) from None
        if isinstance(reply, NivaradiError):
            await self.stop()
            raise reply
        return reply


def work() -> None:
    """The worker's own side. It ends when the engine's end of the pipe closes."""
    # A supervisor may signal every process at once, while the engine still has work to finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # Whatever a plugin prints must not land among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # The engine's process has already named any broken plugin.
    logging.getLogger("nivaradi.bot.registry").disabled = True
    with suppress(EOFError, BrokenPipeError), replies:
        try:
            _answer(sys.stdin.buffer, replies)
        except NivaradiError as error:
            _send(replies, error)


def _answer(requests: IO[bytes], replies: IO[bytes]) -> None:
    settings, warm = _receive(requests)
    configure_logging(settings)
    pipeline = Pipeline(settings)
    if warm:
        pipeline.warm_up()
    # A batch makes many small objects and no cycles, so frequent collections would find nothing.
    gc.set_threshold(100_000)
    gc.freeze()
    _send(replies, None)
    while True:
        results = pipeline.run(_receive(requests))
        _send(replies, (results, pipeline.stage_seconds))


def _frame(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return _LENGTH.pack(len(data)) + data


def _send(stream: IO[bytes], value: object) -> None:
    stream.write(_frame(value))
    stream.flush()


def _receive(stream: IO[bytes]) -> Any:
    stream.read(_LENGTH.size)
    return pickle.load(stream)
