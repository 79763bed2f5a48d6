"""The shipped model, through the pipeline."""

import unicodedata

import pytest

from nivaradi.models.romanize import romanize
from nivaradi.processors import Language

CASES = {
    "plain": ("mama gedara yanawa", "මම ගෙදර යනවා"),
    "v for w, and long vowels": ("mama vathura bonawaa", "මම වතුර බොනවා"),
    "a for æ": ("mata ada wada na", "මට අද වැඩ නෑ"),
    "dropped vowels": ("mn heta enw", "මන් හෙට එනවා"),
    "bare consonants": ("mokkd krnna thynne", "මොකක්ද කරන්න තියෙන්නේ"),
    "stretched letters": ("godak lassanaiiiii", "ගොඩක් ලස්සනයි"),
    "a typo": ("oyata kohomadq", "ඔයාට කොහොමද"),
    "shouting": ("API HETA ENAWA", "අපි හෙට එනවා"),
    "a vowel after a conjunct": ("kriyaava", "ක්‍රියාව"),
    "joiners": ("widyawa gana prashnayak", "විද්‍යාව ගැන ප්‍රශ්නයක්"),
    "standard spelling": ("uba hodai", "උඹ හොඳයි"),
    "words run together": ("matanam mewage dewal epa", "මට නම් මේ වගේ දේවල් එපා"),
    "a detached ending": ("eka amma ta denna", "ඒක අම්මාට දෙන්න"),
    "a detached plural ending": ("me dawas wala wahinawa", "මේ දවස්වල වහිනවා"),
    "an ending on a number": ("mata 3k denna", "මට 3ක් දෙන්න"),
    "an ending apart from its number": ("mama 5 ta enawa", "මම 5ට එනවා"),
    "dots between words": ("ane.mata.udaw.karanna", "අනේ.මට.උදව්.කරන්න"),
    "Sinhala words that are also English": ("mata me potha one", "මට මේ පොත ඕනේ"),
    "Sinhala script as context": ("මම heta එනවා", "මම හෙට එනවා"),
    "written Sinhala": ("ohu eya apata pawasuweya", "ඔහු එය අපට පැවසුවේය"),
    "misspelt English": ("kama vry gd", "කෑම ගොඩක් හොඳයි"),
    "a digit for a sound": ("4to ekak ewanna", "ෆොටෝ එකක් එවන්න"),
    "a carrier": ("service eka hondai", "සේවාව හොඳයි"),
    "an indefinite carrier": ("lassana song ekak", "ලස්සන සින්දුවක්"),
    "a carrier with a case": ("api place ekata yamu", "අපි තැනට යමු"),
    "a loanword keeps its carrier": ("video eka balanna", "වීඩියෝ එක බලන්න"),
    "a loanword spelt by ear": ("laik ekak danna", "ලයික් එකක් දාන්න"),
    "a noun before a noun": ("account number eka denna", "ගිණුම් අංකය දෙන්න"),
    "a suffix on English": ("teacherla hamoma enna", "ගුරුවරුන් හැමෝම එන්න"),
    "a suffix with a case": ("teacherlata kiyanna", "ගුරුවරුන්ට කියන්න"),
    "a noun before a verb of going": ("heta office yanna", "හෙට කාර්යාලයට යන්න"),
    "a town with a carrier": ("api Kandy walata yamu", "අපි නුවරට යමු"),
    "a person": ("eya mage friend kenek", "එයා මගේ යාළුවෙක්"),
    "an English verb": ("mama bill eka pay kala", "මම බිල ගෙව්වා"),
    "a discourse marker": ("price eka wadi, but kama hodai", "මිල වැඩියි, නමුත් කෑම හොඳයි"),
    "a set phrase": ("good luck malli", "සුබ පැතුම් මල්ලි"),
    "a unit before its number": ("thawa 3 days thiyenawa", "තව දවස් 3 තියෙනවා"),
    "no for number": ("room no 12 ta enna", "කාමර අංකය 12ට එන්න"),
    "brands and acronyms": ("Dialog eken SMS ekak awa", "Dialog එකෙන් SMS එකක් ආවා"),
    "letters with digits": ("mata A4 kola saha 4K ekak one", "මට A4 කොළ සහ 4K එකක් ඕනේ"),
    "a long English clause": (
        "mama kiwwa that we should not have gone there kiyala",
        "මම කිව්වා that we should not have gone there කියලා",
    ),
    "keyboard spellings": ("api dhaen kaeema kamu", "අපි දැන් කෑම කමු"),
    "a keyboard's half nasal": ("api kazdu udata yamu", "අපි කඳු උඩට යමු"),
    "a keyboard's capitals": ("karuNaakaralaa mata kiyanna", "කරුණාකරලා මට කියන්න"),
    "many words run together": ("mamagedarayanawa", "මම ගෙදර යනවා"),
    "a figure before a word": ("api 5denek yanawa", "අපි 5දෙනෙක් යනවා"),
    "a figure with two endings": ("mata 2tai hambune", "මට 2ටයි හම්බුණේ"),
    "a digit for the carrier": ("video 1ka balanna", "වීඩියෝ එක බලන්න"),
    "a month that is also a Sinhala word": ("api May 20 yanawa", "අපි මැයි 20 යනවා"),
    "the sense before a verb": ("hotel eka book karanna", "හෝටලය වෙන් කරන්න"),
    "a loanword outside the glossary": ("blender eka genna", "බ්ලෙන්ඩර් එක ගේන්න"),
    "a remembered clause": ("hari, I don't know machan", "හරි, මම දන්නේ නෑ මචන්"),
    "a clause with a noun": ("machan, where is the meeting?", "මචන්, රැස්වීම කොහෙද?"),
    "a clause with a figure": ("poddak inna, give me 5 minutes", "පොඩ්ඩක් ඉන්න, මට විනාඩි 5ක් දෙන්න"),
    "protected spans": (
        "@amal heta kandyrail.lk balanna 👍 #lka",
        "@amal හෙට kandyrail.lk බලන්න 👍 #lka",
    ),
    "line breaks and spacing": ("mama  enawa\n\noya innawada?", "මම  එනවා\n\nඔයා ඉන්නවද?"),
}


