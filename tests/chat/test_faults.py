"""Floods, outages and lost rights."""

import pytest

from nivaradi.bot.engine import OverloadedError
from nivaradi.models.errors import NivaradiError
from tests.chat.stand_ins import ADMIN, AMAL, BIMAL, BOT, GROUP, OTHER_GROUP, PRIVATE
from tests.chat.test_member import SINGLISH, SINHALA
from tests.chat.test_moderation import blocking
from tests.chat.world import World, corrupt

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.mark.parametrize("fault", [429, 503, "drop"])
async def test_a_reply_gets_through_a_passing_fault_once(world, fault):
    world.server.faults["send"].append(fault)
    assert (await world.ask(AMAL, SINGLISH, PRIVATE)).text == SINHALA
    assert not world.server.faults["send"]


async def test_one_persons_flood_is_cut_short_and_starves_nobody(world):
    world.chat_settings["user_rate"] = 5
    await world.restart()
    for _ in range(40):
        await world.server.say(AMAL, SINGLISH, PRIVATE)
    await world.server.say(BIMAL, SINGLISH, PRIVATE)
    await world.drain()
    answers = [sent.text for sent in world.server.sent if sent.viewer == AMAL]
    assert answers[:5] == [SINHALA] * 5
    assert ["wait a minute" in text for text in answers[5:]] == [True]
    assert [sent.text for sent in world.server.sent if sent.viewer == BIMAL] == [SINHALA]


async def test_a_groups_flood_is_cut_short_and_starves_neither_others_nor_its_admins(world):
    server, request = world.server, f"{world.server.mention(BOT)} {SINGLISH}"
    await blocking(world, "Delete")
    rate = {"telegram": 20, "discord": 60}[server.name]
    for user in range(200_000, 200_070):
        await server.say(user, request)
    offence = await server.say(AMAL, "scam")
    await server.say(BIMAL, request, OTHER_GROUP)
    await server.until(lambda: offence.id in server.deleted)
    await server.until(lambda: any(sent.where == OTHER_GROUP for sent in server.sent))
    for user in (AMAL, BIMAL):
        await server.say(ADMIN, f"/ban {user}", kind="caption")
    await server.until(lambda: len(server.banned) == 2)
    assert len([s for s in server.sent if (s.where, s.text) == (GROUP, SINHALA)]) <= rate
    await world.abandon()


async def test_a_message_that_is_deleted_meanwhile_does_no_harm(world):
    said = await world.server.say(AMAL, f"{world.server.mention(BOT)} {SINGLISH}")
    world.server.deleted.add(said.id)
    await world.drain()
    (reply,) = world.server.sent
    world.server.deleted.add(reply.id)
    assert await world.edit(said, f"{world.server.mention(BOT)} heta enna") == []


async def test_removal_from_one_chat_leaves_the_others_served(world):
    request = f"{world.server.mention(BOT)} {SINGLISH}"
    world.server.left.add(1)
    assert (await world.say(AMAL, request)).replies == []
    assert await world.act(world.server.kick_bot(GROUP)) == []
    assert (await world.ask(AMAL, request, OTHER_GROUP)).text == SINHALA


async def test_bots_are_ignored(world):
    await world.configure("on request")
    assert (await world.say(BIMAL, f"/fix {SINGLISH}", kind="bot")).replies == []
    assert (await world.say(BOT, SINGLISH)).replies == []


async def test_a_days_backlog_gets_no_replies_but_a_wish_to_be_forgotten_is_honoured(world):
    await world.ask(AMAL, "/teach amalword = අමල්", PRIVATE)
    for age in range(86_000, 600, -400):
        await world.server.say(BIMAL, SINGLISH, PRIVATE, age=age)
    await world.server.say(AMAL, "/forget", PRIVATE, age=3_600)
    assert (await world.ask(BIMAL, SINGLISH, PRIVATE, age=20)).text == SINHALA
    assert len(world.server.sent) == 2
    assert not world.on_disk("amalword")


async def test_a_second_delivery_gets_no_second_reply(world):
    said = await world.say(AMAL, SINGLISH, PRIVATE)
    await world.restart()
    assert await world.act(world.server.redeliver(said)) == []


