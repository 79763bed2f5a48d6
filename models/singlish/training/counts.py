"""Turns training text into word probabilities, language models and pairs."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from itertools import chain

from nivaradi.models.ngram.backoff import BackoffModel
from nivaradi.models.ngram.kneser_ney import estimate
from nivaradi.models.singlish.candidates import key_of
from nivaradi.models.singlish.lattice import is_typed
from nivaradi.models.singlish.script import is_sinhala, is_well_formed
from nivaradi.models.singlish.symbols import MARKS, word_class
from nivaradi.models.singlish.training.alignment import align
from nivaradi.models.singlish.training.corpus import Text, sentences, tokens
from nivaradi.models.singlish.training.knowledge import Pairs
from nivaradi.models.singlish.training.materials import SentencePair
from nivaradi.models.singlish.training.orthography import part_plural

ORDER = 3


def count_words(text: Iterable[Iterable[str]]) -> Counter[str]:
    return Counter(chain.from_iterable(text))


def sinhala_only(counts: Mapping[str, float]) -> dict[str, float]:
    return {word: count for word, count in counts.items() if is_well_formed(word)}


def latin_only(counts: Mapping[str, int]) -> Counter[str]:
    """Counts by key, of the words in Latin letters."""
    latin: Counter[str] = Counter()
    for word, count in counts.items():
        if is_typed(word):
            latin[key_of(word)] += count
    return latin


def blend(*weighted: tuple[Mapping[str, float], float]) -> dict[str, float]:
    """Interpolate counts into probabilities, likeliest word first."""
    blended: dict[str, float] = {}
    total = sum(weight for counts, weight in weighted if counts)
    for counts, weight in weighted:
        scale = weight / total / (sum(counts.values()) or 1)
        for word, count in counts.items():
            blended[word] = blended.get(word, 0) + scale * count
    return dict(sorted(blended.items(), key=lambda item: (-item[1], item[0])))


def language_model(
    text: Text, vocabulary: Container[str], loans: Mapping[str, str], max_ngrams: int
) -> BackoffModel:
    shown = {
        word: word if word in MARKS else key if key in vocabulary else word_class(key)
        for word in count_words(text)
        for key in [loans.get(word, word) if is_sinhala(word) else key_of(word)]
    }
    lines = (map(shown.__getitem__, line) for line in text)
    return estimate(sentences(lines), ORDER, max_ngrams=max_ngrams)


def word_pairs(examples: Iterable[SentencePair], english: Container[str]) -> Pairs:
    """Count what each typed word became. One that was kept in Latin letters became itself."""
    pairs: Pairs = Counter()
    for typed, translated, transliterated in examples:
        keys, words = (
            [
                word if is_sinhala(word) else key_of(word)
                for word in tokens(text)
                if word not in MARKS
            ]
            for text in (typed, transliterated or translated)
        )
        for key, text in align(keys, words):
            is_translation = key in english and not transliterated
            is_spelling = key.isalpha() and is_sinhala(text[-1]) and not is_translation
            if is_typed(key) and " " not in key and (key == text or is_spelling):
                pairs[key, part_plural(text)] += 1
    return pairs
