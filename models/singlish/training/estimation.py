"""Estimates a new model's vocabularies and language model from corpora."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import islice
from math import log10
from pathlib import Path

from nivaradi.models.ngram.backoff import mix
from nivaradi.models.singlish.candidates import key_of
from nivaradi.models.singlish.glossary import Glossary, read_glossary
from nivaradi.models.singlish.training.corpus import Text, tokens
from nivaradi.models.singlish.training.counting import (
    blend,
    count_words,
    language_model,
    latin_only,
    sinhala_only,
)
from nivaradi.models.singlish.training.data import Corpora
from nivaradi.models.singlish.training.model_counts import ModelCounts
from nivaradi.models.singlish.training.orthography import labels, respell, standard_spellings

_HERE = Path(__file__).parent
_ON_LOANS = ("ලා", "ලාට", "ලාගේ", "ලට", "ලගේ", "ට", "ටත්", "ගේ", "ගෙන්")
# For each kind of text: the most n-grams to keep, and its weight in the mixture.
_LANGUAGE_MODELS = {
    "chat": (450_000, 0.3),
    "informal": (950_000, 0.33),
    "edited": (1_000_000, 0.31),
    "english": (80_000, 0.06),
}
# The weight of each kind of text among all words, and among those of formal text.
_WORD_WEIGHTS = {
    ("chat", "informal"): (0.63, 0.2),
    ("edited",): (0.36, 0.78),
    ("listed",): (0.01, 0.02),
}
_LABEL_WEIGHT = 4
_SINHALA_WORDS = 80_000
_ENGLISH_WORDS = 3_000
"""So many have counts of their own in the language model. The rest share those of their class."""


def estimate_counts(
    corpora: Corpora, progress: Callable[[str], None]
) -> tuple[ModelCounts, dict[str, list[str]]]:
    """The counts, and the standard spelling of each word that has another."""
    progress("Reading the text")
    texts = {name: [*map(tokens, getattr(corpora, name))] for name in _LANGUAGE_MODELS}
    texts["listed"] = [*map(tokens, [*corpora.words, *(word for _, word in corpora.spellings)])]

    def gathered(*names: str) -> Text:
        return [line for name in names for line in texts[name]]

    progress("Folding misspellings into standard spelling")
    glossary = read_glossary(_HERE / "glossary.tsv")
    approved = [*map(tokens, corpora.standard)]
    standard = standard_spellings(gathered("chat", "informal"), texts["edited"], approved)
    standard |= {loan + ending: [loan, ending] for loan in glossary.loans for ending in _ON_LOANS}
    texts = {name: respell(text, standard) for name, text in texts.items()}
    sinhala, formality = _sinhala_words({names: gathered(*names) for names in _WORD_WEIGHTS})
    taught = Counter(dict.fromkeys(labels("readings.tsv").items(), _LABEL_WEIGHT))
    spellings = Counter(
        (key_of(typed), " ".join(standard.get(word, [word]))) for typed, word in corpora.spellings
    )
    latin = _latin_words(texts["english"], glossary)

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
    language = mix(*zip(*parts, strict=True))
    weights = json.loads((_HERE / "initial_weights.json").read_bytes())
    counts = ModelCounts(
        sinhala, formality, latin, language, taught, spellings, Counter(), glossary, weights
    )
    return counts, standard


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
    # A word that only one commenter ever wrote is more often a typo than a word.
    words = [w for w in overall if informal.get(w, 0) > 1 or any(w in other for other in others)]
    return {w: overall[w] for w in words}, {w: log10(formal[w] / overall[w]) for w in words}


def _latin_words(english: Text, glossary: Glossary) -> dict[str, float]:
    """English words but not names, which are as likely to be Sinhala."""
    as_written = count_words(english)
    counts = latin_only(as_written)
    words = {w: n for w, n in counts.items() if n > 300 or (n > 2 and as_written[w] > n / 5)}
    in_glossary = dict.fromkeys((word for phrase in glossary for word in phrase.split()), 1)
    return blend((words, 0.8), (in_glossary, 0.2))
