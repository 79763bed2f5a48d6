import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.models.normalization import Normalizer
from nivaradi.models.normalization.characters import plain_sinhala
from nivaradi.processors import Language
from tests.support import run_cli


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        ("send the 4to 2mrw pls", "send the photo tomorrow please"),
        ("vry gd", "very good"),
        ("Soooo goooood, but toooo late", "So good, but too late"),
        ("THIS IS SOOOO GOOD", "THIS IS SO GOOD"),
        ("plzzz come", "please come"),
        ("how r u", "how are you"),
        ("ur so late, wheres ur bag", "you're so late, where's your bag"),
        ("Im sure i cant come", "I'm sure i can't come"),
        ("🎉🎉 We recieved it.", "🎉🎉 We received it."),
        ("She doesnt' know.", "She doesn't know."),
        ("He said 'she doesnt' and left.", "He said 'she doesn't' and left."),
        ("we are leavin now", "we are leaving now"),
        ("mata eka krnna puluwan", "mata eka karanna puluwan"),
        ("kama tika vry gd", "kama tika very good"),
        ("hariiii lassanaiii", "hari lassanai"),
        ("mama vathura bonawa", "mama wathura bonawa"),
        ("𝐡𝐞𝐥𝐥𝐨 ｔｈｅｒｅ", "hello there"),
        ("see you to\u200bmorrow at the cafe\u0301", "see you tomorrow at the café"),
        ("අායුබෝවන්", "ආයුබෝවන්"),
        ("ක\u0dd9\u0dcfහෙද\u200d හරිිි", "කොහෙද හරි"),
    ],
)
def test_rewrites(pipeline, typed, usual):
    assert pipeline.process(typed, "normalize").text == usual


@pytest.mark.parametrize(
    "text",
    [
        "lol ok, btw I'm gonna be late",
        "hmmm, shhh",
        "Where were the keys? We'll see if he is ill or well.",
        "The theatre programme was cancelled.",
        "Take vitamin c and make a u turn, or a U-turn.",
        "Solve for x and y when r is small.",
        "The cant of the roof is his wont.",
        "Ask Mr. Teh and Dr. Im about Angkor Wat and the THX logo.",
        "Henry VIII had AAA batteries, see part iii.",
        "Set msg_id, call wat(x), and read r/srilanka.",
        "Ask @teh_nuwan about `recieved` in teh.pdf",
        "It takes 2days and 10mb.",
        "mn gedara yanawa, u enne na",
        "mama eka karnn yanawa",
        "naan naalaikku varennn",
        "විද්‍යාව ගැන ප්‍රශ්නයක්",
    ],
)
def test_allows(pipeline, text):
    assert pipeline.process(text, "normalize").edits == ()


def test_a_chats_own_words_are_left_alone(pipeline):
    assert pipeline.process("thx for the msg", "normalize", words=("THX",)).text == (
        "thx for the message"
    )


def test_singlish_is_left_to_translation_and_out_of_correction(pipeline):
    for command in ("translate", "correct"):
        edits = pipeline.process("mata eka krnna puluwan", command).edits
        assert "shorthand" not in {edit.kind for edit in edits}
    stages = ("route", "normalize")
    kept = pipeline.process(
        "pls come", stages=stages, expected=Language.SINGLISH, keep_english=True
    )
    assert kept.text == "pls come"


@pytest.mark.parametrize(
    ("word", "first"),
    [("vry", "very"), ("GD", "good"), ("4to", "photo"), ("2mrw", "tomorrow"), ("niceee", "nice")],
)
def test_offers_english_readings(word, first):
    assert Normalizer.load().english_readings(word)[0] == first


def test_offers_no_english_for_sinhala_words():
    normalizer = Normalizer.load()
    assert [normalizer.english_readings(word) for word in ("mn", "gedara", "good")] == [()] * 3


@given(st.text("අඑඔකර්ාැෞෘිං\u200d", max_size=8))
def test_sinhala_keeps_its_consonants_and_conjuncts(word):
    plain = plain_sinhala(word)
    assert [c for c in plain if c in "කර"] == [c for c in word if c in "කර"]
    assert plain.count("ක්\u200dර") >= word.count("ක්\u200dර")


@pytest.mark.parametrize("text", ["so" + "o" * 10_000, "aaabbb" * 2000, "pls " * 5000])
def test_takes_very_long_input(pipeline, text):
    assert pipeline.process(text, "normalize").errors == ()


def test_a_trained_model_is_served_and_scored(tmp_path):
    files = {
        "english": "we meet at the lecture\n" * 3,
        "singlish": "mama gedara yanawa\n" * 30 + "mama gdr yanawa",
        "sinhala": "මම ගෙදර යනවා",
        "shorthand": "short\tfull\tafter\tbefore\nlec\tlecture\t\t\n",
    }
    arguments = []
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        arguments += [f"--{name}", tmp_path / name]
    run_cli("train", "normalization", *arguments, "--out", tmp_path / "model")
    (tmp_path / "rows.tsv").write_text(
        "original\tnormalized\nthe lec is 2mrw\tthe lecture is tomorrow\n"
        "mama gdr yanawa\tmama gedara yanawa\nsee you\tsee you\n"
    )
    arguments = ["--model", tmp_path / "model", "--json"]
    done = run_cli("evaluate", "normalization", tmp_path / "rows.tsv", *arguments)
    assert json.loads(done.stdout) == {
        "messages": 3,
        "precision": 1,
        "recall": pytest.approx(2 / 3),
        "right_messages_changed": 0,
    }


def test_short_forms_and_kept_words_are_added_to_the_shipped_model(tmp_path):
    (own := tmp_path / "own.csv").write_text("Short,Full\nLec ,lecture\n")
    (keep := tmp_path / "keep.txt").write_text("pls\n")
    model = tmp_path / "model"
    run_cli("train", "normalization", "--shorthand", own, "--keep", keep, "--out", model)
    done = run_cli("normalize", "--model", model, "pls come to the lec 2mrw")
    assert done.stdout == "pls come to the lecture tomorrow\n"


@pytest.mark.parametrize(
    ("options", "text", "fault"),
    [
        (["shorthand"], "short,full\nlec,\n", "line 2: full is empty"),
        (["english", "singlish", "sinhala"], "text\n", "has no text to learn from"),
        (["english"], "text\nhello\n", "needs all of --english, --singlish and --sinhala"),
    ],
)
def test_what_cannot_be_learnt_from_is_refused(tmp_path, options, text, fault):
    (path := tmp_path / "a.csv").write_text(text)
    arguments = [f"--{name}={path}" for name in options]
    done = run_cli("train", "normalization", *arguments, "--out", tmp_path / "m", check=False)
    assert fault in done.stderr


def test_a_first_word_that_opens_a_name_is_left_alone(pipeline):
    assert pipeline.process("Teh Mei Lin is here.", "normalize").text == "Teh Mei Lin is here."
    assert pipeline.process("Teh Kandy bus is here.", "normalize").text == "The Kandy bus is here."


def test_a_missing_apostrophe_is_not_called_a_short_form(pipeline):
    edits = pipeline.process("I dont know it 2day", "normalize").edits
    assert ["apostrophe" in edit.reason for edit in edits] == [True, False]
