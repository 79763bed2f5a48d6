from nivaradi.models.lstm.dictionary import english_dictionary
from nivaradi.models.lstm.normalization import learn_spellings, normalize_words
from nivaradi.models.lstm.vocabulary import WordVocabulary


def test_a_dictionary_corrects_english_but_not_sinhala_or_real_words():
    entries = [
        ("accsident", "occident"),
        ("accsident", "accident"),
        ("btw", "By the way"),
        ("alot", "a_lot"),
        ("mn", "man"),
        ("oya", "oh yeah"),
        ("form", "from"),
    ]
    expected = {"accsident": "accident", "btw": "by the way", "alot": "a lot"}
    assert english_dictionary(entries) == expected


def test_a_rare_spelling_becomes_the_most_frequent_of_the_nearest():
    corpus = [["wathura"] * 5, ["kathura"] * 3, ["eka"] * 9, ["vathura", "ek", "gedara"]]
    assert learn_spellings(corpus, {}) == {"vathura": "wathura"}


def test_the_dictionary_goes_first_and_its_words_count():
    spellings = learn_spellings(
        [["pls", "plz", "please", "pleas"]], {"pls": "please", "plz": "please"}
    )
    assert normalize_words(["pls", "pleas", "heta"], spellings, None) == [
        "please",
        "please",
        "heta",
    ]


def test_a_new_spelling_is_mapped_only_if_it_is_near():
    known = WordVocabulary(["bonawa", "thiyenawa"])
    typed = ["bonawaa", "tiyenava", "banava"]
    assert normalize_words(typed, {}, known) == ["bonawa", "thiyenawa", "banava"]
