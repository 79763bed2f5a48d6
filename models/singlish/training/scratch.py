"""Builds a model's knowledge from nothing but text and pairs."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import islice
from math import log10
from pathlib import Path

from nivaradi.models.ngram.backoff import mix
from nivaradi.models.singlish.candidates import Slang, key_of
from nivaradi.models.singlish.glossary import Glossary, read_glossary
from nivaradi.models.singlish.training.corpus import Text, tokens
from nivaradi.models.singlish.training.counts import (
    blend,
    count_words,
    language_model,
    latin_only,
    sinhala_only,
    word_pairs,
)
from nivaradi.models.singlish.training.knowledge import ModelCounts
from nivaradi.models.singlish.training.materials import TrainingData
from nivaradi.models.singlish.training.orthography import labels, respell, standard_spellings

_HERE = Path(__file__).parent
_ON_LOANS = ("ලා", "ලාට", "ලාගේ", "ලට", "ලගේ", "ට", "ටත්", "ගේ", "ගෙන්")
# For each kind of text: the most n-grams to keep, and its weight in the mixture.
_LANGUAGE_MODELS = {
    "chat": (500_000, 0.26),
    "informal": (1_200_000, 0.24),
    "edited": (1_200_000, 0.2),
    "approved": (100_000, 0.15),
    "everyday": (100_000, 0.07),
    "written": (100_000, 0.06),
    "dialogue": (40_000, 0.03),
    "english": (60_000, 0.04),
}
# The weight of each kind of text among all words, and among those of formal text.
_WORD_WEIGHTS = {
    ("chat", "informal"): (0.57, 0.14),
    ("edited",): (0.32, 0.68),
    ("approved", "everyday", "dialogue"): (0.06, 0.01),
    ("written",): (0.04, 0.15),
    ("listed",): (0.01, 0.02),
}
_LABEL_WEIGHT = 4
_SINHALA_WORDS = 80_000
_ENGLISH_WORDS = 3_000
"""So many have counts of their own in the language model. The rest share those of their class."""


def learn(materials: TrainingData, slang: Slang, progress: Callable[[str], None]) -> ModelCounts:
    progress("Reading the text")
    texts = {
        name: [*map(tokens, getattr(materials, name))]
        for name in _LANGUAGE_MODELS
        if name != "approved"
    }
    texts["approved"] = [
        tokens(text) for example in materials.examples for text in example[1:] if text
    ]
    texts["listed"] = [*map(tokens, [*materials.words, *(word for _, word in materials.spellings)])]
    english = texts["english"]

    def gathered(*names: str) -> Text:
        return [line for name in names for line in texts[name]]

    progress("Folding misspellings into standard spelling")
    glossary = read_glossary(_HERE / "glossary.tsv")
    standard = standard_spellings(
        gathered("chat", "informal"),
        gathered("edited", "dialogue"),
        gathered("approved", "everyday", "written"),
    )
    standard |= {loan + ending: [loan, ending] for loan in glossary.loans for ending in _ON_LOANS}
    texts = {name: respell(text, standard) for name, text in texts.items()}
    sinhala, formality = _sinhala_words({names: gathered(*names) for names in _WORD_WEIGHTS})

    progress("Aligning the pairs")
    taught = word_pairs(materials.examples, glossary)
    taught.update(dict.fromkeys(labels("readings.tsv").items(), _LABEL_WEIGHT))
    spellings = Counter(
        (key_of(typed), " ".join(standard.get(word, [word]))) for typed, word in materials.spellings
    )
    latin = _latin_words(english, taught, glossary, slang)

    progress("Estimating language models")
    vocabulary = {
        *islice(sinhala, _SINHALA_WORDS),
        *islice(latin, _ENGLISH_WORDS),
        *glossary.loans.values(),
    }
    parts = [
        (language_model(texts[name], vocabulary, glossary.loans, size), weight)
        for name, (size, weight) in _LANGUAGE_MODELS.items()
        if any(texts[name])
    ]
    return ModelCounts(
        sinhala,
        formality,
        latin,
        mix(*zip(*parts, strict=True)),
        taught,
        spellings,
        Counter(),
        glossary,
        json.loads((_HERE / "weights.json").read_bytes()),
    )


def _sinhala_words(
    texts: Mapping[tuple[str, ...], Text],
) -> tuple[dict[str, float], dict[str, float]]:
    """The probability of each word, and its formality."""
    informal, *others, listed = (sinhala_only(count_words(text)) for text in texts.values())
    others.append(dict.fromkeys(listed, 1))
    overall, formal = (
        blend(*zip([informal, *others], weights, strict=True))
        for weights in zip(*_WORD_WEIGHTS.values(), strict=True)
    )
    # A word that only one commenter ever wrote is more often a slip than a word.
    words = [w for w in overall if informal.get(w, 0) > 1 or any(w in other for other in others)]
    return {w: overall[w] for w in words}, {w: log10(formal[w] / overall[w]) for w in words}


def _latin_words(
    english: Text, taught: Mapping[tuple[str, str], int], glossary: Glossary, slang: Slang
) -> dict[str, float]:
    """English words but not names, which are as likely to be Sinhala, and what references keep."""
    as_written = count_words(english)
    counts = latin_only(as_written)
    words = {w: n for w, n in counts.items() if n > 300 or (n > 2 and as_written[w] > n / 5)}
    in_glossary = dict.fromkeys((word for phrase in glossary for word in phrase.split()), 1)
    kept = {
        typed: count
        for (typed, text), count in taught.items()
        if typed == text
        and (
            typed in words
            or typed in in_glossary
            or not (glossary.resembling(typed) or slang(typed))
        )
    }
    return blend((words, 0.6), (kept, 0.25), (in_glossary, 0.15))
