"""What only Discord has."""

import pytest

from tests.chat.stand_ins import ADMIN, AMAL, BIMAL, BOT, GROUP, PRIVATE, Where
from tests.chat.stand_ins import discord_objects as objects
from tests.chat.test_member import FAULTY, RIGHT, SINGLISH, SINHALA
from tests.chat.test_moderation import blocking

pytestmark = [
    pytest.mark.asyncio(loop_scope="session"),
    pytest.mark.parametrize("server", ["discord"], indirect=True),
]


async def test_a_slash_command_answers_privately_with_a_button_to_post(world):
    answer = await world.ask(AMAL, f"/fix {FAULTY} @everyone")
    assert (answer.viewer, answer.marked) == (AMAL, ["received"])
    data = answer.button("Post")
    (posted,) = await world.press(AMAL, answer, "Post")
    assert (posted.viewer, posted.text, posted.marked) == (None, f"amal\n{RIGHT} @everyone", [])
    assert (answer.text, answer.buttons) == ("Posted.", {})
    await world.act(world.server.press(AMAL, answer, data))
    assert len([sent for sent in world.server.sent if not sent.viewer]) == 1


async def test_a_messages_menu_works_without_the_content_intent(world):
    world.server.hears_everything = False
    await world.restart()
    for kind in ("text", "forward"):
        said = await world.say(AMAL, SINGLISH, kind=kind)
        answer = await world.ask(BIMAL, "/translate", reply_to=said)
        assert (answer.viewer, answer.text, list(answer.buttons)[-1]) == (BIMAL, SINHALA, "Post")
    mention = await world.ask(BIMAL, f"<@{BOT}>", reply_to=await world.say(AMAL, SINGLISH))
    assert "under Apps" in mention.text


async def test_posting_is_no_way_round_the_rules_or_a_read_only_channel(world):
    await blocking(world, "Delete")
    blocked = await world.ask(AMAL, "/fix We recieved a scam.")
    await world.press(AMAL, blocked, "Post")
    harmless = await world.ask(AMAL, f"/fix {FAULTY}")
    await world.press(BIMAL, harmless, "Post")
    world.server.denied[GROUP] = objects.SEND_MESSAGES
    await world.press(AMAL, harmless, "Post")
    assert all(sent.viewer for sent in world.server.sent)
    assert len(world.server.notes) == 3


async def test_an_interaction_is_deferred_and_then_its_response_is_edited(world):
    await world.ask(AMAL, f"/fix {SINGLISH}")
    (first, body), (second, _) = world.server.requests[-2:]
    assert ("/callback" in first, body["type"], "/@original" in second) == (True, 5, True)


async def test_markdown_survives_and_marks_never_clash_with_it(world):
    reply = await world.ask(AMAL, "/fix **We recieved it.** ||Run `teh`|| <:wave:9> <t:1:R>")
    assert reply.raw["content"] == "**We __received__ it.** ||Run `teh`|| <:wave:9> <t:1:R>"


async def test_a_private_answer_copies_clean_with_the_marks_below(world):
    reply = await world.ask(AMAL, FAULTY, PRIVATE)
    assert reply.raw["content"] == RIGHT
    assert reply.raw["embeds"][0]["description"] == "We **received** it."


async def test_the_bots_role_and_nickname_mentions_call_it_too(world):
    for mention in (f"<@&{objects.BOT_ROLE}>", f"<@!{BOT}>"):
        assert (await world.ask(AMAL, f"{mention} {SINGLISH}")).text == SINHALA


async def test_a_thread_follows_its_channels_mode(world):
    await world.configure("on request")
    reply = await world.ask(AMAL, SINGLISH, Where(1, objects.THREAD))
    assert reply.where == Where(1, objects.THREAD)


