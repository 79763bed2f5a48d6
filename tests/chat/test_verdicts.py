"""An admin's verdict on one message holds for its copies, and for nothing else."""

import pytest

from tests.chat.stand_ins import ADMIN, AMAL, BIMAL, OTHER_GROUP, PRIVATE
from tests.chat.test_moderation import INSULT, blocking, strikes

pytestmark = pytest.mark.asyncio(loop_scope="session")

APPEAL = "This is no scam: my uncle needs O negative blood at the Kandy hospital, call 0771234567"
OFFER = "My cousin has a way to get the chemistry exam paper early, ask him on 0719876543"


async def mark(world, text, verdict):
    said = await world.say(AMAL, text)
    await world.ask(BIMAL, "/report", reply_to=said)
    case = await world.latest_case()
    await world.press(ADMIN, case, verdict)
    return said, case


async def test_after_wrong_the_text_and_its_near_copies_pass_in_that_chat(world):
    server = world.server
    await blocking(world, "Delete")
    await world.enforce("Abuse", "Delete")
    first = await world.say(AMAL, APPEAL)
    await world.press(ADMIN, await world.latest_case(), "Wrong")
    await world.restart()
    for text in (APPEAL, f"{APPEAL.upper()} 🙏", f"Pls share. {APPEAL}"):
        assert (await world.say(BIMAL, text)).replies == []
    await world.all_say(range(200_000, 200_006), APPEAL)
    assert "would pass" in (await world.ask(ADMIN, f"/check {APPEAL}")).text
    assert (server.deleted, len(world.query("SELECT * FROM cases"))) == ({first.id}, 1)
    abused = [APPEAL.replace("0771234567", "0771234000"), f"{APPEAL} {INSULT}", "what a scam"]
    for user, text in enumerate(abused, 300_000):
        assert (await world.say(user, text)).id in server.deleted


@pytest.mark.parametrize("verdict", ["Is spam", "Is abuse"])
async def test_after_a_verdict_the_message_goes_and_so_do_its_copies(world, verdict):
    server = world.server
    earlier = await world.say(200_000, f"{OFFER}!!")
    await world.say(ADMIN, OFFER)
    await world.say(200_001, "My cousin has an exam, and I have yet to start on mine")
    said, case = await mark(world, OFFER, verdict)
    assert server.deleted == {said.id, earlier.id}
    await world.restart()
    later = await world.say(200_002, OFFER.replace("early", "e4rly").replace("543", "111"))
    await world.say(200_003, OFFER, OTHER_GROUP)
    assert (server.deleted, strikes(world, 200_002)) == ({said.id, earlier.id, later.id}, 0)
    assert "Messages deleted: 2" in (await world.reports("reported")).text
    assert "would be deleted" in (await world.ask(ADMIN, f"/check {OFFER}")).text
    await world.press(ADMIN, case, "Undo")
    assert (await world.say(200_004, OFFER)).id not in server.deleted


async def test_a_copy_climbs_the_ladder_where_its_rule_acts(world):
    await world.enforce("Scam", "Mute")
    await mark(world, OFFER, "Is spam")
    assert "Message deleted. Strikes: 1." in (await world.ask(200_000, OFFER)).text


async def test_forget_does_not_let_a_marked_text_back_in(world):
    await mark(world, OFFER, "Is spam")
    await world.ask(AMAL, "/forget", PRIVATE)
    assert not world.on_disk("exam paper")
    assert (await world.say(AMAL, OFFER)).id in world.server.deleted


@pytest.mark.parametrize(
    ("marked", "innocent"),
    [
        ("ok then", "Ok then!"),
        ("Nimal is the worst teacher in this school", "Nimal is the best teacher in this school"),
    ],
)
async def test_a_short_text_condemns_nobody_elses_words(world, marked, innocent):
    await world.say(200_000, innocent)
    said, _ = await mark(world, marked, "Is abuse")
    await world.say(200_001, innocent)
    assert world.server.deleted == {said.id}


async def test_the_latest_verdict_on_a_text_stands(world):
    await world.ask(ADMIN, "/block scam")
    await world.all_say([AMAL, BIMAL], APPEAL)
    second, first = await world.latest_case(), await world.reports()
    await world.press(ADMIN, first, "#1")
    await world.press(ADMIN, second, "Is spam")
    await world.press(ADMIN, first, "Wrong")
    assert (await world.say(200_000, APPEAL)).id not in world.server.deleted
