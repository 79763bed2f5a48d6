"""`nivaradi serve`: one engine, and every configured connector kept running around it."""

import asyncio
import gc
import logging
import signal
from contextlib import suppress
from time import monotonic

from nivaradi.bot.backoff import Backoff
from nivaradi.bot.engine import Engine
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.hooks import Connector, ConnectorKind
from nivaradi.bot.registry import registry
from nivaradi.bot.settings import Settings
from nivaradi.bot.signals import termination_signals

log = logging.getLogger(__name__)

# Under the 30 s that Kubernetes allows between SIGTERM and SIGKILL.
_GRACE_SECONDS = 25
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 1, 60


class Host:
    """What a connector is given: the settings, the engine, the metrics and the signal to stop."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.engine = Engine(settings)
        self.metrics = self.engine.metrics
        self.stopping = asyncio.Event()
        self._warm = False
        self._connectors: dict[str, Connector] = {}
        self._faults: dict[str, str] = {}

    def problems(self) -> dict[str, str]:
        """Each part that is not ready, with the reason. None at all means ready."""
        problems = {name: why for name in self._connectors if (why := self._problem(name))}
        if self.stopping.is_set():
            problems["engine"] = "stopping"
        elif not self._warm:
            problems["engine"] = "loading models"
        return problems

    async def pause(self, seconds: float) -> None:
        """Sleep, but wake as soon as the host is stopping."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stopping.wait(), seconds)

    async def run(self) -> None:
        """Serve until `stopping` is set, or until no connector is left."""
        kinds = registry().connectors
        self._connectors = {name: c for name, kind in kinds.items() if (c := kind.build(self))}
        log.info("Starting %s", ", ".join(self._connectors))
        async with self.engine:
            warming = asyncio.create_task(self.engine.warm_up())
            serving = asyncio.gather(*(self._supervise(kinds[name]) for name in self._connectors))
            serving.add_done_callback(lambda _: self.stopping.set())
            try:
                await warming
                self._warm = True
                log.info("Models are loaded", extra={"workers": self.settings.engine.workers})
                await self.stopping.wait()
                await asyncio.wait([serving], timeout=_GRACE_SECONDS)
            finally:
                serving.cancel()
                with suppress(asyncio.CancelledError):
                    await serving
        if self._faults:
            raise NivaradiError(" ".join(f"{name}: {why}" for name, why in self._faults.items()))

    def _problem(self, name: str) -> str | None:
        return self._faults.get(name) or self._connectors[name].problem

    async def _supervise(self, kind: ConnectorKind) -> None:
        """One connector's failure never reaches the others."""
        name, backoff = kind.name, Backoff(_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS)
        self.metrics.connector_ready.labels(name).set_function(lambda: not self._problem(name))
        while True:
            started = monotonic()
            try:
                return await self._connectors[name].run()
            except NivaradiError as error:
                self._faults[name] = str(error)
                log.error("The %s connector has stopped. %s", name, error)
                return None
            except Exception as error:
                if monotonic() - started > _LONGEST_RETRY_SECONDS:
                    backoff.reset()
                delay = backoff.next_delay()
                self._faults[name] = f"failed with {type(error).__name__}"
                log.exception("The %s connector failed, and restarts in %d s", name, delay)
            await self.pause(delay)
            if self.stopping.is_set() or not (connector := kind.build(self)):
                return None
            self._connectors[name] = connector
            del self._faults[name]


async def serve(settings: Settings) -> None:
    # Messages make no cycles, yet by default the search for some takes 30% of this process.
    gc.set_threshold(50_000)
    host = Host(settings)
    for number in (signal.SIGINT, *termination_signals()):
        # Windows has no such handlers. There, Ctrl-C cancels the host.
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(number, host.stopping.set)
    await host.run()
