"""The engine's side of its workers: starting them, asking them and ending them."""

import asyncio
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nivaradi.bot.engine import worker
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.metrics import Metrics
from nivaradi.bot.runner import Statistics
from nivaradi.bot.settings import Settings
from nivaradi.processors import Cause, Message, Result

DIED_LOADING = "A worker died while loading its models. Is memory short?"
_READ_BUFFER = 2**22
# Windows has no SIGKILL, and there SIGTERM cannot be ignored.
_KILL = getattr(signal, "SIGKILL", signal.SIGTERM)
# There is a worker for each core, so a library's own threads would only get in their way.
_ONE_THREAD = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1"),
    "TOKENIZERS_PARALLELISM": "false",
}
# Ctrl-C goes to the whole foreground group, and is for the engine alone to act on.
if sys.platform == "win32":
    _OWN_PROCESS_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _OWN_PROCESS_GROUP: dict[str, Any] = {"process_group": 0}


class WorkerLostError(Exception):
    def __init__(self, cause: Cause, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


@dataclass
class Process:
    replies: asyncio.StreamReader
    requests: asyncio.StreamWriter
    child: asyncio.subprocess.Process | None = None
    fork_pid: int | None = None
    """A fork is the fork server's child, not ours."""

    async def ask(self, request: object) -> Any:
        self.requests.write(worker.frame(request))
        return await self.reply()

    async def reply(self) -> Any:
        """Any other outcome, cancellation included, ends the process: its next reply is stale."""
        try:
            (length,) = worker.LENGTH.unpack(await self.replies.readexactly(worker.LENGTH.size))
            reply = pickle.loads(await self.replies.readexactly(length))
            if isinstance(reply, NivaradiError):
                raise reply
        except BaseException as error:
            await self.stop()
            if isinstance(error, ConnectionError | asyncio.IncompleteReadError):
                reason = "the worker died while it held the message"
                raise WorkerLostError(Cause.WORKER_DIED, reason) from None
            raise
        return reply

    @property
    def is_alive(self) -> bool:
        return not (self.requests.is_closing() or self.replies.at_eof())

    async def stop(self) -> None:
        # A worker keeps nothing that could be lost, so there is no gentler way worth waiting for.
        # `child.kill` would also collect a dead child, and asyncio then warns that it has lost one.
        with suppress(OSError):
            if self.child and self.child.returncode is None:
                os.kill(self.child.pid, _KILL)
            elif self.fork_pid and self.is_alive:
                os.kill(self.fork_pid, _KILL)
        self.requests.close()
        if self.child:
            await self.child.communicate()


class Launcher:
    """Starts processes that have their models loaded: by a fork server, or else afresh."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        # Windows cannot fork, and the system libraries of macOS do not survive it.
        self._may_fork = sys.platform == "linux" and settings.engine.workers > 1
        self._fork_server: tuple[asyncio.subprocess.Process, socket.socket] | None = None
        self._loading = asyncio.Lock()
        self._has_loaded = False

    async def launch(self) -> Process:
        async with self._loading:
            if self._may_fork:
                return await self._fork()
        process, _ = await self._spawn()
        return process

    async def close(self) -> None:
        """Call it once the workers are stopped, since the fork server waits for its forks."""
        if self._fork_server:
            (server, fork_requests), self._fork_server = self._fork_server, None
            # A fork of this process may hold the socket too, so closing alone would not do.
            with fork_requests:
                fork_requests.shutdown(socket.SHUT_WR)
            await server.communicate(b"")

    async def _fork(self) -> Process:
        if self._fork_server and _has_hung_up(self._fork_server[1]):
            await self.close()
        if not self._fork_server:
            fork_requests, theirs = socket.socketpair()
            with theirs:
                process, self._may_fork = await self._spawn(theirs.fileno())
            if not self._may_fork:
                fork_requests.close()
                return process
            assert process.child
            self._fork_server = process.child, fork_requests
        ours, theirs = socket.socketpair()
        # If the fork server has just died, the reply below says so.
        with theirs, suppress(ConnectionError):
            socket.send_fds(self._fork_server[1], [b"."], [theirs.fileno()])
        fork = Process(*await asyncio.open_connection(sock=ours, limit=_READ_BUFFER))
        fork.fork_pid = await fork.reply()
        return fork

    async def _spawn(self, fork_requests: int | None = None) -> tuple[Process, bool]:
        """A fresh interpreter, and whether it has become a fork server."""
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", f"from {worker.__name__} import work; work()"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            pass_fds=[fork_requests] if fork_requests else (),
            env=dict(os.environ) | _ONE_THREAD,
            limit=_READ_BUFFER,
            **_OWN_PROCESS_GROUP,
        )
        assert child.stdout
        assert child.stdin
        process = Process(child.stdout, child.stdin, child)
        try:
            is_fork_server = await process.ask((self.settings, fork_requests))
        except WorkerLostError:
            # If none has ever loaded, trying again for each message would only hide the fault.
            if not self._has_loaded:
                raise NivaradiError(DIED_LOADING) from None
            raise
        self._has_loaded = True
        return process, is_fork_server


def _has_hung_up(peer: socket.socket) -> bool:
    """The socket shows a death at once, while asyncio hears of it only when a thread has run."""
    try:
        peer.send(b"")
    except ConnectionError:
        return True
    return False


class Worker:
    """Starts its process when first needed, and again whenever that has died."""

    def __init__(self, launcher: Launcher, metrics: Metrics) -> None:
        self._launcher = launcher
        self._metrics = metrics
        self._process: Process | None = None

    async def start(self) -> Process:
        if not (self._process and self._process.is_alive):
            await self.stop()
            self._process = await self._launcher.launch()
        return self._process

    async def run(
        self, messages: Sequence[Message], on_pause: Callable[[], Awaitable[None]]
    ) -> list[Result]:
        """`on_pause` is awaited between the parts of a long message, and may use this worker."""
        holder = None
        while True:
            process = await self.start()
            # If the process that held the batch has been replaced meanwhile, it starts again.
            results = await self._ask(process, None if process is holder else messages)
            if results is not None:
                return results
            holder = process
            await on_pause()

    async def _ask(
        self, process: Process, messages: Sequence[Message] | None
    ) -> list[Result] | None:
        deadline = self._launcher.settings.engine.deadline
        try:
            async with asyncio.timeout(deadline):
                reply: tuple[list[Result] | None, Statistics] = await process.ask(messages)
        except TimeoutError:
            reason = f"the message took longer than the deadline of {deadline:g} s"
            raise WorkerLostError(Cause.DEADLINE, reason) from None
        results, statistics = reply
        self._metrics.record_stages(statistics.stage_seconds, statistics.refused_edits)
        return results

    async def stop(self) -> None:
        if process := self._process:
            self._process = None
            await process.stop()
