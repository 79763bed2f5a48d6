"""The moderation log, and what admins do by hand."""

import pytest

from tests.chat.stand_ins import ADMIN, AMAL, BIMAL, BOT, OTHER_GROUP, PRIVATE, Where
from tests.chat.test_moderation import INSULT, INVITE, SCAM, blocking, strikes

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
        await world.say(
            200_000 + number, f"scam `{number}` @everyone " + f"{'abcdefg'[number] * 4} " * 390
        )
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


async def test_forget_erases_evidence_but_no_case_strike_or_ban(world):
    await blocking(world, "Delete")
    await world.say(AMAL, "join discord.gg/firstsecret")
    await world.press(ADMIN, await world.latest_case(), "Is spam")
    said = await world.say(AMAL, "scam secondsecret")
    await world.ask(ADMIN, "/ban thirdsecret", reply_to=said)
    await world.ask(AMAL, "/forget", PRIVATE)
    assert not any(map(world.on_disk, ["firstsecret", "secondsecret", "thirdsecret", "amal"]))
    assert (strikes(world), world.query("SELECT sum(banned) FROM cases")) == (1, [(1,)])
    assert (await world.reports()).text.count("(text erased)") == 3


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
    assert public.text == f"A. ({AMAL}) is warned. Strikes: 1. no adverts"
    assert ": 1" in (await world.ask(ADMIN, f"/strikes {amal}")).text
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


async def test_the_callers_own_rights_are_checked(world):
    said = await world.say(BIMAL, "hello")
    for command in (
        "warn",
        "mute",
        "unmute",
        "kick",
        "ban",
        "unban",
        "check",
        "strikes",
        "block a",
        "del",
        "purge",
        "lockdown",
    ):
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


async def test_a_report_that_quotes_an_insult_is_filed_and_costs_its_sender_nothing(world):
    await world.enforce("Abuse", "Mute")
    said = await world.say(AMAL, "meet me behind the school")
    words = f'/report he also sent me "{INSULT}"'
    await world.ask(ADMIN, "/report", reply_to=said)
    for reply_to in (said, None):
        answer = await world.ask(BIMAL, words, reply_to=reply_to, kind="caption")
        assert "Thank you" in answer.text
    assert world.query(f"SELECT user FROM cases WHERE reason LIKE '%{INSULT}%'") == [(AMAL,), (0,)]
    assert (world.server.deleted, strikes(world, BIMAL)) == (set(), 0)


async def test_reporting_is_no_way_to_post_a_scam_or_endless_insults(world):
    await world.enforce("Abuse", "Mute")
    await world.ask(ADMIN, "/blocklink bit.ly")
    await world.enforce("Blocked link", "Mute")
    scam = await world.say(AMAL, f"/report {SCAM}", kind="caption")
    said = [await world.say(AMAL, f"/report {INSULT} {n}", kind="caption") for n in range(6)]
    assert (world.server.deleted, strikes(world)) == ({scam.id, said[-1].id}, 0)
    assert world.query("SELECT count(*) FROM cases WHERE rule = 'report'") == [(7,)]


async def test_a_reported_members_forget_leaves_the_case_and_the_reporters_words(world):
    said = await world.say(AMAL, "meet me behind the school")
    await world.ask(BIMAL, "/report he follows me", reply_to=said)
    await world.ask(AMAL, "/forget", PRIVATE)
    case = await world.latest_case()
    assert all(words in case.text for words in ("(text erased)", "he follows me", str(AMAL)))
    assert not world.on_disk("behind the school")
    await world.press(ADMIN, case, "Ban")
    assert (world.server.banned, world.server.deleted) == ({(1, AMAL)}, {said.id})


async def test_a_victim_reports_in_private_by_forwarding(world):
    server = world.server
    said = await world.say(AMAL, "meet me behind the school")
    server.absent.add((1, 200_000))
    for reporter, outcome in [(200_000, "no group of yours"), (BIMAL, "Thank you")]:
        (answer,) = await world.act(server.forward(reporter, said))
        await world.press(reporter, answer, "Report")
        assert outcome in answer.text
    assert "Thank you" in (await world.ask(BIMAL, "/report it is not the first time", PRIVATE)).text
    assert all(sent.where == PRIVATE for sent in server.sent)
    assert world.query("SELECT user, actor FROM cases") == [(AMAL, BIMAL)] * 2
    case = await world.latest_case()
    assert all(w in case.text for w in ("behind the school", "not the first time", "By: bimal"))
    await world.press(ADMIN, case, "Delete")
    assert server.deleted == {said.id}
    assert "Forward the message" in (await world.ask(AMAL, "/report", PRIVATE)).text


async def test_a_reports_buttons_delete_mute_and_ban_within_the_pressers_rights(world):
    server = world.server
    earlier, said = await world.say(AMAL, "hello"), await world.say(AMAL, INVITE)
    case = await world.latest_case()
    server.admins[1, ADMIN] = {"configure"}
    for label in ("Delete", "Mute", "Ban", "Is spam"):
        await world.press(ADMIN, case, label)
    assert ["Only an admin with" in note for note in server.notes] == [True] * 4
    server.admins[1, ADMIN] = {"delete", "mute", "ban"}
    await world.press(ADMIN, case, "Mute")
    assert ((1, AMAL) in server.muted, server.deleted) == (True, {said.id})
    await world.press(ADMIN, case, "Ban", "recent messages (1)")
    assert (server.banned, server.deleted) == ({(1, AMAL)}, {earlier.id, said.id})
    assert not {"Delete", "Mute", "Ban"} & {*case.buttons}
    await world.press(ADMIN, case, "Undo")
    assert not server.banned


