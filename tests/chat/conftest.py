import socket

import pytest
import pytest_asyncio

from nivaradi.bot.engine import Engine
from nivaradi.bot.settings import EngineSettings, Settings
from nivaradi.processors import Result
from tests.chat.stand_ins import STAND_INS
from tests.chat.world import World


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    """Both libraries know the real services by name alone, so no look-up means no call."""
    look_up, asked = socket.getaddrinfo, []

    def guarded(host, *arguments, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            asked.append(host)
            raise socket.gaierror
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert not asked


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def engine():
    async with Engine(Settings(engine=EngineSettings(workers=1))) as engine:
        await engine.warm_up()
        yield engine


@pytest_asyncio.fixture(params=STAND_INS, loop_scope="session")
async def server(request):
    """Each test runs on both platforms, unless it is parametrized with one."""
    async with STAND_INS[request.param]() as server:
        yield server
    assert not server.violations


@pytest_asyncio.fixture(loop_scope="session")
async def world(server, engine, tmp_path, caplog):
    world = World(server, engine, tmp_path / "chat.db")
    await world.start()
    yield world
    await world.stop()
    assert [sent.pings for sent in server.sent if sent.pings] == []
    assert [r.getMessage() for r in caplog.get_records("call") if r.levelname == "ERROR"] == []


@pytest.fixture
def planted(engine, monkeypatch):
    """Give every result these fields, where a test must not hang on a model's exact score."""

    def plant(**fields):
        async def process(message, source):
            return Result(message.id, message.text, message.text, **fields)

        monkeypatch.setattr(engine, "process", process)

    return plant
