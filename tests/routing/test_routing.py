import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.models.normalization import Normalizer
from nivaradi.models.routing import Router
from nivaradi.models.routing.corpus import count_words
from nivaradi.processors import Draft, Language, Message, Options
from nivaradi.processors.identifiers import IdentifierFinder
from nivaradi.processors.route import Route
from tests.support import ROOT, run_cli


@pytest.fixture(scope="module")
def route():
    router = Router.load()
    return Route(router, IdentifierFinder(router, Normalizer.load()))


def sentences(route, text, expected=None):
    [findings] = route.process([Draft(Message(text, options=Options(expected=expected)))])
    return [(text[s.start : s.end], s.language) for s in findings.sentences]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("see u tmrw", "english"),
        ("she dont knw the anser", "english"),
        ("Kasun had kottu and pol sambol in Nugegoda", "english"),
        ("Welcome Senali", "english"),
        ("nooo wayyy", "english"),
        ("mama gedara yanawa", "singlish"),
        ("amma", "singlish"),
        ("Ayubowan!", "singlish"),
        ("thanks amma", "english"),
        ("Kasun", "english"),
        ("MAMA GEDARA YANAWA", "singlish"),
        ("𝐦𝐚𝐦𝐚 𝐞𝐧𝐚𝐰𝐚", "singlish"),
        ("mn hta ennm", "singlish"),
        ("na", "singlish"),
        ("meeting eka cancel", "singlish"),
        ("the final project report eka submit kala", "singlish"),
        ("<@&42> heta enna <#77>", "singlish"),
        ("මම හෙට enawa kiyala kiyanna", "singlish"),
        ("මම ගෙදර යනවා", "sinhala"),
        ("meeting එක cancel", "sinhala"),
        ("The sign at the airport says ආයුබෝවන්", "english"),
        ("naan naalaikku varen", "other"),
        ("mujhe nahi pata yaar", "other"),
        ("no entiendo nada", "other"),
        ("saya tidak tahu", "other"),
        ("habari za asubuhi", "other"),
        ("வணக்கம் friend", "other"),
        ("🎉 https://example.com/mama 42", "other"),
        ("", "other"),
    ],
)
def test_names_the_language(route, text, language):
    assert sentences(route, text) == [(text, language)]


@pytest.mark.parametrize(
    ("text", "expected", "language"),
    [
        ("kriyaava", Language.SINGLISH, "singlish"),
        ("advitiyayi", Language.SINGLISH, "singlish"),
        ("thank you very much", Language.SINGLISH, "english"),
        ("enakku onnum puriyala", Language.SINGLISH, "other"),
        ("wen is teh exame", Language.ENGLISH, "english"),
        ("mn busy", Language.ENGLISH, "singlish"),
        ("bus eka late", Language.ENGLISH, "singlish"),
    ],
)
def test_the_command_is_a_prior_and_no_more(route, text, expected, language):
    assert sentences(route, text, expected) == [(text, language)]


@pytest.mark.parametrize(
    ("english", "singlish"),
    [
        ("minimum wage", "minimum wage eka"),
        ("minimun wage jobs", "me wage jobs"),
        ("miss you mama", "mama busy"),
        ("Mama called", "Mama enawa"),
        ("lion den", "den one"),
        ("great ape", "ape team"),
        ("mage build", "mage phone"),
        ("api key", "api ready"),
        ("ban him", "epa ban"),
        ("interest rate cut", "rate minissu"),
        ("no data", "data na"),
        ("gate one", "gate eke"),
        ("sory mam", "sory aiye"),
        ("Adan Sandler", "Heta Enna"),
    ],
)
def test_words_of_both_languages_leave_english_alone(route, english, singlish):
    assert sentences(route, english) == [(english, "english")]
    assert sentences(route, singlish) == [(singlish, "singlish")]


def test_words_of_both_languages_follow_the_command_and_the_neighbours(route):
    assert sentences(route, "cake wage", Language.SINGLISH)[0][1] == "singlish"
    assert sentences(route, "Meka godak rasai. Cake wage.")[1][1] == "singlish"
    assert sentences(route, "They pay very little. Minimum wage.")[1][1] == "english"


