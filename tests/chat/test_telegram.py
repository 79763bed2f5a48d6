"""What only Telegram has."""

from time import perf_counter
from unittest.mock import ANY

import pytest

from nivaradi.plugins.telegram import transport
from tests.chat.stand_ins import ADMIN, AMAL, BIMAL, GROUP, OTHER_GROUP, PRIVATE
from tests.chat.stand_ins.telegram import covered, entity, user_object
from tests.chat.test_member import FAULTY, RIGHT, SINGLISH, SINHALA
from tests.chat.test_moderation import INVITE, blocking, strikes

pytestmark = [
    pytest.mark.asyncio(loop_scope="session"),
    pytest.mark.parametrize("server", ["telegram"], indirect=True),
]

ANONYMOUS, CHANNEL_BOT, LINKED = 1087968824, 136817688, 777000


def as_chat(user, chat):
    return {"from": user_object(user, is_bot=user != LINKED), "sender_chat": chat}


def channel(number):
    return {"id": number, "type": "channel", "title": "A channel"}


async def test_formatting_follows_the_words_and_code_is_left_alone(world):
    text = "🎉 We recieved the letter from Amal. Run recieved now."
    entities = [
        entity(text, "recieved the", "italic"),
        entity(text, "letter", "text_link", url="https://a.lk/"),
        entity(text, "Amal", "text_mention", user=user_object(AMAL)),
        entity(text, "recieved now", "code"),
    ]
    reply = await world.ask(AMAL, text, PRIVATE, entities=entities)
    assert reply.text == "🎉 We received the letter from Amal. Run recieved now."
    assert [(e["type"], covered(reply.text, e), e.get("url")) for e in reply.raw["entities"]] == [
        ("italic", "received the", None),
        ("bold", "received", None),
        ("text_link", "letter", "https://a.lk/"),
        ("code", "recieved now", None),
    ]


async def test_more_marks_than_a_message_holds_are_spread_over_two(world):
    replies = (await world.say(AMAL, " ".join([FAULTY] * 120), PRIVATE)).replies
    assert [len(reply.marked) for reply in replies] == [100, 20]


async def test_a_private_answer_has_a_button_that_copies_it(world):
    reply = await world.ask(AMAL, FAULTY, PRIVATE)
    assert reply.raw["reply_markup"]["inline_keyboard"][0][0]["copy_text"] == {"text": RIGHT}
    assert "reply_markup" not in (await world.ask(AMAL, f"/fix@Nivaradi_Bot {FAULTY}")).raw


async def test_inline_mode_offers_the_sinhala_to_that_person_alone(world):
    await world.ask(AMAL, "/teach gedara = නිවසට", PRIVATE)
    for user, text in [(AMAL, SINGLISH), (BIMAL, SINGLISH), (BIMAL, "service eka hondai")]:
        await world.act(world.server.type(user, text))
    answers = world.server.inline_answers
    assert [
        [r["input_message_content"]["message_text"] for r in a["results"]] for a in answers
    ] == [
        ["මම නිවසට යනවා"],
        [SINHALA],
        ANY,
    ]
    offered = {result["title"]: result["description"] for result in answers[2]["results"]}
    assert "service" not in offered["Send fixed"]
    assert offered["Send with English words kept"] == "service එක හොඳයි"
    assert all(answer["is_personal"] for answer in answers)


async def test_an_inline_query_that_was_cut_short_is_not_offered(world):
    await world.act(world.server.type(AMAL, (f"{SINGLISH} " * 20)[:256]))
    (answer,) = world.server.inline_answers
    assert not answer["results"]
    assert "Too long" in answer["button"]["text"]


async def test_a_hidden_link_is_checked_and_shown_in_the_report(world):
    await world.ask(ADMIN, "/blocklink bad.example")
    link = entity("read this", "this", "text_link", url="https://bad.example/x")
    await world.say(AMAL, "read this", entities=[link])
    assert "read this https://bad.example/x" in (await world.reports()).text


async def test_a_member_without_a_username_can_be_named(world):
    text = "/mute Amal Perera 2h"
    named = entity(text, "Amal Perera", "text_mention", user=user_object(AMAL))
    assert "2 hours" in (await world.ask(ADMIN, text, entities=[named])).text


async def test_reports_wait_for_an_admin_who_has_not_started_the_bot(world):
    await world.say(AMAL, INVITE)
    world.server.unreachable.add(ADMIN)
    advice = await world.ask(ADMIN, "/reports")
    assert "start a chat" in advice.text
    assert await world.press(ADMIN, advice, "Send it") == []
    world.server.unreachable.clear()
    assert await world.press(AMAL, advice, "Send it") == []
    (page,) = await world.press(ADMIN, advice, "Send it")
    assert (page.viewer, INVITE in page.text) == (ADMIN, True)


