"""What the bot does about a flag, the same on both platforms."""

import pytest

from nivaradi.processors import Flag
from nivaradi.processors.flags import THRESHOLDS, Sensitivity
from tests.chat.stand_ins import ADMIN, AMAL, BIMAL, BOT, OTHER_GROUP, PRIVATE, Where
from tests.chat.test_member import SINGLISH

pytestmark = pytest.mark.asyncio(loop_scope="session")

SCAM = "You won a free iPhone! Claim it at https://bit.ly/a1"
INSULT, INVITE = "fuck you, you stupid bitch", "join discord.gg/abcdef"


async def blocking(world, step, *ladder):
    await world.ask(ADMIN, "/block scam")
    await world.enforce("Blocked word", step, *ladder)


def strikes(world, user=AMAL):
    query = f"SELECT * FROM cases WHERE user = {user} AND strike_until > strftime('%s') + 0"
    return len(world.query(query))


async def test_a_new_chat_only_records_and_shows_admins_alone(world):
    assert "only record" in (await world.ask(ADMIN, "/block scam")).text
    for text in ("what a sc4m", INSULT, INVITE):
        assert (await world.say(AMAL, text)).replies == []
    assert (await world.say(AMAL, "The embassy served scampi.")).replies == []
    assert (world.server.deleted, strikes(world)) == (set(), 0)
    page = await world.reports()
    assert all(words in page.text for words in ("sc4m", "Blocked word", "Abuse", "Invite link"))
    assert "scampi" not in page.text
    assert "Only an admin" in (await world.ask(AMAL, "/reports")).text
    assert [sent.viewer for sent in world.server.sent if "sc4m" in sent.text] == [ADMIN]


async def test_rules_are_switched_on_one_by_one_and_chat_by_chat(world):
    await blocking(world, "Delete")
    invite = await world.say(AMAL, INVITE)
    await world.say(AMAL, "a scam", OTHER_GROUP)
    blocked = await world.say(AMAL, "a scam")
    assert world.server.deleted == {blocked.id}
    assert invite.replies == []
    assert "Message deleted. Strikes: 1." in blocked.reply.text
    assert "scam" not in blocked.reply.text
    await world.enforce("Invite link", "Off")
    await world.say(BIMAL, INVITE)
    assert len(world.query("SELECT * FROM cases WHERE rule = 'invite'")) == 1


async def test_a_warning_leaves_the_message(world):
    await blocking(world, "Warn")
    for number in range(1, 5):
        said = await world.say(AMAL, f"scam {number}")
        assert f"Strikes: {number}" in said.reply.text
        assert said.reply.reply_to == said.id
    assert not world.server.deleted
    assert not world.server.muted


async def test_the_ladder_climbs_to_a_mute_and_a_ban_across_a_restart(world):
    await blocking(world, "Ban")
    server, seen = world.server, []
    for number in range(5):
        await world.say(AMAL, f"scam {number}")
        seen.append((len(server.deleted), (1, AMAL) in server.muted, (1, AMAL) in server.banned))
        if number == 1:
            await world.restart()
    assert [step[0] for step in seen] == [1, 2, 3, 4, 5]
    assert [step[1:] for step in seen] == [(False, False)] * 2 + [(True, False)] * 2 + [
        (True, True)
    ]
    assert server.muted[1, AMAL] == pytest.approx(3_600, abs=60)


async def test_strikes_expire(world):
    await blocking(world, "Mute")
    await world.say(AMAL, "scam 1")
    await world.say(AMAL, "scam 2")
    assert ": 2" in (await world.ask(AMAL, "/strikes")).text
    world.query("UPDATE cases SET strike_until = strike_until - 7 * 86400")
    assert "Strikes: 1" in (await world.ask(AMAL, "scam 3")).text
    assert not world.server.muted


async def test_a_models_score_never_bans(world):
    panel = await world.configure("Moderation rules", "Abuse")
    assert not any("Ban" in label for label in panel.buttons)
    await world.act(world.server.press(ADMIN, panel, panel.button("Mute")[:-1] + "5"))
    for number in range(6):
        await world.say(AMAL, f"{INSULT} {number}")
    assert (1, AMAL) in world.server.muted
    await blocking(world, "Ban")
    await world.say(AMAL, "scam")
    assert (strikes(world), world.server.banned) == (7, set())


