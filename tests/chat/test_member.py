"""What a member can do, the same on both platforms."""

import pytest

from nivaradi.processors import Edit
from tests.chat.stand_ins import ADMIN, AMAL, BIMAL, BOT, GROUP, PRIVATE, Where

pytestmark = pytest.mark.asyncio(loop_scope="session")

SINGLISH, SINHALA = "mama gedara yanawa", "මම ගෙදර යනවා"
FAULTY, RIGHT = "We recieved it.", "We received it."


async def test_a_private_message_gets_its_fixed_form_and_nothing_else(world):
    assert (await world.ask(AMAL, SINGLISH, PRIVATE)).text == SINHALA
    assert (await world.ask(AMAL, SINGLISH, PRIVATE, kind="caption")).text == SINHALA
    assert (await world.ask(AMAL, SINGLISH, PRIVATE, kind="forward")).text == SINHALA
    assert "Already right" in (await world.ask(AMAL, RIGHT, PRIVATE)).text
    assert "Already in Sinhala" in (await world.ask(AMAL, SINHALA, PRIVATE)).text
    assert "left that" in (await world.ask(AMAL, "naan naalaikku varen", PRIVATE)).text
    assert "Send me some text" in (await world.ask(AMAL, "", PRIVATE, kind="caption")).text
    assert "/help" in (await world.ask(AMAL, "/nonsense", PRIVATE)).text


async def test_changed_english_words_are_marked_and_sinhala_is_not(world):
    reply = await world.ask(AMAL, f"🎉🎉 {FAULTY}", PRIVATE)
    assert (reply.text, reply.marked) == (f"🎉🎉 {RIGHT}", ["received"])
    assert (await world.ask(AMAL, SINGLISH, PRIVATE)).marked == []


async def test_a_group_hears_nothing_until_it_asks(world):
    said = await world.say(AMAL, SINGLISH)
    assert said.replies == []
    assert (await world.say(AMAL, "/roll 2d6")).replies == []
    assert (await world.say(AMAL, f"/fix@other_bot {SINGLISH}")).replies == []
    assert (await world.ask(BIMAL, "/fix", reply_to=said)).text == SINHALA
    assert (await world.ask(BIMAL, f"/translate {SINGLISH}")).text == SINHALA
    assert (await world.ask(BIMAL, f"/correct {FAULTY}")).text == RIGHT
    assert "left that" in (await world.ask(BIMAL, f"/correct {SINGLISH}")).text
    assert "as a reply" in (await world.ask(BIMAL, "/fix")).text


async def test_a_mention_asks_too(world):
    bot = world.server.mention(BOT)
    asked = await world.say(AMAL, f"{bot} {SINGLISH}")
    assert (asked.reply.text, asked.reply.reply_to) == (SINHALA, asked.id)
    assert (await world.ask(AMAL, f"{FAULTY} {bot}")).text == RIGHT
    assert (await world.ask(AMAL, f"{bot} /correct {FAULTY}")).text == RIGHT
    assert (await world.ask(BIMAL, bot, reply_to=await world.say(AMAL, FAULTY))).text == RIGHT
    assert "/translate" in (await world.ask(AMAL, bot)).text


async def test_explain_gives_each_edit_a_reason(world, pipeline):
    text = "We recieved it. He go to school."
    lines = (await world.ask(AMAL, f"/explain {text}")).text.splitlines()
    edits = pipeline.process(text).edits
    assert len(edits) == 2
    assert lines[0].startswith("recieved → received")
    assert all(edit.reason in line for edit, line in zip(edits, lines[:2], strict=True))


async def test_explain_looks_behind_the_bots_own_answer(world):
    answer = await world.ask(AMAL, FAULTY, PRIVATE)
    assert "recieved → received" in (await world.ask(AMAL, "/explain", PRIVATE)).text
    assert "recieved →" in (await world.ask(AMAL, "/explain", PRIVATE, reply_to=answer)).text