async def test_stopping_finishes_the_replies_in_hand(world):
    world.server.faults["send"].append(503)
    await world.server.say(AMAL, SINGLISH, PRIVATE)
    await world.server.until(lambda: not world.server.faults["send"])
    await world.stop()
    assert [sent.text for sent in world.server.sent] == [SINHALA]


async def test_a_full_engine_is_admitted(world, engine, monkeypatch):
    def refuse(*_):
        raise OverloadedError

    monkeypatch.setattr(engine, "submit", refuse)
    assert "too busy" in (await world.ask(AMAL, f"/fix {SINGLISH}")).text
    await world.ask(AMAL, "/auto")
    assert (await world.say(AMAL, SINGLISH)).replies == []


async def test_a_wrong_token_gives_one_line_that_says_what_to_do(server, engine, tmp_path):
    world = World(server, engine, tmp_path / "chat.db", token="1:wrong-SECRET")
    with pytest.raises(NivaradiError, match=f"NIVARADI_{server.name.upper()}__TOKEN") as caught:
        await world.start()
    assert "SECRET" not in str(caught.value)
    assert "\n" not in str(caught.value)
    assert not caught.value.__cause__


async def test_a_bot_that_is_shown_only_commands_says_what_to_do_and_carries_on(world, caplog):
    advice = {"telegram": "make me an admin", "discord": "Message Content"}[world.server.name]
    assert advice not in (await world.ask(ADMIN, "/settings")).text
    world.server.hears_everything = False
    world.server.bot_rights.clear()
    await world.restart()
    (warning,) = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert "/setprivacy" in warning or "Message Content Intent" in warning
    assert advice in (await world.ask(ADMIN, "/settings")).text
    assert advice in (await world.ask(AMAL, "/auto")).text
    assert (await world.ask(AMAL, f"/fix {SINGLISH}")).text == SINHALA


async def test_a_lesson_that_is_still_on_its_way_is_forgotten_too(world):
    await world.server.say(AMAL, "/teach amalword = අමල්", PRIVATE)
    await world.say(AMAL, "/forget", PRIVATE)
    assert (len(world.server.sent), world.on_disk("amalword")) == (2, False)


async def test_an_order_that_is_delivered_twice_is_obeyed_once(world):
    order = await world.say(ADMIN, f"/warn {AMAL}", kind="caption")
    await world.restart()
    assert await world.act(world.server.redeliver(order)) == []
    assert len(world.query("SELECT * FROM cases")) == 1


async def test_a_database_that_cannot_be_written_is_admitted_until_it_recovers(world, caplog):
    await world.ask(AMAL, "/teach amalword = අමල්", PRIVATE)
    menu, database = await world.ask(ADMIN, "/settings"), world.connector.bot.database
    database.execute("PRAGMA query_only = ON")
    for command in ("/forget", "/teach heta = හෙට"):
        assert "was not done" in (await world.ask(AMAL, command, PRIVATE)).text
    await world.press(ADMIN, menu, "Language")
    assert "was not done" in world.server.notes[-1]
    assert (await world.ask(BIMAL, f"/fix {SINGLISH}", OTHER_GROUP)).text == SINHALA
    assert "/translate" in (await world.ask(BIMAL, "/help")).text
    assert "readonly database" in world.connector.problem
    assert ["readonly database" in message for message in caplog.messages] == [True]
    caplog.clear()
    database.execute("PRAGMA query_only = OFF")
    database.check()
    assert world.connector.problem is None
    assert "erased" in (await world.ask(AMAL, "/forget", PRIVATE)).text


async def test_a_corrupt_database_is_named_and_every_request_is_answered(world, caplog):
    await world.ask(AMAL, "/teach amalword = අමල්", PRIVATE)
    await world.stop()
    corrupt(world.database)
    await world.start()
    assert "malformed" in world.connector.problem
    for where in (PRIVATE, GROUP):
        assert "was not done" in (await world.ask(AMAL, f"/fix {SINGLISH}", where)).text
    assert (await world.say(AMAL, SINGLISH)).replies == []
    assert [r.levelname for r in caplog.records if "malformed" in r.message] == ["ERROR"]
    caplog.clear()