@pytest.mark.parametrize(("typed", "expected"), CASES.values(), ids=CASES)
def test_translates(pipeline, typed, expected):
    assert pipeline.process(typed, "translate").text == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("ada raata mokakda kanne?", "අද රෑට මොකක්ද කන්නේ?"),
        ("ada raata mokakda karanne?", "අද රෑට මොකක්ද කරන්නේ?"),
        ("salli tika heta bank ekata dannam", "සල්ලි ටික හෙට බැංකුවට දාන්නම්"),
        ("mata dannam badagini", "මට දැන් නම් බඩගිනි"),
        ("mama wathura tikak bonnam", "මම වතුර ටිකක් බොන්නම්"),
        ("oya wathura tikak bonna", "ඔයා වතුර ටිකක් බොන්න"),
    ],
)
def test_what_was_typed_beats_a_commoner_word(pipeline, typed, expected):
    assert pipeline.process(typed).text == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Price eka tikak wadi, but service eka hodai", "Price එක ටිකක් වැඩියි, but service එක හොඳයි"),
        ("teacherla hamoma enna", "teacher ලා හැමෝම එන්න"),
        ("me vidio eka supiri", "මේ vidio එක සුපිරි"),
        ("mage name eka danna", "මගේ name එක දාන්න"),
        ("thank you", "thank you"),
    ],
)
def test_keeps_english_as_typed(pipeline, typed, expected):
    assert pipeline.process(typed, "translate", keep_english=True).text == expected


def test_spells_out_a_word_that_it_has_never_seen(pipeline):
    typed = "mama kirimulapitiyata yanawa"
    text = pipeline.process(typed, "translate").text
    assert "a" not in text
    assert romanize(text) == typed


def test_a_carrier_is_part_of_its_nouns_edit(pipeline):
    edits = pipeline.process("price eka wadi").edits
    assert [(edit.start, edit.end, edit.replacement, edit.kind) for edit in edits] == [
        (0, 9, "මිල", "translation"),
        (10, 14, "වැඩියි", "transliteration"),
    ]


