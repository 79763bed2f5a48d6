"""Bounded queues and rates, and a seeded run of odd input through every command and button."""

import asyncio
import random
from functools import partial
from time import monotonic

import pytest

from nivaradi.bot.chat.bot import Bot
from nivaradi.bot.chat.commands import COMMANDS
from nivaradi.bot.chat.queues import JobQueues
from nivaradi.bot.chat.rate_limits import RateLimiter
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.plugins.chat.console import Console
from nivaradi.plugins.chat.terminal import Terminal

pytestmark = pytest.mark.asyncio(loop_scope="session")

ODD_WORDS = [
    *("@amal", "@admin", "@nivaradi", "here", "me", "off", "-1", "123456", "9" * 19, "9" * 400),
    *("1h", "0.5d", "1e9", "٣", "²", "=", "*", ",", "{name}", "%s", "'; --", "\0", "\u202e", "🎉"),
    *("scam", "මම", "\u200d", "mama", "a.lk", "a" * 3_000),
]
SCENES = "join", "forward", "poll", "quote", "button", "name", "many 2", "join 2"


async def test_a_full_queue_drops_its_own_jobs_and_holds_up_no_other():
    lost, done, gate = [], [], asyncio.Event()
    queues = JobQueues(lost.append)

    async def note(number):
        done.append(number)
        gate.set()

    queues.submit(1, "slow", gate.wait)
    for number in range(299):
        queues.submit(1, "slow", partial(note, number))
    queues.submit(2, "quick", partial(note, "other chat"))
    await queues.drain()
    assert (done, lost, queues.pending) == (["other chat", *range(199)], ["full"] * 100, 0)


async def test_a_rate_holds_in_every_window_and_for_each_key_apart():
    rate, start = RateLimiter(3, 0.05), monotonic()
    for _ in range(7):
        await rate.wait("busy")
    assert monotonic() - start >= 0.1
    rate = RateLimiter(2)
    assert [rate.allows(key) for key in "aaab"] == [True, True, False, True]


async def test_no_odd_input_breaks_a_command_or_a_button(engine, caplog):
    caplog.set_level("INFO", "nivaradi")
    chance, terminal = random.Random(1), Terminal()
    async with Bot(terminal, engine, ChatSettings(user_rate=10**6), None) as bot:
        console = Console(terminal, bot)
        for command in [*COMMANDS] * 11:
            words = " ".join(chance.choices(ODD_WORDS, k=chance.randrange(3)))
            await console.act(chance.choice([":as amal", ":private", *[":as admin", ":group"] * 4]))
            await console.act(f"{chance.choice(['', '', ':reply ', ':edit '])}/{command} {words}")
            await console.act(f":{chance.choice(SCENES)} {words}".strip())
            for _ in range(2):
                await console.act(f":{chance.randrange(1, 10)}")
    assert caplog.text == ""
    answered = {"platform": "terminal"}
    assert (
        engine.metrics.registry.get_sample_value("nivaradi_chat_reply_seconds_count", answered)
        > 150
    )
