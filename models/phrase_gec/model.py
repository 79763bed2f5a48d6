"""A trained corrector, as its folder holds it."""

import json
from pathlib import Path

import kenlm

from nivaradi.models import ngram
from nivaradi.models.folder import verify
from nivaradi.models.phrase_gec.classes import ClassModel
from nivaradi.models.phrase_gec.context import ContextModel
from nivaradi.models.phrase_gec.settings import Method, SpellingOrder
from nivaradi.models.phrase_gec.spelling import SpellingInContext, SpellingPass, load_word_list
from nivaradi.models.phrase_gec.system import FEATURES, System
from nivaradi.models.phrase_gec.table import PhraseTable
from nivaradi.models.phrase_gec.text import Segmenter, Words

KIND = "phrase-gec"
FORMAT_VERSION = 1

WORD_MODEL, OPERATION_MODEL, WEIGHTS = "words.lm", "operations.lm", "weights.json"


class PhraseCorrector:
    def __init__(self, folder: Path) -> None:
        recipe = verify(folder, KIND, FORMAT_VERSION).recipe
        self.spelling_order = SpellingOrder(recipe["spelling"])
        self._segmenter = Segmenter.load(folder)
        models = load_context(folder, ClassModel(folder), folder)
        self.spelling = load_spelling(
            Method(recipe["method"]), folder, self._segmenter, models.words
        )
        self._system = System(PhraseTable.load(folder), models, load_weights(folder))

    def rewrite(self, words: Words) -> list[str]:
        return self._segmenter.decode(self._system.translate(self._segmenter.encode(words)), words)


def load_context(words: Path, classes: ClassModel | None, table: Path) -> ContextModel:
    """A table that comes from embeddings has seen no sentence pairs, so has no operation model."""
    operations = table / OPERATION_MODEL
    return ContextModel(
        ngram.load(words / WORD_MODEL),
        classes,
        ngram.load(operations) if operations.exists() else None,
    )


def load_spelling(
    method: Method, word_list: Path, segmenter: Segmenter, words: kenlm.Model
) -> SpellingPass:
    counts = load_word_list(word_list)
    if method is Method.PUBLISHED:
        return SpellingPass(counts)
    return SpellingInContext(counts, lambda text: words.score(" ".join(segmenter.encode(text))))


def load_weights(folder: Path) -> list[float]:
    by_name = json.loads((folder / WEIGHTS).read_bytes())
    return [by_name[name] for name in FEATURES]
