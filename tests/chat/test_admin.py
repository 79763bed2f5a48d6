"""Settings, and who may change them."""

import pytest

from tests.chat.stand_ins import ADMIN, AMAL, BIMAL, GROUP, OTHER_GROUP, PRIVATE, Where
from tests.chat.test_member import FAULTY, SINGLISH, SINHALA

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_automatic_replies_are_set_for_one_channel(world):
    await world.configure("on request", where=Where(1, 1))
    assert (await world.ask(AMAL, SINGLISH, Where(1, 1))).text == SINHALA
    assert (await world.say(AMAL, SINGLISH, Where(1, 2))).replies == []
    assert (await world.say(AMAL, SINGLISH, Where(2, 1))).replies == []
    await world.configure("automatic", where=Where(1, 1))
    assert (await world.say(BIMAL, SINGLISH, Where(1, 1))).replies == []


async def test_a_processor_can_be_switched_off(world):
    panel = await world.configure("☑ Correct")
    assert "☐ Correct" in panel.buttons
    assert "left that" in (await world.ask(AMAL, "/fix He go to school.")).text
    assert "switched off" in (await world.ask(AMAL, f"/correct {FAULTY}")).text
    assert (await world.ask(AMAL, f"/fix {SINGLISH}")).text == SINHALA


async def test_english_words_can_be_kept_or_spelt_in_sinhala_letters(world):
    assert "service" not in (await world.ask(AMAL, "/fix service eka hondai")).text
    await world.configure("English words")
    assert (await world.ask(AMAL, "/fix service eka hondai")).text == "service එක හොඳයි"
    assert "English words: Sinhala letters" in (await world.configure("English words")).buttons
    assert "ඔෆිස්" in (await world.ask(AMAL, "/fix mama office ekata yanawa")).text


async def test_the_interface_can_speak_sinhala_and_settings_outlive_a_restart(world):
    panel = await world.configure("Language")
    assert "සැකසුම්" in panel.text
    await world.restart()
    assert "නිවැරදියි" in (await world.ask(AMAL, "/fix We received it.")).text
    assert "Already right" in (await world.ask(AMAL, "/fix We received it.", OTHER_GROUP)).text
    await world.press(ADMIN, panel, "භාෂාව")
    assert "Settings" in panel.text


async def test_anyone_sets_their_own_private_chat(world):
    panel = await world.ask(AMAL, "/settings", PRIVATE)
    assert not any("Moderat" in label or "Replies" in label for label in panel.buttons)
    await world.press(AMAL, panel, "Language")
    assert "සැකසුම්" in panel.text
    assert "Settings" in (await world.ask(BIMAL, "/settings", PRIVATE)).text


async def test_the_glossary_is_paged_and_edited(world):
    for letter in "abcdefghijk":
        await world.ask(ADMIN, f"/teach word{letter} = වචනය")
    panel = await world.configure("Glossary (11)")
    assert "wordj → වචනය" in panel.text
    assert "wordk" not in panel.text
    await world.press(ADMIN, panel, "›")
    assert "11. wordk" in panel.text
    await world.press(ADMIN, panel, "✕ 11")
    assert "Glossary (10)" in panel.text
    assert "Removed 1" in (await world.ask(ADMIN, "/unlist WordA")).text
    assert len(world.query("SELECT * FROM entries")) == 9


async def test_rights_are_checked_when_a_button_is_pressed(world):
    assert "Only an admin" in (await world.ask(AMAL, "/settings")).text
    panel = await world.ask(ADMIN, "/settings")
    await world.press(AMAL, panel, "Language")
    del world.server.admins[1, ADMIN]
    await world.press(ADMIN, panel, "Language")
    assert ["Only an admin" in note for note in world.server.notes] == [True, True]
    assert "Settings" in panel.text


async def test_nothing_is_changed_when_rights_cannot_be_checked(world):
    panel = await world.ask(ADMIN, "/settings")
    world.server.faults["member"].append(400 if world.server.name == "telegram" else 403)
    await world.press(ADMIN, panel, "Language")
    assert "could not check" in world.server.notes[-1]
    assert "Settings" in panel.text


async def test_one_chat_cannot_reach_anothers_data(world):
    server = world.server
    server.admins[2, AMAL] = server.admins[2, ADMIN] = server.admins[1, ADMIN]
    await world.ask(ADMIN, "/teach hidden = රහස")
    await world.ask(ADMIN, "/block scam")
    await world.say(BIMAL, "a hidden scam")
    glossary, case = await world.configure("Glossary"), await world.latest_case()
    theirs = await world.ask(AMAL, "/settings", OTHER_GROUP)
    at_home = await world.ask(AMAL, "/settings", PRIVATE)
    first, second = (
        sent.button("Back" if sent is glossary else "Glossary").split(":")[1]
        for sent in (glossary, theirs)
    )
    for data in (glossary.button("✕ 1"), case.button("Wrong"), case.button("Reports")):
        await world.act(server.press(AMAL, at_home, data))
        await world.act(server.press(ADMIN, theirs, data))
        await world.act(server.press(AMAL, theirs, data.replace(first, second)))
        assert "hidden" not in theirs.text + at_home.text
    assert not any("hidden" in sent.text for sent in server.sent if sent.viewer == AMAL)
    assert len(world.query("SELECT * FROM entries")) == 2
    assert world.query("SELECT mark FROM cases") == [(None,)]


async def test_a_button_that_makes_no_sense_is_said_to_have_expired(world):
    panel = await world.ask(ADMIN, "/settings")
    chat = panel.button("Glossary").split(":")[1]
    forged = ["x", "no:1", f"set:{chat}:log:0", f"step:{chat}:nothing:5", f"case:{chat}:{10**30}"]
    for data in (*forged, f"stage:{chat}", f"list:{chat}:cases"):
        await world.act(world.server.press(ADMIN, panel, data))
    assert ["no longer works" in note for note in world.server.notes] == [True] * 7


async def test_a_list_takes_all_of_the_entries_or_none(world):
    assert "added nothing" in (await world.ask(ADMIN, "/block scam, *")).text
    assert "added nothing" in (await world.ask(ADMIN, "/blocklink a.lk, not a site")).text
    assert "added nothing" in (await world.ask(ADMIN, f"/allow {'a' * 101}")).text
    assert world.query("SELECT * FROM entries") == []
    assert "added 2" in (await world.ask(ADMIN, "/block Scam,  free  money, scam")).text
    await world.ask(ADMIN, "/blocklink https://Bad.example/")
    await world.ask(ADMIN, "/unlist scam, https://bad.example")
    assert world.query("SELECT words FROM entries") == [("free money",)]


async def test_the_block_list_is_shown_to_the_admin_alone(world):
    await world.ask(ADMIN, "/block scam")
    await world.say(ADMIN, "/block")
    await world.configure("Moderation rules", "Words and links", "Blocked words")
    assert [sent.viewer for sent in world.server.sent if "scam" in sent.text] == [ADMIN, ADMIN]


async def test_the_greeting_tells_admins_that_the_bot_only_records(world):
    (greeting,) = await world.act(world.server.join(Where(3)))
    assert all(words in greeting.text for words in ("only record", "/reports", "/log", "/settings"))


async def test_group_commands_say_so_in_private(world):
    assert "in a group" in (await world.ask(AMAL, "/reports", PRIVATE)).text
    assert "in a group" not in (await world.ask(ADMIN, "/strikes", GROUP)).text
