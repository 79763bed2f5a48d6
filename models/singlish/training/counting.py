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
from nivaradi.models.singlish.training.corpus import Pairs, Text, sentences
from nivaradi.models.singlish.training.labels import AlignedPair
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


def word_pairs(pairs: Iterable[AlignedPair]) -> Pairs:
    """Count what each typed word became. One that was kept in Latin letters became itself."""
    counts: Pairs = Counter()
    for tokens, targets, _ in pairs:
        for token, target, following in zip(tokens, targets, [*targets[1:], None], strict=True):
            if target and following != "" and is_typed(token) and (key := key_of(token)):
                if key == key_of(target) and target.isascii():
                    counts[key, key] += 1
                elif key.isalpha() and is_sinhala(target[-1]):
                    counts[key, part_plural(target.lower())] += 1
    return counts
