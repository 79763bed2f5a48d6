"""Each step of the method against a plain statement of what it should compute."""

import random
from collections import Counter
from itertools import pairwise, product
from math import log10

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spellchecker import SpellChecker

from nivaradi.models.ngram import BEGIN, END, kneser_ney
from nivaradi.models.phrase_gec import class_lm
from nivaradi.models.phrase_gec.phrase_table import (
    COUNTED,
    EMBEDDED,
    EPSILON,
    FEATURES,
    PhraseTable,
)
from nivaradi.models.phrase_gec.segmentation import BpeSegmenter, join
from nivaradi.models.phrase_gec.smt import LONGEST_PHRASE
from nivaradi.models.phrase_gec.spelling import FrequencySpeller, NoisyChannelSpeller
from nivaradi.models.phrase_gec.stateful_features import operations
from nivaradi.models.phrase_gec.training import induction, word_ids
from nivaradi.models.phrase_gec.training.alignment import align
from nivaradi.models.phrase_gec.training.embeddings import Embeddings
from nivaradi.models.phrase_gec.training.extraction import extract
from nivaradi.models.phrase_gec.training.low_resource import with_spelling, with_words_of
from nivaradi.models.phrase_gec.training.mapping import map_embeddings
from nivaradi.models.phrase_gec.training.tuning import DevSet
from nivaradi.models.scores.m2 import read_m2
from nivaradi.models.spelling.words import split
from tests.phrase_gec import toy

PAIRS = [(split(wrong.lower()), split(right.lower())) for wrong, right in toy.pairs(400, 0)]
SEGMENTER = BpeSegmenter.learn(
    [split("Then we met Nimal there."), split("So I met them then.")], [], 50
)


def entries(table):
    """(source, target) -> features by name."""
    return {
        (source, table.targets[table.choices[row]]): dict(
            zip(FEATURES, table.features[row].tolist(), strict=True)
        )
        for source, first, last in zip(table.sources, table.starts, table.starts[1:], strict=False)
        for row in range(first, last)
    }


def neighbours(source, target, by_length=False):
    return set(induction.induce(source, target, by_length=by_length).targets)