async def test_help_teaches_in_both_languages_with_examples_that_are_true(world, pipeline):
    for command in ("/help", "/start"):
        text = (await world.ask(AMAL, command, PRIVATE)).text
        assert "I turn Singlish" in text
        assert "සිංහලට හරවනවා" in text
    examples = [line.split(" → ") for line in text.splitlines() if " → " in line]
    assert examples
    assert all(pipeline.process(typed).text == fixed for typed, fixed in examples)
    assert "/reports" in (await world.ask(AMAL, "/help admin", PRIVATE)).text


async def test_links_and_mentions_survive_and_ping_nobody(world):
    tail = f" {world.server.mention(BIMAL)} @everyone https://a.lk/teh_x <b>"
    reply = await world.ask(AMAL, f"{world.server.mention(BOT)} {FAULTY}{tail}")
    assert (reply.text, reply.pings) == (RIGHT + tail, [])


async def test_a_long_reply_is_split_and_loses_nothing(world, pipeline):
    text = " ".join(["mama vry gd 👨‍👩‍👧."] * 230)
    replies = (await world.say(AMAL, text, PRIVATE)).replies
    assert len(replies) > 1
    assert " ".join(reply.text for reply in replies) == pipeline.process(text).text


async def test_an_edit_updates_the_reply_even_after_a_restart(world):
    said = await world.say(AMAL, SINGLISH, PRIVATE)
    assert await world.edit(said, FAULTY) == []
    assert said.reply.text == RIGHT
    await world.restart()
    assert await world.edit(said, RIGHT) == []
    assert "Already right" in said.reply.text


async def test_an_edit_updates_the_answer_that_someone_else_asked_for(world):
    said = await world.say(AMAL, SINGLISH)
    answer = await world.ask(BIMAL, world.server.mention(BOT), reply_to=said)
    await world.edit(said, FAULTY)
    assert answer.text == RIGHT


async def test_an_edit_that_shortens_the_text_takes_the_spare_pieces_away(world):
    said = await world.say(AMAL, " ".join(["mama vry gd 👨‍👩‍👧."] * 230), PRIVATE)
    await world.edit(said, SINGLISH)
    assert [r.text for r in said.replies if r.id not in world.server.deleted] == [SINHALA]


async def test_an_edit_without_a_change_does_nothing(world):
    said = await world.say(AMAL, SINGLISH, PRIVATE)
    before = len(world.server.requests)
    await world.act(world.server.touch(said))
    assert {name for name, _ in world.server.requests[before:]} <= {"getUpdates"}


async def test_a_reply_stays_in_its_thread_or_topic(world):
    for where in (Where(1, 9), Where(1, 1), GROUP):
        said = await world.say(AMAL, SINGLISH, where)
        reply = await world.ask(BIMAL, world.server.mention(BOT), where, reply_to=said)
        assert (reply.text, reply.where) == (SINHALA, where)
    assert "as a reply" in (await world.ask(BIMAL, "/fix", Where(1, 9))).text


async def test_auto_is_for_oneself_and_speaks_only_when_it_has_a_fix(world):
    await world.ask(AMAL, "/auto")
    said = await world.say(AMAL, SINGLISH)
    assert said.reply.text == SINHALA
    assert (await world.say(BIMAL, SINGLISH)).replies == []
    assert (await world.say(AMAL, SINGLISH, Where(2))).replies == []
    assert (await world.say(AMAL, RIGHT)).replies == []
    assert (await world.say(AMAL, "i think so")).replies == []
    await world.edit(said, RIGHT)
    assert said.reply.id in world.server.deleted
    await world.ask(AMAL, "/auto")
    assert (await world.say(AMAL, SINGLISH)).replies == []


async def test_an_admins_lesson_enters_that_chats_glossary_at_once(world):
    assert "glossary" in (await world.ask(ADMIN, "/teach Gedara = නිවසට")).text
    assert (await world.ask(AMAL, f"/fix {SINGLISH}")).text == "මම නිවසට යනවා"
    assert (await world.ask(AMAL, f"/fix {SINGLISH}", Where(2))).text == SINHALA
    assert (await world.ask(AMAL, SINGLISH, PRIVATE)).text == SINHALA


