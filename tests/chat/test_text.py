"""Entities, marks, splitting and wording."""

from string import Formatter

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.bot.chat.commands import COMMANDS
from nivaradi.bot.chat.moderation import raids
from nivaradi.bot.chat.moderation.flood import (
    FLOOD_MESSAGES,
    FLOOD_SECONDS,
    REPEAT_MESSAGES,
    REPEAT_SECONDS,
)
from nivaradi.bot.chat.moderation.newcomers import FIRST_MESSAGES
from nivaradi.bot.chat.moderation.policy import RULES
from nivaradi.bot.chat.platform import Refusal
from nivaradi.bot.chat.text import Text, TextEntity, join, literal
from nivaradi.bot.chat.wording import LANGUAGES, Wording, phrases
from nivaradi.plugins.discord import formatting as discord
from nivaradi.plugins.telegram import formatting as telegram
from nivaradi.processors import Edit
from nivaradi.processors.edits import utf16_length

CLUSTERS = ["ශ්‍රී", "ක්‍යා", "ද‍්ධ", "කෝ", "👨‍👩‍👧", "🇱🇰", "é", "a", " ", "\n"]


def covered(text):
    return [text.plain[entity.start : entity.end] for entity in text.entities]


def edit(text, old, new):
    return Edit(text.index(old), text.index(old) + len(old), new, "test")


@given(st.lists(st.sampled_from(CLUSTERS), max_size=80), st.integers(9, 40))
def test_pieces_fit_lose_nothing_and_end_between_graphemes(clusters, limit):
    text = "".join(clusters)
    pieces = [p.plain for p in Text(text).split(lambda piece: utf16_length(piece.plain) <= limit)]
    assert all(utf16_length(piece) <= limit for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(regex.fullmatch(f"(?:{'|'.join(CLUSTERS)})+", piece) for piece in pieces)


def test_a_link_or_a_block_of_code_is_not_cut():
    for kept in ("https://example.com/a/b", "```\na b\nc d\n```"):
        pieces = Text(f"{'x' * 20} {kept}").split(lambda piece: len(piece) <= 32)
        assert [piece.plain for piece in pieces] == ["x" * 20, kept]


def test_a_grapheme_longer_than_a_message_is_still_sent():
    text = "a" + "\u0301" * 9_000
    assert "".join(piece.plain for piece in Text(text).split(discord.fits)) == text


@pytest.mark.parametrize(
    ("text", "old", "new", "marks"),
    [
        ("She dont know", "nt", "n't", ["don't"]),
        ("He went to to school", "to ", "", ["to"]),
        ("I saw cat", " cat", " a cat", ["a cat"]),
        ("Well , yes", " ,", ",", ["Well,"]),
        ("Read https://a.lk/x now", " now", ". Now", []),
        ("mama enawa", "mama", "මම", []),
    ],
)
def test_a_change_is_marked_on_whole_words(text, old, new, marks):
    assert covered(Text(text).marked([edit(text, old, new)])) == marks


def test_an_entity_on_part_of_an_edit_covers_its_replacement():
    text = Text("the price eka now", (TextEntity(10, 13, "bold"), TextEntity(14, 17, "code")))
    edits = [Edit(4, 13, "මිල", "test"), Edit(14, 14, "(", "test"), Edit(17, 17, ")", "test")]
    assert covered(text.edited(edits)) == ["මිල", "now"]


@given(st.text("a🎉ශ ", min_size=1, max_size=20), st.data())
def test_styles_survive_telegrams_offsets(plain, data):
    start = data.draw(st.integers(0, len(plain) - 1))
    text = Text(
        plain, (TextEntity(start, data.draw(st.integers(start + 1, len(plain))), "italic"),)
    )
    assert telegram.read_text(plain, telegram.write_entities(text)) == text


def test_a_name_stays_text():
    text = join(["By ", literal("`[x](https://a.lk)` @amal {name}")])
    assert discord.markdown(text) == "By `ˋ[x](https://a.lk)ˋ @amal {name}`"
    assert [entity.type for entity in telegram.write_entities(text)] == ["code"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_every_phrase_with_the_same_blanks(language):
    def blanks(table):
        return {
            key: {part[1] for part in Formatter().parse(text)} - {None}
            for key, text in table.items()
        }

    assert blanks(phrases(language)) == blanks(phrases("en"))
    needed = {f"refusal.{why}" for why in Refusal} | {f"meaning.{rule}" for rule in RULES}
    assert needed <= phrases(language).keys()
    assert all(len(phrases(language)[f"menu.{name}"]) <= 100 for name in COMMANDS)


def test_the_rules_are_described_with_their_true_figures():
    assert regex.findall(
        r"\d+", phrases("en")["meaning.flood"] + phrases("en")["meaning.repeat"]
    ) == [str(n) for n in (FLOOD_MESSAGES, FLOOD_SECONDS, REPEAT_MESSAGES, REPEAT_SECONDS // 60)]
    figures = {
        "meaning.raid": {raids.RAID_MEMBERS, raids.RAID_SECONDS // 60},
        "meaning.joins": {raids.BURST_JOINS},
        "settings.raid_actions": {raids.LOCKDOWN_SECONDS // 60},
        "meaning.newcomer": {FIRST_MESSAGES},
        "notice.newcomer": {FIRST_MESSAGES},
    }
    for language in LANGUAGES:
        for key, numbers in figures.items():
            assert set(map(int, regex.findall(r"\d+", phrases(language)[key]))) == numbers


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0, "1 second"), (90, "90 seconds"), (3_599, "1 hour"), (129_600, "36 hours")],
)
def test_a_length_of_time_is_told_plainly(seconds, words):
    assert Wording("en").duration(seconds).plain == words