def unit_vectors(count, dimension, seed):
    vectors = np.random.default_rng(seed).standard_normal((count, dimension), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_truecasing_lowers_a_first_word_unless_it_is_a_name():
    assert join(SEGMENTER.encode(split('"Then Nimal met'))) == ['"', "then", "Nimal", "met"]
    assert join(SEGMENTER.encode(["Nimal", "met"])) == ["Nimal", "met"]
    assert join(SEGMENTER.encode(["THEN"])) == ["THEN"]


@given(st.text("Tthenmta @▁é'"))
def test_pieces_join_into_the_words_again(text):
    words = ["So", *split(text)]
    assert SEGMENTER.decode(SEGMENTER.encode(words), words) == words


@pytest.mark.training("gensim")
def test_a_phrase_is_embedded_by_its_own_use_and_not_by_its_words():
    from nivaradi.models.phrase_gec.training.skip_gram import embed

    chance = random.Random(0)
    uses = {"hot": "weather", "dog": "pets", "hot dog": "food", "pie": "food", "sun": "weather"}
    sentences = [
        [f"{topic}{chance.randrange(40)}" for _ in range(6)] + phrase.split()
        for phrase, topic in uses.items()
        for _ in range(60 if " " in phrase else 400)
    ]
    chance.shuffle(sentences)
    found = embed(sentences, 500, 16, seed=0)
    of = {p: v / np.linalg.norm(v) for p, v in zip(found.phrases, found.vectors, strict=True)}
    assert max(["hot", "dog", "pie", "sun"], key=lambda word: of[word] @ of["hot dog"]) == "pie"


def test_self_learning_recovers_a_cipher_with_no_word_in_common():
    chance = np.random.default_rng(0)
    vectors = unit_vectors(300, 12, 1) * np.geomspace(1, 0.2, 12, dtype=np.float32)
    order, rotation = chance.permutation(300), np.linalg.qr(unit_vectors(12, 12, 2))[0]
    ciphered = vectors[order] @ rotation + 0.01 * unit_vectors(300, 12, 3)
    source, target, _ = map_embeddings(
        Embeddings([f"x{at}" for at in order], ciphered),
        Embeddings([f"y{at}" for at in range(300)], vectors),
        seed=0,
    )
    assert np.mean((source.vectors @ target.vectors.T).argmax(axis=1) == order) > 0.95


def test_the_first_table_follows_equations_1_and_2():
    source = Embeddings(["a", "b", "c", "a b"], unit_vectors(4, 3, 0))
    target = Embeddings(["x", "y", "z", "x y z"], unit_vectors(4, 3, 1))
    temperature = induction.fit_temperature(source.vectors, target.vectors)
    weights = np.exp(source.vectors @ target.vectors.T / temperature)
    forward, backward = weights / weights.sum(1, keepdims=True), weights / weights.sum(0)
    expected = [
        forward[3, 3],
        backward[3, 3],
        np.prod([max(0.001, *forward[:2, word]) for word in range(3)]),
        np.prod([max(0.001, *backward[word, :3]) for word in range(2)]),
    ]
    features = entries(induction.induce(source, target, by_length=False))["a b", "x y z"]
    scores = [features[name] for name in FEATURES[EMBEDDED]]
    assert scores == pytest.approx(np.log10(expected) - log10(EPSILON), abs=0.01)


def test_a_phrase_gets_its_hundred_nearest_neighbours():
    names = ["".join(letters) for letters in product("abcdef", repeat=3)]
    source, target = (
        Embeddings(["q"], unit_vectors(1, 8, 0)),
        Embeddings(names, unit_vectors(216, 8, 1)),
    )
    nearest = np.argsort(-target.vectors @ source.vectors[0])[:100]
    assert neighbours(source, target) == {names[at] for at in nearest}


def test_phrases_do_not_crowd_out_a_word_when_neighbours_go_by_length():
    source = Embeddings(["is"], unit_vectors(1, 8, 0))
    phrases = ["are", *(f"is {'x' * length}" for length in range(1, 200))]
    target = Embeddings(phrases, unit_vectors(200, 8, 1))
    target.vectors[0] = -source.vectors[0]
    assert "are" not in neighbours(source, target)
    assert "are" in neighbours(source, target, by_length=True)


def test_spelling_brings_an_inflection_among_the_neighbours():
    names = ["".join(letters) for letters in product("abcdefgh", repeat=3)]
    source = Embeddings(["problem"], unit_vectors(1, 100, 0))
    target = Embeddings(["problems", *names], unit_vectors(513, 100, 1))
    target.vectors[0] *= -np.sign(target.vectors[0] @ source.vectors[0])
    assert "problems" not in neighbours(source, target)
    assert "problems" in neighbours(with_spelling(source, 0), with_spelling(target, 0))


def test_a_side_borrows_only_the_words_that_it_lacks():
    own = Embeddings(["a", "a b"], unit_vectors(2, 3, 0))
    other = Embeddings(["c", "a", "c d"], unit_vectors(3, 3, 1))
    both = with_words_of(own, other)
    assert both.phrases == ["a", "c", "a b"]
    assert (both.vectors == [own.vectors[0], other.vectors[0], own.vectors[1]]).all()


def test_a_counted_table_is_filled_from_the_first():
    def table(phrases, columns):
        return PhraseTable.build(
            phrases, np.zeros(2, int), np.arange(1, 3), -np.ones((2, 4)), columns
        )

    counted, first = table(["go", "went", "goes"], COUNTED), table(["go", "goes", "gone"], EMBEDDED)
    assert {
        target: (f["embedded_phrase_forward"], f["counted_phrase_forward"], f["levenshtein"])
        for (_, target), f in entries(counted.filled_from(first)).items()
    } == {"goes": (2, 2, 1), "gone": (2, 0, 1), "went": (0, 2, 1)}


def test_the_table_counts_edits_and_keeps_names_and_numbers():
    phrases = ["go in Kandy", "goes to the Kandy", "go in Galle", "go in 9", "go in kandy"]
    table = PhraseTable.build(phrases, np.zeros(4, int), np.arange(1, 5), np.zeros((4, 4)), COUNTED)
    assert table.targets == ["goes to the Kandy", "go in kandy"]
    features = entries(table)["go in Kandy", "goes to the Kandy"]
    assert [features[name] for name in FEATURES[-8:]] == [3, 3, 1, 0, 2, 6, 0, 2]


def linked(pairs):
    """For each pair, its links."""
    _, text = word_ids.encode([words for side in zip(*pairs, strict=True) for words in side])
    bounds = np.flatnonzero(text == word_ids.BOUNDARY)
    middle = bounds[len(pairs)]
    links = [set() for _ in pairs]
    for i, j in zip(*align(text[: middle + 1], text[middle:]), strict=True):
        at = np.searchsorted(bounds, i) - 1
        links[at].add((i - bounds[at] - 1, j + middle - bounds[len(pairs) + at] - 1))
    return links


def test_alignment_links_each_word_to_its_correction():
    for (wrong, right), links in zip(PAIRS, linked(PAIRS), strict=True):
        kept = [at for at, word in enumerate(wrong) if word != "about"]
        assert links >= set(zip(kept, range(len(right)), strict=True))


def test_extraction_finds_every_consistent_pair_and_its_relative_frequency():
    chance = random.Random(0)
    pairs = [
        ([w for w in wrong if chance.random() > 0.1], [w for w in right if chance.random() > 0.1])
        for wrong, right in PAIRS[:120]
    ]
    counts, totals = Counter(), Counter()
    for (wrong, right), links in zip(pairs, linked(pairs), strict=True):
        source_spans, target_spans = (
            [range(a, b) for a in range(n) for b in range(a + 1, min(a + LONGEST_PHRASE, n) + 1)]
            for n in (len(wrong), len(right))
        )
        for s, t in product(source_spans, target_spans):
            if any(i in s for i, _ in links) and all((i in s) == (j in t) for i, j in links):
                source = " ".join(wrong[i] for i in s)
                counts[source, " ".join(right[j] for j in t)] += 1
                totals[source] += 1
    expected = {
        (s, t): log10(count / (counts[s, s] or totals[s]) / EPSILON)
        for (s, t), count in counts.items()
        if s != t
    }
    found = entries(extract(*zip(*pairs, strict=True)))
    assert {pair: f["counted_phrase_forward"] for pair, f in found.items()} == pytest.approx(
        expected, abs=0.01
    )


def test_operations_keep_replace_insert_and_delete():
    units = operations(split("he go to to the shop now"), split("he goes to the shop just now"))
    assert units == ["he", "go→goes", "to", "to→", "the", "shop", "→just", "now"]


@pytest.mark.parametrize("limit", [None, 300])
def test_the_class_model_scores_as_a_9_gram_model_does(tmp_path, limit):
    found = {word: str(len(word)) for _, right in PAIRS for word in right}
    model = kneser_ney.estimate(
        ([found[w] for w in right] for _, right in PAIRS), 9, max_ngrams=limit
    )
    class_lm.write(model, found, tmp_path)
    automaton = class_lm.ClassLanguageModel(tmp_path)
    for wrong, _ in PAIRS[:40]:
        labels = [BEGIN, *(found.get(word, "<unk>") for word in wrong), END]
        ids = np.array([[model.words.index(label) for label in labels]])
        steps = [model.probabilities(ids[:, max(0, n - 9) : n]) for n in range(2, len(labels) + 1)]
        assert automaton.score(wrong) == pytest.approx(np.log10(steps).sum(), abs=1e-3)


def test_spelling_agrees_with_pyspellchecker_at_distance_two():
    counts = {"because": 90, "became": 50, "beach": 30, "receive": 20, "recipe": 10}
    peer = SpellChecker(language=None)
    peer.word_frequency.load_json(counts)
    typed = ["becuase", "becaem", "baecuse", "recieve", "recipi", "beech", "zzzzzz", "bceacuse"]
    expected = [word if word == "beech" else peer.correction(word) or word for word in typed]
    assert FrequencySpeller(Counter(counts)).correct(typed) == expected


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("my maind is clear", "my mind is clear"),
        ("the maind road", "the main road"),
        ("it helps alot", "it helps a lot"),
        ("Becuase it helps", "Because it helps"),
        ("Nimal is clear", "Nimal is clear"),
        ("it helps Becuase", "it helps Becuase"),
    ],
)
def test_spelling_in_context_takes_the_reading_that_fits(typed, meant):
    known = split("my mind is clear because it helps a lot the main road animal")
    bigrams = set(pairwise(known))
    spelling = NoisyChannelSpeller(
        Counter(known), lambda words: len(bigrams & set(pairwise(words)))
    )
    assert spelling.correct(typed.split()) == meant.split()


def test_a_reversed_dev_set_rewards_putting_the_errors_back():
    lines = [
        "S He go to to shop",
        "A 1 2|||V|||goes|||R|||-|||0",
        "A 3 4|||P|||the big|||R|||-|||0",
    ]
    (sentence,) = read_m2(lines, "dev.m2")
    dev = DevSet([sentence.source], [[split("He goes to the big shop")]], [sentence]).reversed()
    assert dev.sources == [split("He goes to the big shop")]
    assert dev.counts(0, sentence.source) == (2, 2, 2)


def test_text_that_was_never_changed_gives_an_empty_table(tmp_path):
    sentences = [right for _, right in PAIRS[:20]]
    extract(sentences, sentences).save(tmp_path)
    assert entries(PhraseTable.load(tmp_path)) == {}
