"""Self-training: decodes unlabelled comments, to count their spellings and context."""

from collections import Counter
from dataclasses import replace

from nivaradi.models.ngram.backoff import mix
from nivaradi.models.singlish.candidates import CandidateGenerator
from nivaradi.models.singlish.lattice import FirstPass
from nivaradi.models.singlish.training.corpus import Pairs, Text
from nivaradi.models.singlish.training.counting import (
    blend,
    count_words,
    language_model,
    latin_only,
)
from nivaradi.models.singlish.training.model_counts import ModelCounts

_BATCH = 2000
_WEIGHT, _NGRAMS = 0.17, 250_000
_ENOUGH = 8
"""A Latin word that is kept this often gets counts of its own."""
_MAX_UNKNOWN = 0.25
"""With a greater share of unknown words, a comment is in another language or in none."""


def with_decoded(counts: ModelCounts, text: Text, pairs: Pairs) -> ModelCounts:
    """Add what `decode` gave."""
    if not any(text):
        return counts
    kept = {word: n for word, n in latin_only(count_words(text)).items() if n >= _ENOUGH}
    own = language_model(text, {*counts.language.words, *kept}, counts.glossary.loans, _NGRAMS)
    return replace(
        counts,
        english=blend((counts.english, 0.5), (kept, 0.5)),
        language=mix([counts.language, own], [1 - _WEIGHT, _WEIGHT]),
        decoded=counts.decoded + pairs,
    )


def decode(generator: CandidateGenerator, comments: Text) -> tuple[list[list[str]], Pairs]:
    """The comments as the model reads them, and what each typed word became."""
    language, first_pass = generator.model.language, FirstPass(generator)
    decoded, pairs = [], Counter[tuple[str, str]]()
    for start in range(0, len(comments), _BATCH):
        for path in map(first_pass.decode, first_pass.lattices(comments[start : start + _BATCH])):
            chosen = [(s, s.candidates[i]) for s, i in zip(path.slots, path.choices, strict=True)]
            words = [word for _, c in chosen if c.words for word in c.text.split()]
            if sum(word not in language for word in words) <= _MAX_UNKNOWN * len(words) + 1:
                decoded.append(words)
                pairs.update(
                    (slot.key, c.text) for slot, c in chosen if slot.key and slot.span == 1
                )
    return decoded, pairs