async def test_a_role_and_a_channel_can_be_exempt(world):
    await blocking(world, "Delete")
    await world.ask(ADMIN, f"/exempt <@&{objects.LOW_ROLE}>")
    await world.ask(ADMIN, f"/exempt {world.server.reference(Where(1, 2))}")
    world.server.roles[AMAL].append(objects.LOW_ROLE)
    await world.say(AMAL, "scam")
    await world.say(BIMAL, "scam", Where(1, 2))
    assert world.server.deleted == set()
    assert (await world.say(BIMAL, "scam")).id in world.server.deleted


async def test_nothing_is_asked_that_would_earn_a_403(world):
    server = world.server
    await blocking(world, "Mute", "Mute at", "Mute at")
    server.roles[AMAL].append(objects.HIGH_ROLE)
    await world.say(AMAL, "scam")
    assert "ranks above me" in (await world.reports()).text
    assert "ranks no lower than you" in (await world.ask(ADMIN, f"/ban <@{AMAL}>")).text
    assert "ranks above me" in (await world.ask(objects.OWNER, f"/ban <@{AMAL}>")).text
    server.bot_rights.clear()
    server.denied[GROUP] = objects.SEND_MESSAGES
    await world.restart()
    await world.say(BIMAL, "scam")
    await world.say(BIMAL, f"<@{BOT}> {SINGLISH}")
    assert "lack the right" in (await world.ask(ADMIN, f"/unban <@{BIMAL}>")).text
    assert server.forbidden == []


async def test_commands_are_published_only_when_they_have_changed(world):
    def published():
        return len(
            [name for name, _ in world.server.requests if name.startswith("PUT /api/v10/app")]
        )

    await world.restart()
    assert published() == 1
    world.server.commands[0]["description"] = "from an older version"
    await world.restart()
    assert published() == 2


async def test_a_lost_gateway_is_resumed(world):
    await world.server.ask_to_reconnect()
    assert (await world.ask(AMAL, SINGLISH, PRIVATE)).text == SINHALA
    assert (len(world.server.identified), world.connector.problem) == (1, None)


async def test_roles_that_share_a_position_are_ordered_by_id(world):
    world.server.roles[AMAL].append(objects.TIED_BELOW)
    world.server.roles[BIMAL].append(objects.TIED_ABOVE)
    assert "Banned" in (await world.ask(objects.OWNER, f"/ban <@{AMAL}>")).text
    assert "ranks above me" in (await world.ask(objects.OWNER, f"/ban <@{BIMAL}>")).text
    assert world.server.forbidden == []


async def test_a_server_that_requires_2fa_is_named_and_asked_only_once(world):
    await blocking(world, "Delete")
    world.server.requires_2fa = True
    await world.say(AMAL, "scam")
    assert "two-factor" in (await world.reports()).text
    assert "two-factor" in (await world.ask(ADMIN, f"/ban <@{AMAL}>")).text
    assert len(world.server.forbidden) == 1


async def test_a_private_thread_gets_slash_commands_but_no_screening(world):
    thread = Where(1, objects.PRIVATE_THREAD)
    assert (await world.ask(AMAL, f"/fix {SINGLISH}", thread)).text == SINHALA
    await blocking(world, "Delete")
    await world.say(AMAL, "scam", thread)
    assert world.query("SELECT * FROM cases") == []


@pytest.mark.parametrize("posts_joins", [True, False])
async def test_newcomers_are_known_without_the_members_intent(world, posts_joins):
    world.server.grants_members_intent, world.server.posts_joins = False, posts_joins
    await world.restart()
    await world.configure("Moderation rules", "Join check")
    await world.enter(AMAL)
    said = await world.say(AMAL, "hello")
    await world.say(BIMAL, "hello")
    assert world.server.deleted == {said.id}
    assert len([sent for sent in world.server.sent if "I am not a bot" in sent.buttons]) == 1


async def test_a_slash_command_deletes_a_message_by_its_link(world):
    said = await world.say(AMAL, "hello")
    assert (
        "deleted"
        in (await world.ask(ADMIN, f"/del https://discord.com/channels/1/2/{said.id}")).text
    )
    assert world.server.deleted == {said.id}
