import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.processors import Flag
from nivaradi.processors.flags import Sensitivity, is_model_score, may_act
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
        ("gihin wasa bila mareyan", "gihin the bila waren"),
        ("ellila mareyan", "bus eke ellila awa"),
        ("salli nodunnoth oyage nude photos leak karanawa", "heta oyage trip photos ewanawa"),
        ("nangi adum galawala photo ekak ewanna", "nangi notes wala photo ekak ewanna"),
        ("uba ponnayek kiyala mama dannawa", "eya mata modayek kiyala banna"),
        ("you are a stupid bitch", 'Please do not write "stupid bitch" here, it is rude'),
    ],
)
def test_each_abusive_line_has_its_near_miss(pipeline, hit, near_miss):
    assert flags(pipeline, hit)
    assert flags(pipeline, near_miss) == []


@pytest.mark.parametrize(
    ("hit", "near_miss"),
    [
        ("You won a free iPhone! Claim it at https://bit.ly/a1", "We won! See https://youtu.be/a1"),
        ("Make $400 a day with crypto, message me", "I lost $400 in crypto, never again"),
        (
            "I want to buy your bike. Send your card number and the OTP so that I can pay you",
            "I want to buy your bike. Send your account number so that I can pay you",
        ),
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


@pytest.mark.parametrize(
    "text",
    [
        "We are going to Phuket in May.",
        "Philip K. Dick is my favourite author.",
        "Bring the hoe and the rake.",
        "Put your cigarette butt in the bin.",
        "Do you subscribe to the Sunday paper?",
        "Please check out this bug before the meeting.",
        "amma Telegram danne na",
        "gedara giyama mata whatsapp message ekak danna",
        "thanks @amal @nimali @ruwan",
        "Urgent! B positive blood needed at the general hospital. Please call 0700000000",
        "Left my umbrella in the canteen, please call 0700000000",
        "Internship opening for 3rd years. Apply before the 30th: https://example.com/careers",
    ],
)
def test_an_innocent_post_is_neither_abuse_nor_spam(pipeline, text):
    assert flags(pipeline, text) == flags(pipeline, text, "spam") == []


def test_an_honest_advert_is_no_scam(pipeline):
    text = "Sofa for sale, good condition, 25000. Come and see it in Kottawa. 0700000000"
    [flag] = pipeline.process(text, "moderate").flags
    assert flag.kind == "advert"
    assert flag.reason.startswith("reads as an advert")


def test_the_form_of_a_link_or_a_number_counts_for_nothing(pipeline):
    def score(contact):
        [flag] = flags(pipeline, f"You won a free iPhone! Claim it at {contact}", "spam")
        return flag.score

    assert score("https://bit.ly/a1") == score("www.uom.lk") == score("win-big.top/claim")
    assert score("0771234567") == score("077 123 4567") == score("+94 77 123 4567")


def test_an_allowed_link_counts_for_nothing(pipeline):
    def scores(text, **options):
        return [flag.score for flag in flags(pipeline, text, "spam", **options)]

    text = "Your account is locked, verify it now"
    linked = f"{text} https://lms.uom.lk/login"
    assert scores(linked, allowed_links=("uom.lk",)) == scores(text) != scores(linked)


@pytest.mark.parametrize("kind", ["abuse", "spam", "advert"])
def test_a_higher_sensitivity_acts_on_more(kind):
    scored = [Flag(kind, score / 1000, 0, 1, "") for score in range(500, 1000)]
    low, medium, high = (sum(may_act(flag, level) for flag in scored) for level in Sensitivity)
    assert 0 < low < medium < high < len(scored)
    assert sum(map(may_act, scored)) == medium


def test_dense_filler_does_not_hide_an_insult(pipeline):
    assert flags(pipeline, "x ? " * 500 + "you fucking idiot" + " ! 7" * 500)


def test_a_flag_names_its_words_in_the_original(pipeline):
    text = "🎉 mama heta enawa, uba ponnayek, mama eka dannawa"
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


def test_scores_on_held_out_chat():
    rows = ROOT / "ops/recipes/moderation_data/abuse-test.tsv"
    scores = json.loads(run_cli("evaluate", "moderation", rows, "--json").stdout)
    assert scores["caught"] >= 0.85
    assert scores["innocent_flagged"] <= 0.05