async def test_a_reports_buttons_spare_a_fellow_admin(world):
    world.server.admins[1, BIMAL] = {"delete"}
    await world.ask(AMAL, "/report", reply_to=await world.say(BIMAL, "hello"))
    await world.press(ADMIN, await world.latest_case(), "Ban")
    assert ("is an admin" in world.server.notes[-1], world.server.banned) == (True, set())


async def test_a_ban_as_a_reply_takes_the_message_and_offers_to_take_the_recent_ones(world):
    server = world.server
    earlier = [await world.say(AMAL, f"buy {n}", Where(1, n % 2)) for n in range(3)]
    await world.say(BIMAL, "hello")
    said = await world.say(AMAL, "buy now")
    answer = await world.ask(ADMIN, "/ban 3 strikes", reply_to=said)
    assert (server.deleted, "Banned. Message deleted." in answer.text) == ({said.id}, True)
    await world.ask(AMAL, "/forget", PRIVATE)
    await world.press(BIMAL, answer, "recent messages (3)")
    assert server.deleted == {said.id}
    await world.press(ADMIN, answer, "recent messages (3)")
    assert server.deleted == {message.id for message in (said, *earlier)}


async def test_a_ban_with_an_end_ends_even_after_a_restart(world):
    server, said = world.server, await world.say(AMAL, "hello")
    assert "Banned for 2 days" in (await world.ask(ADMIN, "/ban 2d spam", reply_to=said)).text
    for length in ("1d", ""):
        await world.ask(ADMIN, f"/ban {BIMAL} {length}", kind="caption")
    world.connector.bot.housekeep()
    await world.drain()
    assert world.query("SELECT user FROM cases WHERE banned ORDER BY id") == [(AMAL,), (BIMAL,)]
    await world.restart()
    world.query(f"UPDATE cases SET banned_until = banned_until - 2 * {DAY} WHERE banned_until")
    world.connector.bot.housekeep()
    await world.drain()
    assert world.query("SELECT user FROM cases WHERE banned") == [(BIMAL,)]
    if server.name == "telegram":
        assert server.ban_ends == {(1, AMAL): pytest.approx(2 * DAY, abs=60), (1, BIMAL): None}
    else:
        assert server.banned == {(1, BIMAL)}


async def test_a_kick_removes_a_member_and_neither_bans_nor_unbans(world):
    server = world.server
    said, banned = await world.say(AMAL, "hello"), await world.say(BIMAL, "hello")
    assert "Removed" in (await world.ask(ADMIN, "/kick", reply_to=said)).text
    await world.ask(ADMIN, "/ban", reply_to=banned)
    assert "no longer here" in (await world.ask(ADMIN, "/kick", reply_to=banned)).text
    assert ((1, AMAL) in server.absent, server.banned) == (True, {(1, BIMAL)})


async def test_del_takes_a_message_and_itself_and_can_be_undone(world):
    said = await world.say(AMAL, "wrong group")
    command = await world.say(ADMIN, "/del", reply_to=said)
    assert (world.server.deleted, command.replies) == ({said.id, command.id}, [])
    (restored,) = await world.press(ADMIN, await world.latest_case(), "Undo")
    assert "wrong group" in restored.text


async def test_purge_takes_a_span_a_count_or_a_members_messages_and_no_others(world):
    server = world.server
    await world.configure("☑ Moderate")
    kept, own = await world.say(BIMAL, "kept"), await world.say(AMAL, "own")
    span = await world.all_say(range(200_000, 200_101), "line {}")
    elsewhere = await world.say(BIMAL, "kept", Where(1, 1))
    command = await world.say(ADMIN, "/purge", reply_to=span[0])
    assert server.deleted == {message.id for message in (*span, command)}
    assert "101" in command.reply.text
    last = await world.say(BIMAL, "last")
    for words, message in [("1", last), (server.mention(AMAL), own)]:
        assert "deleted: 1." in (await world.ask(ADMIN, f"/purge {words}")).text
        assert message.id in server.deleted
    await world.restart()
    assert "did nothing" in (await world.ask(ADMIN, "/purge", reply_to=kept)).text
    assert not {kept.id, elsewhere.id} & server.deleted


async def test_reports_can_be_filtered_and_the_filter_follows_the_pages(world):
    await blocking(world, "Delete")
    await world.say(AMAL, INVITE)
    for user in range(200_000, 200_006):
        await world.say(user, f"scam {user}")
    await world.say(BIMAL, INVITE)
    for wanted in ("invite", "Invite link", "open"):
        assert list((await world.reports(wanted)).buttons) == ["#8", "#1"]
    assert list((await world.reports(world.server.mention(AMAL))).buttons) == ["#1"]
    for wanted in ("flood", f"{world.server.mention(AMAL)} blocked word"):
        assert "no such reports" in (await world.reports(wanted)).text
    page = await world.reports("blocked word")
    await world.press(ADMIN, page, "›")
    assert list(page.buttons) == ["#2", "‹"]
    assert "Write /reports" in (await world.ask(ADMIN, "/reports nonsense")).text