async def test_a_members_lesson_is_only_kept_as_a_pair(world):
    assert "kept" in (await world.ask(AMAL, "/teach gedara නිවසට")).text
    said = await world.say(BIMAL, "heta  enna")
    await world.ask(AMAL, "/teach හෙට එන්න", reply_to=said)
    answer = await world.ask(AMAL, SINGLISH, PRIVATE)
    await world.ask(AMAL, "/teach මං ගෙදර යනවා", PRIVATE, reply_to=answer)
    assert (await world.ask(AMAL, f"/fix {SINGLISH}")).text == SINHALA
    assert world.query("SELECT romanized, translated, approved FROM pairs") == [
        ("gedara", "නිවසට", 0),
        ("heta enna", "හෙට එන්න", 0),
        (SINGLISH, "මං ගෙදර යනවා", 0),
    ]


async def test_a_lesson_that_makes_no_sense_is_explained_and_not_kept(world):
    for lesson in ("gedara", "gedara =", "= ගෙදර", "ගෙදර = gedara", "gedara = house"):
        assert "/teach machan" in (await world.ask(AMAL, f"/teach {lesson}")).text
    assert "at most 300" in (await world.ask(AMAL, f"/teach {'a' * 301} = අ")).text
    assert world.query("SELECT * FROM pairs") == []


async def test_forget_leaves_no_trace_on_disk_and_spares_other_peoples_text(world):
    await world.ask(AMAL, "/teach amalprivate = අමල්", PRIVATE)
    await world.ask(AMAL, "/teach amalgroup = අමල්")
    await world.ask(BIMAL, "/teach අමල්", reply_to=await world.say(AMAL, "amalquoted"))
    await world.ask(BIMAL, "/teach bimalown = බිමල්")
    assert all(map(world.on_disk, ["amalprivate", "amalgroup", "amalquoted"]))
    assert "erased" in (await world.ask(AMAL, "/forget", PRIVATE)).text
    assert not any(map(world.on_disk, ["amalprivate", "amalgroup", "amalquoted", "අමල්"]))
    assert world.on_disk("bimalown")
    assert (await world.ask(AMAL, "mama amalprivate yanawa", PRIVATE)).text != "මම අමල් යනවා"


async def test_ordinary_messages_are_never_stored(world):
    await world.say(AMAL, SINGLISH, PRIVATE)
    await world.say(AMAL, SINGLISH)
    await world.say(AMAL, f"/fix {FAULTY}")
    assert not any(map(world.on_disk, ["gedara", "ගෙදර", "recieved", "received", "amal"]))


async def test_a_member_picks_another_reading_for_a_doubtful_word(world, planted):
    sure = Edit(0, 4, "මම", "transliteration", alternatives=("මාමා",), score=0.99)
    planted(edits=(sure, Edit(5, 9, "කළා", "transliteration", None, ("කාලා", "කල"), 0.5)))
    for where in (PRIVATE, GROUP):
        answer = await world.ask(AMAL, "/fix mama kala", where)
        assert [label for label in answer.buttons if "→" in label] == ["කළා → කාලා", "කළා → කල"]
        await world.press(AMAL, answer, "→ කාලා")
        assert answer.text == "මම කාලා"
        assert [label for label in answer.buttons if "→" in label] == ["කාලා → කළා", "කාලා → කල"]
    await world.press(BIMAL, answer, "→ කළා")
    assert (answer.text, "Only whoever" in world.server.notes[-1]) == ("මම කාලා", True)
    if "Post" in answer.buttons:
        assert (await world.press(AMAL, answer, "Post"))[0].text == "amal\nමම කාලා"


async def test_explain_lists_the_suggestions_that_were_not_applied(world, planted):
    planted(suggestions=(Edit(3, 7, "said", "word", "Tell needs an object.", score=0.4),))
    assert "/explain has a suggestion" in (await world.ask(AMAL, "He told that", PRIVATE)).text
    lines = (await world.ask(AMAL, "/explain", PRIVATE)).text.splitlines()
    assert lines == ["Not changed, but worth a look:", "told → said: Tell needs an object."]