async def test_an_anonymous_admin_has_the_rights_that_all_of_them_share(world):
    server, hidden = world.server, as_chat(ANONYMOUS, world.server.chat(GROUP))
    await blocking(world, "Delete")
    server.anonymous = {ADMIN, BIMAL}
    server.admins[1, BIMAL] = {"delete"}
    said = await world.say(AMAL, "hello")
    assert (await world.say(0, "scam", **hidden)).replies == []
    assert "Settings" in (await world.ask(0, "/settings", **hidden)).text
    assert "right to ban" in (await world.ask(0, "/ban", reply_to=said, **hidden)).text
    del server.admins[1, BIMAL]
    assert "Banned" in (await world.ask(0, "/ban", reply_to=said, **hidden)).text
    advice = await world.ask(0, "/reports", **hidden)
    assert "Send it to me" in advice.buttons


async def test_channels_are_told_apart_and_a_linked_post_is_left_alone(world):
    await blocking(world, "Ban", "Ban at", "Ban at")
    await world.say(0, "scam", **as_chat(LINKED, channel(-7)), is_automatic_forward=True)
    await world.say(0, "hello", **as_chat(CHANNEL_BOT, channel(-8)))
    said = await world.say(0, "scam", **as_chat(CHANNEL_BOT, channel(-9)))
    assert (world.server.deleted, world.server.banned) == ({said.id}, {(1, -9)})
    assert (
        "Only an admin"
        in (await world.ask(0, "/settings", **as_chat(CHANNEL_BOT, channel(-8)))).text
    )
    await world.ask(ADMIN, "/unban", reply_to=said)
    assert not world.server.banned


