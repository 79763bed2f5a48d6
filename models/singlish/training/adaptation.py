"""Adds a user's own pairs, text and glossary to what a model knows."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from nivaradi.models.ngram.backoff import mix
from nivaradi.models.singlish.glossary import Entry, Glossary
from nivaradi.models.singlish.reader import key_of
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.symbols import MARKS
from nivaradi.models.singlish.training.corpus import tokens
from nivaradi.models.singlish.training.counts import (
    blend,
    count_words,
    language_model,
    latin_only,
    sinhala_only,
    word_pairs,
)
from nivaradi.models.singlish.training.knowledge import Knowledge, Pairs
from nivaradi.models.singlish.training.materials import Example, Materials

_MOST_WEIGHT = 0.35
_HALF_WEIGHT_AT = 5_000
"""New text of so many words gets half of the most weight that any text gets."""
_NGRAMS = 500_000
_EXAMPLE_WEIGHT = 5
_RULING_WEIGHT = 1000
"""A pair of single words says how that word is to be written, whatever the model had learnt."""


def adapt(knowledge: Knowledge, materials: Materials, progress: Callable[[str], None]) -> Knowledge:
    progress("Aligning the pairs")
    glossary = Glossary(knowledge.glossary)
    entries = [*materials.glossary, *_english_only(materials.examples, knowledge)]
    for english, sinhala in entries:
        glossary[" ".join(map(key_of, english.split()))] = Entry((sinhala,), (sinhala,))
    taught = _taught(knowledge.taught, materials.examples, glossary)

    progress("Adding the new words to the language model")
    written = [text for example in materials.examples for text in example[1:] if text]
    text = [*map(tokens, [*materials.chat, *written, *(sinhala for _, sinhala in entries)])]
    counts = count_words(text)
    size = counts.total()
    weight = _MOST_WEIGHT * size / (size + _HALF_WEIGHT_AT)
    words = sinhala_only(counts)
    kept = latin_only(counts) + Counter(
        word for key in glossary.keys() - knowledge.glossary for word in key.split()
    )
    language = knowledge.language
    if size:
        vocabulary = {*language.words, *words, *kept}
        language = mix(
            [language, language_model(text, vocabulary, glossary.loans, _NGRAMS)],
            [1 - weight, weight],
        )
    return replace(
        knowledge,
        sinhala=blend((knowledge.sinhala, 1 - weight), (words, weight)),
        english=blend((knowledge.english, 1 - weight), (kept, weight)),
        language=language,
        taught=taught,
        glossary=glossary,
    )


def _english_only(examples: Iterable[Example], knowledge: Knowledge) -> list[tuple[str, str]]:
    """Pairs that translate an English word or phrase belong in the glossary."""
    entries = []
    for typed, translated, _ in examples:
        key = " ".join(map(key_of, typed.split()))
        if key in knowledge.glossary and is_sinhala(translated):
            entries.append((key, translated))
    return entries


def _taught(before: Pairs, examples: Iterable[Example], glossary: Glossary) -> Pairs:
    taught = before.copy()
    for example in examples:
        is_ruling = len([word for word in tokens(example.romanized) if word not in MARKS]) == 1
        for pair, count in word_pairs([example], glossary).items():
            taught[pair] += count * (_RULING_WEIGHT if is_ruling else _EXAMPLE_WEIGHT)
    return taught
