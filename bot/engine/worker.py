"""The worker process: loads the pipeline, then processes batches until the engine disconnects.

Requests and replies are pickled, each behind its length. The process is a fresh interpreter, since
a fork of the engine would inherit the connectors' sockets and threads. Where it safely can, it
serves as a fork server instead: its forks are the workers, and they share its models' memory.
"""

import gc
import logging
import os
import pickle
import signal
import socket
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import IO, Any

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.logs import configure_logging
from nivaradi.bot.runner import Runner
from nivaradi.processors import Result

LENGTH = struct.Struct("!I")
_TIME_SLICE_SECONDS = 0.05


def frame(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def work() -> None:
    # A supervisor may signal every process at once, while the engine still has work to finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests: IO[bytes] = sys.stdin.buffer
    # Whatever a plugin prints must not land among the replies.
    replies: IO[bytes] = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # The engine's process has already named any broken plugin.
    logging.getLogger("nivaradi.bot.registry").disabled = True
    with suppress(EOFError, ConnectionError):
        try:
            settings, fork_requests = _receive(requests)
            configure_logging(settings)
            held = fork_requests and _fork_hazards()
            runner = Runner(settings)
            runner.warm_up()
            # A batch makes many small objects and no cycles, so a collection would find nothing.
            # It would also write to every object of the models, and so end their sharing.
            gc.set_threshold(100_000)
            gc.freeze()
            is_fork_server = bool(held) and _fork_hazards() == held
            _send(replies, is_fork_server)
            if is_fork_server:
                replies.close()
                connection = _serve_forks(socket.socket(fileno=fork_requests))
                requests, replies = connection.makefile("rb"), connection.makefile("wb")
                _send(replies, os.getpid())
            _answer_batches(runner, requests, replies)
        except NivaradiError as error:
            _send(replies, error)


def _answer_batches(runner: Runner, requests: IO[bytes], replies: IO[bytes]) -> None:
    """A reply without results means that a long batch has paused. A request of None resumes it."""
    unfinished: list[Iterator[list[Result] | None]] = []
    while True:
        if (messages := _receive(requests)) is not None:
            unfinished.append(runner.run_in_steps(messages))
        pause_at = perf_counter() + _TIME_SLICE_SECONDS
        results = next(unfinished[-1])
        while results is None and perf_counter() < pause_at:
            results = next(unfinished[-1])
        if results is not None:
            unfinished.pop()
        _send(replies, (results, runner.take_statistics()))


def _fork_hazards() -> set[Path]:
    """Threads, whose locks a fork would find held, and whatever is open for writing."""
    me = Path("/proc/self")
    files = (path for path in me.glob("fd/*") if path.exists())
    return {*me.glob("task/*"), *(path for path in files if path.lstat().st_mode & stat.S_IWUSR)}


def _serve_forks(fork_requests: socket.socket) -> socket.socket:
    """Each request is a socket to the engine. Only the fork that is made for it ever returns."""
    with fork_requests:
        while descriptors := socket.recv_fds(fork_requests, 1, 1)[1]:
            _reap(os.WNOHANG)
            if os.fork() == 0:
                return socket.socket(fileno=descriptors[0])
            os.close(descriptors[0])
    _reap(0)
    # Freeing the models one object at a time would keep the engine waiting.
    os._exit(0)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _send(stream: IO[bytes], value: object) -> None:
    stream.write(frame(value))
    stream.flush()


def _receive(stream: IO[bytes]) -> Any:
    stream.read(LENGTH.size)
    return pickle.load(stream)
