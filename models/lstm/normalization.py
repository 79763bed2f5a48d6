"""The paper's normalization: a dictionary of misspellings and slang, then edit distance."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from nivaradi.models.lstm.vocabulary import Words, WordVocabulary

_FREQUENT = 3
_LETTERS_PER_EDIT = 4
_MOST_EDITS = 2


def learn_spellings(sentences: Iterable[Words], dictionary: Mapping[str, str]) -> dict[str, str]:
    """The dictionary, and each rare spelling of the corpus with the frequent one nearest to it."""
    counts = Counter(chain.from_iterable(_look_up(word, dictionary) for word in chain(*sentences)))
    frequent = [word for word, count in counts.most_common() if count >= _FREQUENT]
    rare = (word for word, count in counts.items() if count < _FREQUENT)
    variants = {word: usual for word in rare if (usual := _nearest(word, frequent)) != word}
    return variants | {
        typed: " ".join(variants.get(word, word) for word in meant.split())
        for typed, meant in dictionary.items()
    }


def normalize_words(
    words: Words, spellings: Mapping[str, str], known: WordVocabulary | None
) -> list[str]:
    """Apply what was learned. A word that is still not `known` becomes the nearest that is."""
    normalized = [part for word in words for part in _look_up(word, spellings)]
    if known is None:
        return normalized
    return [word if word in known else _nearest(word, known.words) for word in normalized]


def _look_up(word: str, spellings: Mapping[str, str]) -> list[str]:
    return spellings.get(word, word).split()


def _nearest(word: str, by_frequency: Words) -> str:
    """Of words equally near, the most frequent. One edit makes a short word another word."""
    if not (reach := min(len(word) // _LETTERS_PER_EDIT, _MOST_EDITS)):
        return word
    match = extractOne(word, by_frequency, scorer=Levenshtein.distance, score_cutoff=reach)
    return match[0] if match else word
