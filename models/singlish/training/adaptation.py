"""Adds a user's own pairs, text and glossary to what a model knows."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from nivaradi.models.ngram.backoff import mix
from nivaradi.models.singlish.candidates import key_of
from nivaradi.models.singlish.glossary import Glossary, GlossaryEntry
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
from nivaradi.models.singlish.training.knowledge import RULING, ModelCounts, Pairs
from nivaradi.models.singlish.training.materials import SentencePair, TrainingData

_MOST_WEIGHT = 0.35
_HALF_WEIGHT_AT = 5_000
"""New text of so many words gets half of the most weight that any text gets."""
_NGRAMS = 500_000
_EXAMPLE_WEIGHT = 5


def adapt(
    knowledge: ModelCounts, materials: TrainingData, progress: Callable[[str], None]
) -> ModelCounts:
    progress("Aligning the pairs")
    english = _english_only(knowledge)
    entries = [(_key(phrase), sinhala) for phrase, sinhala in materials.glossary]
    # A pair that translates an English word or phrase belongs in the glossary.
    for typed, translated, _ in materials.examples:
        if _key(typed) in english and is_sinhala(translated):
            entries.append((_key(typed), translated))
    glossary = Glossary(knowledge.glossary)
    for key, sinhala in entries:
        glossary[key] = GlossaryEntry(
            (sinhala,), (sinhala,), (), glossary.get(key, GlossaryEntry()).loan
        )
    kept_whole = (SentencePair(key, transliterated=key) for key, _ in entries)
    taught = _taught(knowledge.taught, [*materials.examples, *kept_whole], english)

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


def _key(phrase: str) -> str:
    return " ".join(map(key_of, phrase.split()))


def _english_only(knowledge: ModelCounts) -> set[str]:
    """English words and phrases, less those such as `one` that are also typed for Sinhala."""
    pairs = knowledge.taught + knowledge.decoded
    sinhala = {key for (key, text), n in pairs.items() if is_sinhala(text) and n > pairs[key, key]}
    return {*knowledge.english, *knowledge.glossary} - sinhala


def _taught(before: Pairs, examples: Iterable[SentencePair], english: set[str]) -> Pairs:
    taught, rulings = before.copy(), dict[str, str]()
    for example in examples:
        pairs = word_pairs([example], english)
        if sum(word not in MARKS for word in tokens(example.romanized)) == 1:
            rulings.update(pairs.keys())
        taught.update({pair: _EXAMPLE_WEIGHT * count for pair, count in pairs.items()})
    # Only a ruling may reach a ruling's count, and a word's latest replaces its earlier ones.
    for (key, text), count in taught.items():
        if rulings.get(key) == text:
            taught[key, text] = RULING
        elif key in rulings or before[key, text] < RULING:
            taught[key, text] = min(count, RULING - 1)
    return taught