async def test_admins_and_chosen_members_and_channels_are_exempt(world):
    await blocking(world, "Delete")
    await world.ask(
        ADMIN, f"/exempt {world.server.mention(BIMAL)}", reply_to=await world.say(BIMAL, "hi")
    )
    await world.ask(ADMIN, "/exempt here", Where(1, 1), kind="caption")
    await world.say(ADMIN, "scam")
    await world.say(BIMAL, "scam")
    await world.say(AMAL, "scam", Where(1, 1))
    await world.say(AMAL, "scam", PRIVATE)
    assert world.query("SELECT * FROM cases") == []
    assert str(BIMAL) in (await world.ask(ADMIN, "/exempt")).text
    assert "no longer" in (await world.ask(ADMIN, f"/exempt {world.server.mention(BIMAL)}")).text
    assert (await world.say(BIMAL, "scam")).id in world.server.deleted


async def test_nobody_is_punished_while_it_is_unknown_who_is_an_admin(world):
    await blocking(world, "Delete")
    world.server.faults["member"].append(400 if world.server.name == "telegram" else 403)
    await world.say(AMAL, "scam")
    assert not world.server.deleted
    assert "Recorded" in (await world.reports()).text


async def test_moderation_can_be_switched_off(world):
    await blocking(world, "Delete")
    await world.configure("☑ Moderate")
    await world.say(AMAL, "scam")
    assert world.query("SELECT * FROM cases") == []


async def test_edits_captions_forwards_and_requests_are_checked(world):
    await blocking(world, "Delete")
    edited = await world.say(AMAL, f"{world.server.mention(BOT)} {SINGLISH}")
    await world.edit(edited, f"{world.server.mention(BOT)} mama scam karanawa")
    others = [await world.say(AMAL, "scam", kind=kind) for kind in ("caption", "forward")]
    asked = await world.say(AMAL, f"{world.server.mention(BOT)} we recieved a scam")
    assert world.server.deleted == {m.id for m in (edited, edited.reply, *others, asked)}
    assert "received" not in asked.reply.text


async def test_the_chats_allow_and_link_lists_reach_the_detectors(world):
    await world.enforce("Scam", "Off")
    await world.ask(ADMIN, "/block scam*")
    await world.ask(ADMIN, "/allow scampi")
    await world.ask(ADMIN, "/blocklink bad.example")
    for text in ("scampi", "see https://good.example/a", "scammer", "see https://bad.example/a"):
        await world.say(AMAL, text)
    assert world.query("SELECT rule FROM cases") == [("blocklist",), ("link",)]
    await world.ask(ADMIN, "/allowlink good.example")
    await world.say(BIMAL, "see https://good.example/a")
    await world.say(BIMAL, "see https://other.example/a")
    assert world.query("SELECT count(*) FROM cases") == [(3,)]


async def test_one_message_earns_one_strike(world):
    await blocking(world, "Warn")
    said = await world.say(AMAL, "scam")
    assert await world.act(world.server.redeliver(said)) == []
    await world.restart()
    assert await world.act(world.server.redeliver(said)) == []
    await world.edit(said, "still a scam")
    assert "already" in (await world.ask(ADMIN, "/warn", reply_to=said)).text
    assert strikes(world) == 1


async def test_a_recorded_message_that_is_edited_into_an_offence_earns_its_strike(world):
    await blocking(world, "Delete")
    said = await world.say(AMAL, INVITE)
    await world.edit(said, "a scam")
    assert (world.server.deleted, strikes(world)) == ({said.id}, 1)


async def test_a_flood_earns_one_strike_and_its_tail_is_deleted(world):
    await world.enforce("Flood", "Ban")
    said = [await world.server.say(AMAL, f"line {number}") for number in range(25)]
    await world.drain()
    assert world.server.deleted == {message.id for message in said[9:]}
    assert (strikes(world), world.server.banned) == (1, set())
    assert len([sent for sent in world.server.sent if "Flood" in sent.text]) == 1


async def test_a_backlog_that_arrives_at_once_is_no_flood(world):
    await world.enforce("Flood", "Delete")
    for age in range(280, 0, -20):
        await world.server.say(AMAL, f"line {age}", age=age)
    await world.drain()
    assert world.query("SELECT * FROM cases") == []


async def test_repeats_are_caught_but_short_ones_are_not(world):
    await world.enforce("Repeats", "Delete")
    for _ in range(5):
        await world.say(BIMAL, "hari hari")
    said = [await world.say(AMAL, "Come to my shop" + " " * n + "today") for n in range(1, 6)]
    assert world.server.deleted == {message.id for message in said[3:]}
    assert (strikes(world, AMAL), strikes(world, BIMAL)) == (1, 0)


