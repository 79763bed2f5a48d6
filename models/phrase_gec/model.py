"""A trained phrase-based corrector, and the files of its model folder."""

import json
from pathlib import Path

import kenlm

from nivaradi.models import ngram
from nivaradi.models.folder import verify
from nivaradi.models.phrase_gec.class_lm import ClassLanguageModel
from nivaradi.models.phrase_gec.phrase_table import PhraseTable
from nivaradi.models.phrase_gec.segmentation import BpeSegmenter, Words
from nivaradi.models.phrase_gec.settings import Method, SpellingOrder
from nivaradi.models.phrase_gec.smt import FEATURES, PhraseBasedSystem
from nivaradi.models.phrase_gec.spelling import (
    FrequencySpeller,
    NoisyChannelSpeller,
    load_word_list,
)
from nivaradi.models.phrase_gec.stateful_features import StatefulFeatures

KIND = "phrase-gec"
FORMAT_VERSION = 1

WORD_MODEL, OPERATION_MODEL, WEIGHTS = "words.lm", "operations.lm", "weights.json"


class PhraseCorrector:
    def __init__(self, folder: Path) -> None:
        recipe = verify(folder, KIND, FORMAT_VERSION).recipe
        self.spelling_order = SpellingOrder(recipe["spelling"])
        self._segmenter = BpeSegmenter.load(folder)
        models = load_stateful_features(folder, ClassLanguageModel(folder), folder)
        self.spelling = load_spelling(
            Method(recipe["method"]), folder, self._segmenter, models.words
        )
        self._system = PhraseBasedSystem(PhraseTable.load(folder), models, load_weights(folder))

    def rewrite(self, words: Words) -> list[str]:
        return self._segmenter.decode(self._system.translate(self._segmenter.encode(words)), words)


def load_stateful_features(
    words: Path, classes: ClassLanguageModel | None, table: Path
) -> StatefulFeatures:
    """A table that comes from embeddings has seen no sentence pairs, so has no operation model."""
    operations = table / OPERATION_MODEL
    return StatefulFeatures(
        ngram.load(words / WORD_MODEL),
        classes,
        ngram.load(operations) if operations.exists() else None,
    )


def load_spelling(
    method: Method, word_list: Path, segmenter: BpeSegmenter, words: kenlm.Model
) -> FrequencySpeller:
    counts = load_word_list(word_list)
    if method is Method.PUBLISHED:
        return FrequencySpeller(counts)
    return NoisyChannelSpeller(counts, lambda text: words.score(" ".join(segmenter.encode(text))))


def load_weights(folder: Path) -> list[float]:
    by_name = json.loads((folder / WEIGHTS).read_bytes())
    return [by_name[name] for name in FEATURES]
