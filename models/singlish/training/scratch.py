"""Builds a model's knowledge from nothing but text and pairs."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from math import log10
from pathlib import Path

from nivaradi.models.ngram.backoff import mix
from nivaradi.models.singlish.english import GRAMMAR
from nivaradi.models.singlish.glossary import Entry, Glossary, read_glossary
from nivaradi.models.singlish.reader import Slang, key_of
from nivaradi.models.singlish.training.corpus import tokens
from nivaradi.models.singlish.training.counts import (
    Text,
    blend,
    count_words,
    language_model,
    latin_only,
    sinhala_only,
    word_pairs,
)
from nivaradi.models.singlish.training.knowledge import Knowledge
from nivaradi.models.singlish.training.materials import Materials
from nivaradi.models.singlish.training.orthography import labels, respell, standard_spellings

_HERE = Path(__file__).parent
_LABEL_WEIGHT = 4
_SINHALA_WORDS = 80_000
_ENGLISH_WORDS = 3_000
"""So many have counts of their own in the language model. The rest share those of their class."""


def learn(materials: Materials, slang: Slang, progress: Callable[[str], None]) -> Knowledge:
    progress("Reading the text")
    chat, informal, edited, dialogue, english = (
        [*map(tokens, lines)]
        for lines in (
            materials.chat,
            materials.informal,
            materials.edited,
            materials.dialogue,
            materials.english,
        )
    )
    approved = [tokens(text) for example in materials.examples for text in example[1:] if text]
    listed = [tokens(word) for _, word in (*materials.spellings, *materials.dictionary)]

    progress("Folding misspellings into standard spelling")
    standard = standard_spellings([*chat, *informal], [*edited, *dialogue], approved)
    chat, informal, edited, dialogue, approved, listed = (
        respell(text, standard) for text in (chat, informal, edited, dialogue, approved, listed)
    )
    sinhala, formality = _sinhala_words([*chat, *informal], edited, [*approved, *dialogue], listed)

    progress("Aligning the pairs")
    glossary = read_glossary(_HERE / "glossary.tsv")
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
        (language_model(text, vocabulary, glossary.loans, size), weight)
        for text, size, weight in [
            (chat, 500_000, 0.3),
            (informal, 1_200_000, 0.27),
            (edited, 1_000_000, 0.2),
            (approved, 100_000, 0.14),
            (dialogue, 40_000, 0.05),
            (english, 60_000, 0.04),
        ]
        if any(text)
    ]
    return Knowledge(
        sinhala,
        formality,
        latin,
        mix(*zip(*parts, strict=True)),
        taught,
        spellings,
        Counter(),
        glossary,
        _dictionary(materials.dictionary, english, sinhala, glossary),
        json.loads((_HERE / "weights.json").read_bytes()),
    )


def _sinhala_words(
    informal: Text, edited: Text, approved: Text, listed: Text
) -> tuple[dict[str, float], dict[str, float]]:
    counts = [sinhala_only(count_words(text)) for text in (informal, edited, approved)]
    counts.append(sinhala_only(dict.fromkeys(count_words(listed), 1)))
    overall = blend(*zip(counts, (0.6, 0.33, 0.06, 0.01), strict=True))
    formal = blend(*zip(counts, (0.12, 0.85, 0.01, 0.02), strict=True))
    # A word that only one commenter ever wrote is more often a slip than a word.
    words = [w for w in overall if counts[0].get(w, 0) > 1 or any(w in c for c in counts[1:])]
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


def _dictionary(
    rows: Iterable[tuple[str, str]], english: Text, sinhala: Mapping[str, float], glossary: Glossary
) -> Glossary:
    """For each common English word outside the glossary, the meaning that people write most."""
    counts = count_words(english)
    meanings = defaultdict(list)
    for word, meaning in rows:
        is_wanted = len(word) > 3 and word not in glossary and word not in GRAMMAR
        if is_wanted and counts[word] > max(5, counts[word.title()]):
            meanings[word].append(meaning.removesuffix(" කරනවා").removesuffix(" වෙනවා"))
    dictionary = Glossary()
    for word, choices in meanings.items():
        # The commonest words of all are in many entries, and are seldom what is meant.
        likely = [choice for choice in choices if 2e-6 < sinhala.get(choice, 0) < 1e-3]
        if best := max(likely, key=sinhala.__getitem__, default=None):
            dictionary[word] = Entry((best,), (best,) if f"{best}ක්" in sinhala else ())
    return dictionary