def test_each_edit_has_a_score_and_a_doubtful_word_a_lower_one(pipeline):
    sure, doubtful = pipeline.process_many(["mama gedara yanawa", "mama kala"], "translate")
    assert all(edit.score > 0.9 for edit in sure.edits)
    assert 0 < doubtful.confidence <= doubtful.edits[1].score + 0.001 < sure.confidence


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("mama office ekata yanawa", "මම ඔෆිස් එකට යනවා"),
        ("video eka share karanna", "වීඩියෝ එක ෂෙයාර් කරන්න"),
        ("mata SMS ekak ewanna", "මට SMS එකක් එවන්න"),
    ],
)
def test_spells_english_as_it_sounds(pipeline, typed, expected):
    assert pipeline.process(typed, "translate", spell_english=True).text == expected


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("mata eka poddak kiyala denna", "ඒක"),
        ("oya bluetooth eka on karanna", "ඔයා"),
        ("eya mata kiwwe na ne", "එයා"),
        ("service eka good ne", "නේ"),
        ("amme mama parakku wenawa, kala nidaganna", "කාලා"),
        ("yathura malpochchiya yatin thiyanna", "තියන්න"),
        ("oya free nam call ekak denna", "නිදහස්"),
    ],
)
def test_context_settles_words_that_are_typed_alike(pipeline, typed, word):
    assert word in pipeline.process(typed).text.split()


def test_decomposed_accents_read_as_composed_ones(pipeline):
    composed = "mama café ekata yanawá"
    texts = [composed, unicodedata.normalize("NFD", composed)]
    first, second = (result.text for result in pipeline.process_many(texts, "translate"))
    assert first == unicodedata.normalize("NFC", second)
    assert first.endswith("යනවා")


def test_offers_other_readings(pipeline):
    edit = pipeline.process("oya eka danna", "translate").edits[1]
    assert {edit.replacement, *edit.alternatives} >= {"ඒක", "එක"}
    assert edit.replacement not in edit.alternatives


@pytest.mark.parametrize(
    "text", ["See you at the station.", "naan naalaikku varen", "මේ video එක ලස්සනයි", "හොද ළමයා ට"]
)
def test_fix_leaves_alone_what_is_not_singlish(pipeline, text):
    result = pipeline.process(text, stages=("route", "translate"))
    assert result.text == text
    assert result.language is not Language.SINGLISH


def test_translate_reaches_english_that_fix_would_leave(pipeline):
    assert pipeline.process("මේ video එක ලස්සනයි", "translate").text == "මේ වීඩියෝ එක ලස්සනයි"
    assert pipeline.process("Thank you!", "translate").text == "ස්තූතියි!"


@pytest.mark.parametrize(
    "text",
    ["I made a cake for my mother.", "We can meet at the gate, or do you want me to come to you?"],
)
def test_translate_leaves_an_english_sentence_that_it_cannot_say(pipeline, text):
    assert pipeline.process(text, "translate").text == text


@pytest.mark.parametrize(
    ("glossary", "typed", "expected"),
    [
        ({"mn": "මං"}, "Mn gedara yanawa", "මං ගෙදර යනවා"),
        ({"price": "ගාණ"}, "price ekata hariyanawa", "ගාණට හරියනවා"),
        ({"Red Bull": "රෙඩ් බුල්", "red": "රත්"}, "mata red bull denna", "මට රෙඩ් බුල් දෙන්න"),
        ({"kandy": "Kandy"}, "api kandy yanawa", "අපි Kandy යනවා"),
        ({"ta": "ටා"}, "amma ta", "අම්මා ටා"),
    ],
)
def test_a_glossary_overrides_the_model(pipeline, glossary, typed, expected):
    assert pipeline.process(typed, "translate", glossary=glossary).text == expected
    assert pipeline.process(typed, "translate").text != expected


def test_a_glossary_applies_while_other_english_is_kept(pipeline):
    result = pipeline.process(
        "song eka saha video eka", keep_english=True, glossary={"song": "ගීතය"}
    )
    assert result.text == "ගීතය සහ video එක"


def test_listed_words_stay(pipeline):
    assert (
        pipeline.process("mama kumari ekka yanawa", words=("Kumari",)).text == "මම kumari එක්ක යනවා"
    )