async def test_an_offence_from_the_downtime_is_deleted_without_a_word_or_a_strike(world):
    await blocking(world, "Ban")
    said = await world.say(AMAL, "scam", age=10 * 3_600)
    assert (world.server.deleted, said.replies, strikes(world)) == ({said.id}, [], 0)


async def test_a_flagged_message_is_never_translated_unasked(world):
    await world.ask(ADMIN, "/block gedara")
    await world.ask(AMAL, "/auto")
    assert (await world.say(AMAL, SINGLISH)).replies == []


async def test_a_refused_action_is_reported_as_refused(world):
    await blocking(world, "Mute", "Mute at", "Mute at")
    world.server.bot_rights.clear()
    await world.restart()
    said = await world.say(AMAL, "scam")
    assert "deleted" not in said.reply.text
    assert "Muted" not in said.reply.text
    case = await world.latest_case()
    assert "Delete was refused" in case.text
    assert "Mute was refused" in case.text
    assert "Ban was refused" in (await world.ask(ADMIN, "/ban", reply_to=said)).text
    assert world.query("SELECT sum(banned), sum(muted_until) FROM cases") == [(0, 0)]


async def test_an_admin_cannot_have_the_bot_do_what_they_could_not(world):
    world.server.admins[1, ADMIN] = {"configure", "delete"}
    await blocking(world, "Ban")
    assert "right to ban" in world.server.notes[-1]
    await world.enforce("Blocked word", "Delete")
    assert (await world.say(AMAL, "scam")).id in world.server.deleted


async def test_polls_and_the_links_of_buttons_are_screened(world):
    await blocking(world, "Delete")
    await world.ask(ADMIN, "/blocklink bad.example")
    await world.enforce("Blocked link", "Delete")
    await world.say(BIMAL, "Lunch?|rice|kottu", kind="poll")
    await world.say(BIMAL, "https://good.example/a", kind="button")
    poll = await world.say(AMAL, "Lunch?|rice|a scam", kind="poll")
    button = await world.say(AMAL, "https://bad.example/a", kind="button")
    assert world.server.deleted == {poll.id, button.id}
    assert "https://bad.example/a" in (await world.reports()).text


async def test_a_bad_display_name_is_reported_once_and_acted_on_only_by_its_own_rule(world):
    await blocking(world, "Delete")
    world.server.names[AMAL] = "Best scam here"
    await world.enter(AMAL)
    for text in ("hello", "good morning"):
        await world.say(AMAL, text)
    assert (world.query("SELECT rule FROM cases"), world.server.deleted) == ([("name",)], set())
    await world.enforce("Display name", "Delete")
    said = await world.say(AMAL, "good evening")
    assert (said.id in world.server.deleted, "display name" in said.reply.text) == (True, True)
    case = await world.latest_case()
    assert "Is spam" not in case.buttons
    await world.press(ADMIN, case, "Wrong")
    assert (await world.say(AMAL, "good night")).replies == []


async def test_the_bot_never_says_a_display_name_in_public(world):
    await blocking(world, "Delete")
    world.server.names[AMAL] = "Cheap Loans"
    said = await world.say(AMAL, "hello")
    assert f"C. ({AMAL})" in (await world.ask(AMAL, "scam")).text
    await world.press(ADMIN, await world.latest_case(), "Undo")
    for command in ("warn", "strikes", "exempt", "mute", "unmute", "kick", "ban", "unban"):
        await world.say(ADMIN, f"/{command}", reply_to=said, kind="caption")
    await world.say(AMAL, "/strikes", kind="caption")
    public = [sent.text for sent in world.server.sent if not sent.viewer]
    assert len(public) > 10
    assert not any("Cheap" in text for text in public)


async def test_adverts_are_ignored_until_their_rule_is_on(world, planted):
    planted(flags=[Flag("advert", 0.999, 0, 1, "an advert")])
    await world.say(AMAL, "bicycle for sale")
    assert world.query("SELECT * FROM cases") == []
    await world.enforce("Advert", "Delete")
    assert (await world.say(AMAL, "chair for sale")).id in world.server.deleted


async def test_an_admin_chooses_the_sensitivity(world, planted):
    planted(flags=[Flag("abuse", THRESHOLDS[Sensitivity.HIGH]["abuse"], 0, 1, "an insult")])
    await world.enforce("Abuse", "Delete")
    await world.say(AMAL, "first")
    assert "too unsure" in (await world.ask(ADMIN, "/check first")).text
    assert "Sensitivity: high" in (await world.configure("Moderation rules", "Sensitivity")).buttons
    said = await world.say(AMAL, "second")
    assert world.server.deleted == {said.id}
