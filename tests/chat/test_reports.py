"""The moderation log, and what admins do by hand."""

import pytest

from tests.chat.stand_ins import ADMIN, AMAL, BIMAL, BOT, OTHER_GROUP, PRIVATE, Where
from tests.chat.test_moderation import INVITE, blocking, strikes

pytestmark = pytest.mark.asyncio(loop_scope="session")

DAY = 86_400


async def test_undo_lifts_the_strike_and_the_mute_and_restores_the_text(world):
    await blocking(world, "Mute", "Mute at", "Mute at")
    await world.say(AMAL, "is this a scam?", Where(1, 1))
    case = await world.latest_case()
    assert all(w in case.text for w in ("is this a scam?", "Blocked word", "Muted for 1 hour"))
    (restored,) = await world.press(ADMIN, case, "Undo")
    assert (restored.where, restored.viewer) == (Where(1, 1), None)
    assert "is this a scam?" in restored.text
    assert (world.server.muted, strikes(world)) == ({}, 0)
    assert "Mute: undone" in case.text
    assert "Undo" not in case.buttons


async def test_marking_a_case_wrong_undoes_it_too(world):
    await blocking(world, "Ban", "Ban at", "Ban at")
    await world.say(AMAL, "is this a scam?")
    assert world.server.banned == {(1, AMAL)}
    case = await world.latest_case()
    world.server.admins[1, ADMIN] = {"delete"}
    await world.press(ADMIN, case, "Wrong")
    assert "right to ban" in world.server.notes[-1]
    world.server.admins[1, ADMIN] = {"delete", "mute", "ban"}
    await world.press(ADMIN, case, "Wrong")
    assert (world.server.banned, strikes(world)) == (set(), 0)
    assert world.query("SELECT text, mark FROM cases") == [("is this a scam?", "wrong")]


async def test_undoing_one_mute_leaves_another_in_force(world):
    said = await world.say(AMAL, "hello")
    await world.ask(ADMIN, "/mute 1h", reply_to=said)
    first = await world.latest_case()
    await world.ask(ADMIN, "/mute 2d", reply_to=said)
    await world.press(ADMIN, first, "Undo")
    assert (1, AMAL) in world.server.muted


async def test_reports_are_paged_and_fit_however_long_the_evidence(world):
    await world.ask(ADMIN, "/block scam")
    for number in range(7):
        await world.say(200_000 + number, f"scam `{number}` @everyone " + "long " * 390)
    page = await world.reports()
    assert list(page.buttons) == ["#7", "#6", "#5", "#4", "#3", "›"]
    await world.press(ADMIN, page, "›")
    assert list(page.buttons) == ["#2", "#1", "‹"]


async def test_a_log_gets_each_case_with_working_buttons(world):
    await blocking(world, "Delete")
    world.server.admins[2, ADMIN] = {"configure"}
    log = OTHER_GROUP if world.server.name == "telegram" else Where(1, 2)
    await world.say(ADMIN, f"/log {world.server.reference(log)}")
    (entry,) = [sent for sent in (await world.say(AMAL, "a scam")).replies if sent.where == log]
    assert all(words in entry.text for words in ("Group 1", "a scam", "Message deleted. Warned."))
    await world.press(BIMAL, entry, "Undo")
    assert strikes(world) == 1
    await world.press(ADMIN, entry, "Undo")
    assert strikes(world) == 0
    await world.ask(ADMIN, "/log off")
    assert (await world.say(AMAL, "a scam")).reply.where != log


async def test_a_log_cannot_be_pointed_at_someone_elses_chat(world):
    await world.ask(ADMIN, f"/log {world.server.reference(OTHER_GROUP)}")
    await world.say(AMAL, INVITE)
    assert all(sent.where != OTHER_GROUP for sent in world.server.sent)


async def test_a_private_log_needs_a_started_chat_and_ends_with_the_admins_rights(world):
    world.server.unreachable.add(ADMIN)
    assert "Start a private chat" in (await world.ask(ADMIN, "/log me")).text
    world.server.unreachable.clear()
    await world.say(ADMIN, "/log me")
    entry = await world.ask(AMAL, INVITE)
    assert (entry.where, entry.viewer) == (PRIVATE, ADMIN)
    del world.server.admins[1, ADMIN]
    assert (await world.say(BIMAL, INVITE)).replies == []


async def test_forget_erases_evidence_and_marks_but_no_live_strike_or_ban(world):
    await blocking(world, "Delete")
    await world.say(AMAL, "join discord.gg/firstsecret")
    await world.press(ADMIN, await world.latest_case(), "Is spam")
    said = await world.say(AMAL, "scam secondsecret")
    await world.ask(ADMIN, "/ban thirdsecret", reply_to=said)
    await world.ask(AMAL, "/forget", PRIVATE)
    assert not any(map(world.on_disk, ["firstsecret", "secondsecret", "thirdsecret", "amal"]))
    assert (strikes(world), world.query("SELECT sum(banned) FROM cases")) == (1, [(1,)])
    assert "(text erased)" in (await world.reports()).text


