import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.models.moderation.network import Batch, Network
from nivaradi.processors import Flag
from nivaradi.processors.flags import is_model_score, may_act
from tests.support import ROOT, run_cli


def flags(pipeline, text, kind="abuse", **options):
    result = pipeline.process(text, "moderate", **options)
    assert result.errors == ()
    return [flag for flag in result.flags if flag.kind == kind]


@pytest.mark.parametrize(
    ("hit", "near_miss"),
    [
        ("you are a useless idiot", "you are not an idiot"),
        ("shut up you moron", "he called me a moron"),
        ("you filthy pig", "the pig at the farm is filthy"),
        ("I will kill you tomorrow", "kill the sniper first"),
        ("you are pathetic and ugly", "the signal is pathetic"),
        ("all muslims are terrorists", "my neighbours are muslims"),
        ("shut the fuck up", "holy shit, we passed"),
        ("tho maha modayek", "it was fun tho"),
        ("puka deepan ballo", "enna panreenga, veetuku poitu vaanga thambi"),
        ("f u c k you", "h e l l o you"),
        ("you stup1d b!tch", "you w1n th!s"),
        ("palayan para balla", "ape balla leda wela"),
        ("kari ponnaya", "ado machan kohomada yako"),
        ("tho mha gon hrkek", "pare harakek innawa"),
        ("උඹ මහ මෝඩයෙක්", "උඹ මෝඩයෙක් නෙවෙයි"),
        ("තෝව මරනවා", "ගේම් එකේ මාව මැරුවා"),
    ],
)
def test_each_abusive_line_has_its_near_miss(pipeline, hit, near_miss):
    assert flags(pipeline, hit)
    assert flags(pipeline, near_miss) == []


@pytest.mark.parametrize(
    ("hit", "near_miss"),
    [
        ("You won a free iPhone! Claim it at https://bit.ly/a1", "We won! See https://youtu.be/a1"),
        ("Earn $900 a day from home, DM me now", "I work from home on Fridays, DM me"),
        (
            "gedara idan dawasata 8000 hoyanna, WhatsApp karanna 0771234567",
            "mage number eka 0771234567",
        ),
    ],
)
def test_each_scam_has_its_near_miss(pipeline, hit, near_miss):
    assert flags(pipeline, hit, "spam")
    assert flags(pipeline, near_miss, "spam") == []


def test_a_flag_names_its_words_in_the_original(pipeline):
    text = "🎉 mama heta enawa, uba ponnayek kiyala mama dannawa"
    [flag] = flags(pipeline, text)
    assert "ponnayek" in text[flag.start : flag.end]
    assert "heta" not in text[flag.start : flag.end]
    assert "“ponnayek”" in flag.reason


def test_abuse_is_found_in_markup_and_after_padding(pipeline):
    assert flags(pipeline, "`you fucking idiot`")
    assert flags(pipeline, "We met at the station and had tea. " * 20 + "You fucking idiot.")
    assert flags(pipeline, "we met at the station and had tea " * 80 + "you are a useless idiot")


@pytest.mark.parametrize("mark", [". ", ", ", "\n"])
@pytest.mark.parametrize(
    ("insult", "near_miss"),
    [
        ("you are a useless idiot", "you are not an idiot"),
        ("shut up you moron", "he shouted, shut up you moron"),
        ("uba maha modayek", "uba maha modayek, kiyala eya mata banna"),
        ("උඹ මහ මෝඩයෙක්", "උඹ මෝඩයෙක් නෙවෙයි"),
    ],
)
def test_padding_does_not_spare_an_insult(pipeline, insult, near_miss, mark):
    def is_acted_on(clause):
        text = mark.join(["Thanks for the notes from last week", clause, "See you at the meeting"])
        return any(map(may_act, flags(pipeline, text)))

    assert is_acted_on(insult)
    assert not is_acted_on(near_miss)


def test_a_long_innocent_message_does_not_add_up(pipeline):
    text = "Api heta udema gedara yanawa. We met at the station and had tea. " * 600
    assert pipeline.process(text, "moderate").flags == ()


def test_allowed_words_are_hidden_from_the_model(pipeline):
    assert flags(pipeline, "ado pakaya")
    assert flags(pipeline, "ado pakaya", allowlist=("පකයා",)) == []
    assert flags(pipeline, "ado pakaya, kari ponnaya", allowlist=("පකයා",))


def test_acting_takes_more_than_reporting(pipeline):
    [plain] = flags(pipeline, "kari wesige putha")
    assert may_act(plain)
    assert is_model_score(plain)
    assert plain.score < 1
    assert not may_act(Flag("abuse", 0.6, 0, 1, ""))
    assert may_act(Flag("blocklist", 1.0, 0, 1, ""))
    assert not is_model_score(Flag("blocklist", 1.0, 0, 1, ""))


WORDS = ["you", "idiot", "not", "pakaya", "මෝඩයා", "win", "https://a.lk", "😀", "\u200f", "\0", "."]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join), max_size=6))
def test_a_batch_is_flagged_as_its_messages_are(pipeline, texts):
    together = [result.flags for result in pipeline.process_many(texts, "moderate")]
    assert together == [pipeline.process(text, "moderate").flags for text in texts]


@pytest.mark.parametrize("text", ["ka" * 10_000, "a " * 20_000, "a*" * 20_000, "'" * 9000], ids=len)
def test_takes_very_long_input(pipeline, text):
    assert pipeline.process(text, stages=("moderate",)).errors == ()


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(0)
    network = Network(*(random.normal(0, 0.4, s) for s in [(3, 12, 4), (3, 4), (4, 2), (2,)]))
    batch, vectors = Batch(np.array([1, 6, 3])), random.normal(size=(10, 4))
    errors, word_errors = random.normal(size=3), random.normal(size=10)

    def loss():
        done = network.forward(vectors, batch)
        return done.scores @ errors + done.word_scores @ word_errors

    slopes, to_words = network.backward(network.forward(vectors, batch), batch, errors, word_errors)
    pairs = zip([*vars(network).values(), vectors], [*vars(slopes).values(), to_words], strict=True)
    for weights, slope in pairs:
        before, nudge = loss(), random.normal(0, 1e-7, weights.shape)
        weights += nudge
        assert loss() - before == pytest.approx((slope * nudge).sum(), rel=1e-3)


def test_scores_on_held_out_chat():
    rows = ROOT / "ops/recipes/moderation/abuse-test.tsv"
    scores = json.loads(run_cli("evaluate", "moderation", rows, "--json").stdout)
    assert scores["caught"] >= 0.85
    assert scores["innocent_flagged"] <= 0.05