def test_each_sentence_has_its_own_language(route):
    assert sentences(route, "Mama heta enawa. Please keep a seat for me! 😀 හරිද?") == [
        ("Mama heta enawa. ", "singlish"),
        ("Please keep a seat for me! 😀 ", "english"),
        ("හරිද?", "sinhala"),
    ]


def test_a_short_sentence_leans_on_its_neighbours(route):
    assert sentences(route, "Api heta udema gedara yanawa. Man.")[1][1] == "singlish"
    assert sentences(route, "That was a really long day at work. Man.")[1][1] == "english"


@pytest.mark.parametrize(
    "parts",
    [
        ["Ask Dr. Silva or K. Perera."],
        ["ane.mata.epa"],
        ["Read notes.pdf at 5.30 pm."],
        ["first line\n", "second line"],
        ['He said "stop." ', '"Why?" ', "I asked."],
        ["Really ?! ", "Yes... ", "fine 👍"],
        ["... hello"],
    ],
)
def test_splits_sentences(route, parts):
    assert [text for text, _ in sentences(route, "".join(parts))] == parts


PIECES = [
    "mama",
    "the",
    "Nimal",
    "naan",
    "මම",
    "你",
    ".",
    "?",
    " ",
    " ",
    "\n",
    "😀",
    "\0",
    "ａ",
    "4to",
]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), max_size=6))
def test_sentences_tile_the_text_whatever_the_batch(route, texts):
    together = route.process([Draft(Message(text)) for text in texts])
    for text, findings in zip(texts, together, strict=True):
        alone = sentences(route, text)
        assert "".join(part for part, _ in alone) == text
        assert alone == [(text[s.start : s.end], s.language) for s in findings.sentences]


def test_takes_very_long_input(route):
    assert len(sentences(route, "ka" * 5000)) == 1
    assert {language for _, language in sentences(route, "enawa. " * 5000)} == {"singlish"}


def test_scores_on_held_out_chat():
    done = run_cli("evaluate", "routing", ROOT / "ops/recipes/routing/test.tsv", "--json")
    scores = json.loads(done.stdout)
    assert scores["accuracy"] >= 0.95
    assert scores["english_as_singlish"] <= 0.01


def test_a_trained_model_replaces_the_shipped_one(tmp_path):
    # The languages are swapped, so that only the new model can give these answers.
    corpus = {
        "english": "mama gedara yanawa\t50",
        "singlish": "see you tomorrow\t50",
        "names": "Nimal Kamal",
        "other": "hola amigo",
    }
    arguments = []
    for name, text in corpus.items():
        (tmp_path / name).write_text(text)
        arguments += [f"--{name}", tmp_path / name]
    trained = run_cli("train", "routing", *arguments, "--out", tmp_path / "model")
    assert "english has only 3 different words" in trained.stderr
    done = run_cli("normalize", "--json", "--model", tmp_path / "model", "mama gedara yanawa")
    assert json.loads(done.stdout)["language"] == "english"

    (rows := tmp_path / "rows.csv").write_text("Text,Language\nmama gedara yanawa, English\n")
    done = run_cli("evaluate", "routing", rows, "--model=shipped", "--model", tmp_path / "model")
    assert done.stdout.splitlines()[2].split() == ["accuracy", "0.0", "1.0"]

    (tmp_path / "other").write_text("12 34")
    refused = run_cli("train", "routing", *arguments, "--out", tmp_path / "model", check=False)
    assert "other has no words" in refused.stderr


def test_an_unknown_label_is_named_with_its_line(tmp_path):
    (tmp_path / "rows.tsv").write_text("text\tlanguage\nhola\tspanish\n")
    done = run_cli("evaluate", "routing", tmp_path / "rows.tsv", check=False)
    assert "line 2: the language must be one of" in done.stderr


def test_a_count_may_have_spaces_after_it():
    assert count_words(["mama\t50 ", "mama 2"]) == {"mama": 51}