async def test_albums_are_no_flood_but_stickers_are(world):
    for number in range(20):
        await world.server.say(AMAL, "", kind="caption", media_group_id=str(number // 10))
        await world.server.say(BIMAL, "", kind="caption")
    await world.drain()
    assert world.query("SELECT user, rule FROM cases") == [(BIMAL, "flood")]


@pytest.mark.parametrize("learnt_from", ["old chat", "new chat", "error"])
async def test_a_group_that_becomes_a_supergroup_keeps_everything(world, learnt_from):
    server = world.server
    server.basic_groups.add(1)
    await blocking(world, "Delete")
    await world.ask(ADMIN, "/teach gedara = නිවසට")
    first = await world.say(AMAL, "scam")
    assert "only in a supergroup" in (await world.ask(ADMIN, "/mute", reply_to=first)).text
    late = first.payload | {"message_id": 500, "text": "/help", "from": user_object(BIMAL)}
    old, new = server.upgrade(GROUP)
    if learnt_from == "new chat":
        await world.say(ADMIN, "", migrate_from_chat_id=old)
    else:
        server.push(
            message=late
            | ({"text": None, "migrate_to_chat_id": new} if learnt_from == "old chat" else {})
        )
        await world.drain()
    # A straggler from the old chat, and then the same news again.
    server.push(message=late | {"message_id": 501, "text": "hello"})
    await world.drain()
    await world.say(ADMIN, "", migrate_from_chat_id=old)
    assert (await world.ask(BIMAL, f"/fix {SINGLISH}")).text == "මම නිවසට යනවා"
    # Messages are numbered afresh, so the same number is a new offence.
    server.deleted.clear()
    await world.say(AMAL, "scam", message_id=first.id)
    assert strikes(world) == 2


async def test_a_log_chat_that_becomes_a_supergroup_still_gets_the_log(world):
    server = world.server
    server.basic_groups.add(2)
    server.admins[2, ADMIN] = set()
    await world.say(ADMIN, f"/log {server.reference(OTHER_GROUP)}")
    server.upgrade(OTHER_GROUP)
    entry = await world.ask(AMAL, INVITE)
    await world.press(ADMIN, entry, "Is abuse")
    assert "Marked" in entry.text


async def test_a_429_in_one_chat_holds_up_no_other(world):
    server = world.server
    server.retry_after = 100
    server.faults["send"].append(429)
    await server.say(AMAL, SINGLISH, PRIVATE)
    await server.until(lambda: not server.faults["send"])
    await server.say(BIMAL, SINGLISH, PRIVATE)
    await server.until(lambda: server.sent)
    assert [sent.viewer for sent in server.sent] == [BIMAL]
    await world.abandon()


async def test_the_whole_bot_sends_thirty_a_second_at_most(world):
    start = perf_counter()
    for user in range(200_000, 200_031):
        await world.server.say(user, SINGLISH, PRIVATE)
    await world.drain()
    assert len(world.server.sent) == 31
    assert world.server.sent[-1].time - start >= 1


async def test_a_send_that_timed_out_is_not_sent_again(world, monkeypatch):
    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 2.0)
    world.server.delays["sendMessage"] = 60
    await world.say(AMAL, SINGLISH, PRIVATE)
    await world.server.until(lambda: world.server.sent)
    assert [method for method, _ in world.server.requests].count("sendMessage") == 1


async def test_polling_survives_outages_and_a_second_poller(world, caplog):
    server = world.server
    server.faults["poll"] += [502, 409]
    await server.say(AMAL, SINGLISH, PRIVATE)
    await server.until(lambda: not server.faults["poll"])
    assert world.connector.problem
    await world.say(BIMAL, SINGLISH, PRIVATE)
    assert (len(server.sent), world.connector.problem) == (2, None)
    assert caplog.text.count("Another program is using this Telegram token") == 1


async def test_an_update_that_the_library_cannot_read_costs_no_other_and_is_not_quoted(
    world, caplog
):
    await world.server.say(AMAL, "a secret", PRIVATE, dice={"of_a_newer_kind": True})
    assert (await world.ask(BIMAL, SINGLISH, PRIVATE)).text == SINHALA
    assert caplog.messages == ["Skipping an update that could not be read"]
    caplog.clear()


async def test_members_and_admins_get_their_own_menus_in_both_languages(world):
    menus = {
        (menu["scope"]["type"], menu.get("language_code")): [c["command"] for c in menu["commands"]]
        for menu in world.server.menus
    }
    assert "ban" in menus["all_chat_administrators", "si"]
    assert "fix" in menus["all_group_chats", None]
    assert "ban" not in menus["all_group_chats", None]


async def test_a_comment_is_no_reply_to_its_post_and_is_answered_under_it(world):
    server = world.server
    await blocking(world, "Delete")
    post = await world.say(0, "news", **as_chat(LINKED, channel(-7)), is_automatic_forward=True)
    assert "as a reply" in (await world.ask(ADMIN, "/ban", reply_to=post)).text
    comment = await world.say(AMAL, "hello", reply_to=post)
    notices = [await world.ask(BIMAL, "scam", reply_to=parent) for parent in (post, comment)]
    notices.append(await world.ask(ADMIN, "/ban", reply_to=comment))
    notices.append(await world.ask(ADMIN, "/purge 1", reply_to=post))
    assert server.banned == {(1, AMAL)}
    await world.ask(ADMIN, f"/unban {AMAL}", reply_to=post)
    assert not server.banned
    assert [server.threads.get(notice.id) for notice in notices] == [post.id] * 4
    outside = await world.ask(200_000, "scam", reply_to=await world.say(200_001, "hello"))
    assert outside.reply_to is None


@pytest.mark.parametrize("lifted_by", ["/unban", "Undo", "Wrong"])
async def test_in_a_basic_group_the_bot_keeps_a_ban_itself_until_it_is_lifted(world, lifted_by):
    server = world.server
    server.basic_groups.add(1)
    await blocking(world, "Ban", "Ban at", "Ban at")
    notice = await world.ask(AMAL, "is this a scam?")
    assert ("Removed" in notice.text, "Banned" in notice.text) == (True, False)
    await world.enter(AMAL)
    assert (1, AMAL) in server.absent
    if lifted_by == "/unban":
        assert "may join" in (await world.ask(ADMIN, f"/unban {AMAL}")).text
    else:
        (restored,) = await world.press(ADMIN, await world.latest_case(), lifted_by)
        assert "is this a scam?" in restored.text
    await world.enter(AMAL)
    assert (server.absent, strikes(world)) == (set(), 0)


async def test_admins_are_known_in_a_group_that_hides_its_members(world):
    world.server.hides_members = True
    world.server.bot_rights.clear()
    await blocking(world, "Warn")
    assert "Only an admin" in (await world.ask(AMAL, "/settings")).text
    assert "Strikes: 1" in (await world.ask(AMAL, "scam")).text


async def test_a_quote_is_screened_only_if_it_comes_from_another_chat(world):
    await blocking(world, "Delete")
    quote = {"text": "a scam", "position": 0}
    elsewhere = {"origin": {"type": "hidden_user", "date": 1, "sender_user_name": "someone"}}
    await world.say(BIMAL, "no", reply_to=await world.say(ADMIN, "a scam"), quote=quote)
    said = await world.say(AMAL, "look", quote=quote, external_reply=elsewhere)
    assert world.server.deleted == {said.id}
    assert "look\na scam" in (await world.reports()).text


async def test_members_whom_an_admin_adds_are_no_newcomers(world):
    await world.configure("Moderation rules", "Join check")
    assert await world.enter(*range(200_000, 200_012), by=ADMIN) == []
    await world.enter(AMAL, by=BIMAL)
    assert world.query("SELECT user FROM newcomers") == [(AMAL,)]


async def test_a_forward_names_a_hidden_sender_only_if_the_bot_saw_them_write_it(world):
    said = await world.say(AMAL, "meet me behind the school")
    (answer,) = await world.act(world.server.forward(BIMAL, said, hidden=True))
    await world.press(BIMAL, answer, "Report")
    secret = await world.say(AMAL, "send me a photo or else", PRIVATE)
    for hidden in (True, False):
        await world.act(world.server.forward(BIMAL, secret, hidden=hidden))
        question = await world.ask(BIMAL, "/report he wrote to me", PRIVATE)
        await world.press(BIMAL, question, "Group 1")
    assert world.query("SELECT user, name, message, reason FROM cases") == [
        (AMAL, "amal", said.id, None),
        (0, "amal", None, "he wrote to me"),
        (AMAL, "amal", None, "he wrote to me"),
    ]
