"""Takes knowledge to a finished model: learns from unlabelled comments, tunes it, and writes it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from nivaradi.models.ngram.backoff import mix
from nivaradi.models.singlish.candidates import Slang
from nivaradi.models.singlish.lattice import FirstPass
from nivaradi.models.singlish.training.corpus import Text, tokens
from nivaradi.models.singlish.training.counts import (
    blend,
    count_words,
    language_model,
    latin_only,
)
from nivaradi.models.singlish.training.first_pass_weights import fit_weights
from nivaradi.models.singlish.training.knowledge import ModelCounts, Pairs
from nivaradi.models.singlish.training.labels import AlignedPair, label
from nivaradi.models.singlish.training.materials import TrainingData
from nivaradi.models.singlish.training.self_training import decode
from nivaradi.models.singlish.training.table import TableBuilder

_DECODED_WEIGHT = 0.15
_DECODED_NGRAMS = 250_000
_ENOUGH = 8
"""A Latin word that is kept this often gets counts of its own."""


def finish(
    knowledge: ModelCounts,
    materials: TrainingData,
    folder: Path,
    slang: Slang,
    progress: Callable[[str], None],
) -> None:
    comments = [*map(tokens, materials.comments)]
    typed = latin_only(count_words(comments))
    reader = _open_reader(knowledge, typed, folder, slang, progress)
    if comments:
        progress(f"Decoding {len(comments):,} comments")
        knowledge = _with_decoded(knowledge, *decode(reader, comments))
        reader = _open_reader(knowledge, typed, folder, slang, progress)
    if materials.tuning:
        progress("Tuning weights")
        both = ((tokens(typed), tokens(written)) for typed, written in materials.tuning)
        pairs = [
            AlignedPair(typed, written) for typed, written in both if len(typed) == len(written)
        ]
        labelled = [*label(FirstPass(reader), pairs)]
        weights = fit_weights(labelled, reader.model.language, knowledge.weights)
        knowledge = replace(knowledge, weights=weights)
        reader = _open_reader(knowledge, typed, folder, slang, progress)
    reader.write(folder)


def _open_reader(
    knowledge: ModelCounts,
    typed: Counter[str],
    folder: Path,
    slang: Slang,
    progress: Callable[[str], None],
) -> TableBuilder:
    progress("Learning how syllables are typed")
    reader = TableBuilder(knowledge.write(folder), slang, knowledge)
    progress("Working out the readings of frequent words")
    remembered: Counter[str] = Counter()
    for (key, _), count in knowledge.decoded.items():
        remembered[key] += count
    frequent = Counter({key: count for key, count in (typed | remembered).items() if count > 2})
    reader.fill(frequent + Counter(key for key, _ in knowledge.taught))
    return reader


def _with_decoded(knowledge: ModelCounts, text: Text, pairs: Pairs) -> ModelCounts:
    if not any(text):
        return knowledge
    kept = {word: n for word, n in latin_only(count_words(text)).items() if n >= _ENOUGH}
    language = language_model(
        text, {*knowledge.language.words, *kept}, knowledge.glossary.loans, _DECODED_NGRAMS
    )
    return replace(
        knowledge,
        english=blend((knowledge.english, 0.5), (kept, 0.5)),
        language=mix([knowledge.language, language], [1 - _DECODED_WEIGHT, _DECODED_WEIGHT]),
        decoded=knowledge.decoded + pairs,
    )