async def test_stored_text_expires_marks_included(world):
    said = await world.say(AMAL, "join discord.gg/firstsecret")
    await world.press(ADMIN, await world.latest_case(), "Wrong")
    await world.ask(ADMIN, "/ban", reply_to=said)
    await world.say(BIMAL, "join discord.gg/newsecret")
    world.query(f"UPDATE cases SET time = time - 31 * {DAY} WHERE user = {AMAL}")
    await world.restart()
    assert not world.on_disk("firstsecret")
    assert world.query("SELECT rule, banned, text NOTNULL FROM cases") == [
        ("ban", 1, 0),
        ("invite", 0, 1),
    ]


async def test_warn_mute_and_ban_by_hand(world):
    server, amal = world.server, world.server.mention(AMAL)
    await world.say(AMAL, "hello")
    warned = await world.say(ADMIN, f"/warn {amal} no adverts")
    (public,) = [sent for sent in warned.replies if not sent.viewer]
    assert public.text == "amal is warned. Strikes: 1. no adverts"
    assert "amal: 1" in (await world.ask(ADMIN, f"/strikes {amal}")).text
    assert "Muted for 90 minutes" in (await world.ask(ADMIN, f"/mute {amal} 1h30m noise")).text
    assert server.muted[1, AMAL] == pytest.approx(5_400, abs=60)
    await world.ask(ADMIN, f"/unmute {amal}")
    assert not server.muted
    assert "Banned" in (await world.ask(ADMIN, f"/ban {amal} adverts")).text
    assert server.banned == {(1, AMAL)}
    assert "refused" in (await world.ask(ADMIN, f"/unmute {amal}")).text
    assert server.banned == {(1, AMAL)}
    await world.restart()
    await world.ask(ADMIN, f"/unban {AMAL}", kind="caption")
    assert (server.banned, strikes(world)) == (set(), 0)
    assert "Admin's ban" in (await world.reports()).text


async def test_durations_are_clamped_and_the_true_one_is_told(world):
    said = await world.say(AMAL, "hello")
    longest = {"telegram": 365, "discord": 28}[world.server.name]
    for asked, seconds, told in [
        ("5s", 60, "1 minute"),
        ("0", 60, "1 minute"),
        ("10 minutes of quiet", 600, "10 minutes"),
        ("999999999999y", longest * DAY, f"{longest} days"),
    ]:
        assert told in (await world.ask(ADMIN, f"/mute {asked}", reply_to=said)).text
        assert world.server.muted[1, AMAL] == pytest.approx(seconds, abs=29, rel=0.001)
    assert "A time is in" in (await world.ask(ADMIN, "/mute 5x", reply_to=said)).text
    assert "did nothing" in (await world.ask(ADMIN, "/ban 1d", reply_to=said)).text
    assert not world.server.banned


async def test_the_callers_own_rights_are_checked(world):
    said = await world.say(BIMAL, "hello")
    for command in ("warn", "mute", "unmute", "ban", "unban", "check", "strikes", "block a"):
        assert "Only an admin" in (await world.ask(AMAL, f"/{command}", reply_to=said)).text
    world.server.admins[1, AMAL] = {"delete"}
    assert "right to ban" in (await world.ask(AMAL, "/ban", reply_to=said)).text
    assert "Only an admin" in (await world.ask(ADMIN, "/ban", OTHER_GROUP, reply_to=said)).text
    assert not world.server.banned


async def test_an_order_never_falls_on_the_wrong_person(world):
    world.server.admins[1, BIMAL] = {"delete"}
    said, fellow = await world.say(AMAL, "hello"), await world.say(BIMAL, "hello")
    assert "is an admin" in (await world.ask(ADMIN, "/ban", reply_to=fellow)).text
    assert "not seen" in (await world.ask(ADMIN, "/ban @stranger", reply_to=said)).text
    answer = await world.ask(AMAL, f"{world.server.mention(BOT)} hello")
    assert "That is me" in (await world.ask(ADMIN, "/ban", reply_to=answer)).text
    await world.say(ADMIN, f"/ban {AMAL}", kind="forward")
    await world.say(ADMIN, f"/ban {AMAL}", age=3_600)
    await world.edit(await world.say(ADMIN, "hello"), f"/ban {AMAL}")
    assert not world.server.banned


async def test_a_member_reports_a_message_once(world):
    said = await world.say(AMAL, "meet me behind the school")
    for reporter in (BIMAL, ADMIN):
        assert "Thank you" in (await world.ask(reporter, "/report", reply_to=said)).text
    case = await world.latest_case()
    assert all(words in case.text for words in ("#1 Reported", "behind the school", "By: bimal"))
    assert strikes(world) == 0
    await world.ask(BIMAL, "/forget")
    assert not world.on_disk("bimal")


async def test_check_says_what_would_happen_and_does_nothing(world):
    assert "Nothing is flagged" in (await world.ask(ADMIN, "/check s c a m")).text
    await world.ask(ADMIN, "/block scam")
    assert "only be recorded" in (await world.ask(ADMIN, "/check s c a m")).text
    await world.enforce("Blocked word", "Ban")
    answer = (await world.ask(ADMIN, "/check s c a m")).text
    assert answer.startswith("Blocked word: ")
    assert answer.endswith("Delete, Warn.")
    assert (world.query("SELECT * FROM cases"), world.server.deleted) == ([], set())
