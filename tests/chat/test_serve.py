"""`nivaradi serve` in a process of its own, with both platforms at once."""

import asyncio

import pytest

from tests.chat.stand_ins import ADMIN, AMAL, PRIVATE, Discord, Telegram
from tests.chat.test_member import SINGLISH, SINHALA
from tests.support import wait_until
from tests.support.server import Server

pytestmark = pytest.mark.asyncio(loop_scope="session")

REJECTED = "Discord rejected the token"


async def answer(server, user, text, *where):
    before = len(server.sent)
    await server.say(user, text, *where)
    await server.until(lambda: len(server.sent) > before)
    return server.sent[before].text


async def test_a_kill_loses_nothing_and_a_wrong_token_stops_one_connector_alone(tmp_path):
    settings = {"engine__workers": 1, "log__level": "debug", "chat__database": tmp_path / "chat.db"}
    async with Telegram() as telegram, Discord() as discord:
        with Server(**telegram.settings, **discord.settings, **settings) as killed:
            await killed.ready()
            for server in (telegram, discord):
                await server.connected()
                await answer(server, AMAL, "/help")
                await answer(server, ADMIN, "/teach gedara = නිවසට")
                await answer(server, ADMIN, f"/warn {server.mention(AMAL)}")

        wrong = discord.settings | {"discord__token": "wrong-SECRET\n"}
        with Server(**telegram.settings, **wrong, **settings) as restarted:
            telegram.faults["send"].append(502)
            assert await answer(telegram, AMAL, SINGLISH, PRIVATE) == SINHALA
            assert await answer(telegram, AMAL, f"/fix {SINGLISH}") == "මම නිවසට යනවා"
            assert "(100002): 1" in await answer(telegram, AMAL, "/strikes")
            await asyncio.to_thread(wait_until, lambda: REJECTED in restarted.log)
            await restarted.terminate()
        assert telegram.updates == []
    assert not any(
        words in killed.log + restarted.log for words in ("SECRET", "gedara", "raceback")
    )
