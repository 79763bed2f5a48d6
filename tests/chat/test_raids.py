"""Newcomers and raids. Each raid has the innocent crowd that looks like it beside it."""

import pytest

from tests.chat.stand_ins import ADMIN, AMAL, BIMAL, GROUP
from tests.chat.test_moderation import SCAM

pytestmark = pytest.mark.asyncio(loop_scope="session")

CROWD = range(200_000, 200_030)
# What the models make of it does not matter: new members all give one phone number.
PITCH = "Good news for everyone in this group, ring 0771234567 and quote {}"
WISH = "Wishing you a very happy birthday, may all your dreams come true"


def ids(messages):
    return {message.id for message in messages}


def untouched(server):
    return not (server.deleted or server.muted or server.banned)


async def test_by_default_a_raid_is_one_report_whose_buttons_act_on_it_all(world):
    server = world.server
    await world.say(ADMIN, "/log me")
    await world.enter(BIMAL, *CROWD)
    said = await world.all_say(CROWD, SCAM)
    await world.say(BIMAL, "hello, what is going on?")
    assert untouched(server)
    assert len((await world.reports()).buttons) == 1
    (entry,) = [sent for sent in server.sent if "Ban all" in sent.buttons]
    assert all(words in entry.text for words in ("Same text", "members: 30", SCAM))
    await world.press(ADMIN, entry, "Ban all")
    assert (server.deleted, server.banned) == (ids(said), {(1, user) for user in CROWD})
    (restored,) = await world.press(ADMIN, entry, "Undo")
    assert (server.banned, restored.text.count(SCAM)) == (set(), 1)


async def test_a_raid_is_locked_down_with_one_report_and_one_undo(world):
    server = world.server
    await world.enforce("Same text", "Lock down")
    await world.enter(*CROWD)
    said = await world.all_say(CROWD, PITCH)
    await world.restart()
    await world.enter(BIMAL)
    held = await world.say(BIMAL, "hello")
    await world.say(AMAL, "what was that?")
    assert server.deleted == ids([*said, held])
    assert server.muted.keys() == {(1, user) for user in (*CROWD, BIMAL)}
    assert server.muted[1, BIMAL] == pytest.approx(1_800, abs=120)
    assert len([sent for sent in server.sent if "locked down" in sent.text]) == 1
    page = await world.reports()
    assert len(page.buttons) == 1
    await world.press(ADMIN, page, "#", "Undo")
    assert (server.muted, "The lockdown has ended" in page.text) == ({}, True)
    assert (await world.say(BIMAL, "hello again")).id not in server.deleted


@pytest.mark.parametrize("are_new", [False, True])
async def test_thirty_birthday_wishes_are_never_acted_on(world, are_new):
    await world.enforce("Same text", "Lock down")
    await world.enter(*CROWD if are_new else ())
    await world.all_say(CROWD, "happy birthday")
    assert world.query("SELECT * FROM cases WHERE rule = 'raid'") == []
    await world.all_say(CROWD[:8], WISH)
    await world.all_say(CROWD[:8], "Good morning sir, I am in group B and my number is 0771{}")
    assert untouched(world.server)


async def test_members_who_all_forward_an_appeal_are_only_reported(world):
    await world.enforce("Same text", "Lock down")
    await world.all_say(CROWD[:4], PITCH)
    await world.say(ADMIN, PITCH.format(1))
    assert world.query("SELECT * FROM cases WHERE rule = 'raid'") == []
    await world.say(AMAL, PITCH.format(2))
    assert "members: 5" in (await world.reports("same text")).text
    assert untouched(world.server)


async def test_a_class_that_joins_at_once_is_one_report_and_can_write(world):
    await world.enter(*CROWD[:9])
    assert world.query("SELECT * FROM cases") == []
    assert await world.enter(*CROWD[9:]) == []
    await world.all_say(CROWD, "present sir")
    case = await world.latest_case()
    assert ("Burst of joins · members: 30" in case.text, untouched(world.server)) == (True, True)
    await world.press(ADMIN, case, "Lock down")
    assert len(world.server.muted) == 30
    await world.press(ADMIN, case, "Undo")
    assert untouched(world.server)


async def test_a_burst_of_joins_locks_down_if_the_admin_chose_so_and_stays_undone(world):
    await world.enforce("Burst of joins", "Lock down")
    await world.enter(*CROWD[:12])
    assert len(world.server.muted) == 12
    await world.press(ADMIN, await world.latest_case(), "Undo")
    await world.enter(*CROWD[12:15])
    assert untouched(world.server)


async def test_a_lockdown_by_hand_holds_newcomers_and_shortens_no_mute(world):
    server = world.server
    await world.enter(AMAL, BIMAL)
    await world.ask(ADMIN, f"/mute {BIMAL} 2d", kind="caption")
    await world.say(ADMIN, "/lockdown 2h")
    await world.enter(CROWD[0])
    await world.say(CROWD[1], "an old member writes")
    hours = {user: round(seconds / 3_600) for (_, user), seconds in server.muted.items()}
    assert (hours, server.deleted) == ({AMAL: 2, BIMAL: 48, CROWD[0]: 2}, set())
    assert "has ended" in (await world.ask(ADMIN, "/lockdown off")).text
    assert server.muted.keys() == {(1, BIMAL)}
    assert "not locked" in (await world.ask(ADMIN, "/lockdown off")).text


async def test_the_join_check_holds_each_newcomer_until_they_press(world):
    server = world.server
    await world.configure("Moderation rules", "Join check")
    (prompt,) = await world.enter(AMAL, BIMAL)
    assert prompt.where == GROUP
    early = await world.say(AMAL, "hello")
    await world.press(CROWD[0], prompt, "not a bot")
    await world.press(AMAL, prompt, "not a bot")
    assert ["can write now" in note for note in server.notes] == [False, True]
    await world.restart()
    await world.say(AMAL, "hello again")
    await world.say(CROWD[0], "an old member writes")
    held = await world.say(BIMAL, "hello")
    assert server.deleted == ids([early, held])
    await world.press(BIMAL, held.reply, "not a bot")
    await world.say(BIMAL, "hello again")
    assert server.deleted == ids([early, held, held.reply])
    assert world.query("SELECT * FROM cases") == []


async def test_first_messages_have_a_stricter_rule_that_is_off_by_default(world):
    link = "the notes are at https://notes.example/{}"
    await world.enter(AMAL, BIMAL)
    await world.say(BIMAL, link.format(0))
    assert world.query("SELECT * FROM cases WHERE rule = 'newcomer'") == []
    await world.enforce("First messages", "Delete")
    await world.say(CROWD[0], link.format(1))
    stopped = [await world.say(AMAL, link.format(2)), await world.say(AMAL, "hi", kind="forward")]
    assert "first 3 messages" in stopped[0].reply.text
    for text in ("hello", "good morning", "thank you", link.format(3)):
        await world.say(AMAL, text)
    await world.ask(ADMIN, "/allowlink notes.example")
    await world.say(BIMAL, link.format(4))
    assert world.server.deleted == ids(stopped)


async def test_a_verdict_on_a_raid_holds_for_its_text_whatever_else_its_members_broke(world):
    await world.ask(ADMIN, "/block scam")
    world.server.names[CROWD[0]] = "Best scam here"
    text = "Our tuition class is the only one that has the real exam paper"
    said = [await world.say(user, text) for user in CROWD[:5]]
    await world.press(ADMIN, await world.latest_case(), "Is spam")
    said.append(await world.say(AMAL, text))
    assert world.server.deleted == ids(said)
