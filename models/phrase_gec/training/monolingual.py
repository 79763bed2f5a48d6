"""What is learnt from each corpus alone: embeddings, language models and a word list.

Each is built when it is first needed.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from nivaradi.models import ngram
from nivaradi.models.checkpoints import Checkpoints
from nivaradi.models.ngram import UNKNOWN, kneser_ney, trie
from nivaradi.models.phrase_gec import class_lm
from nivaradi.models.phrase_gec.model import WORD_MODEL, load_spelling
from nivaradi.models.phrase_gec.segmentation import BpeSegmenter, join
from nivaradi.models.phrase_gec.settings import MIN_COUNT, Method, PhraseGecSettings
from nivaradi.models.phrase_gec.spelling import FrequencySpeller, save_word_list
from nivaradi.models.phrase_gec.training.embeddings import Embeddings
from nivaradi.models.phrase_gec.training.skip_gram import embed, word_classes
from nivaradi.models.spelling.words import split

Lines = Callable[[], Sequence[str]]
"""Reads a corpus. Only a stage that is not yet finished calls it."""

_MERGES = 50_000
_LONGEST_SENTENCE = 150
_ORDER, _MAX_NGRAMS = 5, 30_000_000
_CLASS_ORDER, _MAX_CLASS_NGRAMS = 9, 3_000_000
_FEWEST_DIMENSIONS = 16
# The paper has a unigram for every ten sentences. The vector of a rarer phrase is mostly noise.
_SENTENCES_PER_PHRASE, _FEWEST_PHRASES = 10, 1000
_TEXT = "pieces.txt"


def learn_segmenter(
    stages: Checkpoints, settings: PhraseGecSettings, clean: Lines, faulty: Lines
) -> Path:
    def fill(folder: Path) -> None:
        clean_words, faulty_words = (
            list(islice(_shuffled_words(lines, settings.seed), settings.sentences))
            for lines in (clean, faulty)
        )
        BpeSegmenter.learn(clean_words, faulty_words, _MERGES).save(folder)

    return stages.run("truecasing and BPE", fill)


@dataclass
class MonolingualCorpus:
    name: str
    lines: Lines
    segmenter: Path
    stages: Checkpoints
    settings: PhraseGecSettings

    def sentences(self, limit: int | None = None) -> Iterator[list[str]]:
        """As pieces, in a shuffled order that is the same every time."""
        with (self._text / _TEXT).open(encoding="utf-8", newline="\n") as lines:
            yield from (line[:-1].split(" ") for line in islice(lines, limit))

    def embeddings(self, dimension: int) -> Embeddings:
        def fill(folder: Path) -> None:
            sample = list(self.sentences(self.settings.sentences))
            supported = max(len(sample) // _SENTENCES_PER_PHRASE, _FEWEST_PHRASES)
            limit = min(self.settings.phrases, supported)
            embed(sample, limit, dimension, self.settings.seed).save(folder)

        return Embeddings.load(self.stages.run(f"{self.name} embeddings", fill))

    def spelling(self, method: Method) -> FrequencySpeller:
        words = ngram.load(self.word_model / WORD_MODEL)
        return load_spelling(method, self.word_list, BpeSegmenter.load(self.segmenter), words)

    @cached_property
    def dimension(self) -> int:
        """With about as many dimensions as words, any mapping would fit."""
        counts = Counter(chain.from_iterable(self.sentences(min(self.settings.sentences, 50_000))))
        embedded = sum(count >= MIN_COUNT for count in counts.values())
        return min(self.settings.dimension, max(_FEWEST_DIMENSIONS, embedded // 4))

    @cached_property
    def word_model(self) -> Path:
        def fill(folder: Path) -> None:
            model = kneser_ney.estimate(self.sentences(), _ORDER, max_ngrams=_MAX_NGRAMS)
            trie.write(model, folder / WORD_MODEL)

        return self.stages.run(f"{self.name} 5-gram model", fill)

    @cached_property
    def class_model(self) -> Path:
        def fill(folder: Path) -> None:
            sample = list(self.sentences(self.settings.sentences))
            found = word_classes(sample, self.settings.seed)
            text = ([found.get(word, UNKNOWN) for word in sentence] for sentence in sample)
            model = kneser_ney.estimate(text, _CLASS_ORDER, max_ngrams=_MAX_CLASS_NGRAMS)
            class_lm.write(model, found, folder)

        return self.stages.run(f"{self.name} class model", fill)

    @cached_property
    def word_list(self) -> Path:
        def fill(folder: Path) -> None:
            save_word_list(chain.from_iterable(map(join, self.sentences())), folder)

        return self.stages.run(f"{self.name} word list", fill)

    @cached_property
    def _text(self) -> Path:
        def fill(folder: Path) -> None:
            encode = BpeSegmenter.load(self.segmenter).encode
            with (folder / _TEXT).open("w", encoding="utf-8", newline="\n") as file:
                for words in _shuffled_words(self.lines, self.settings.seed):
                    file.write(" ".join(encode(words)) + "\n")

        return self.stages.run(f"{self.name} text", fill)


def _shuffled_words(read: Lines, seed: int) -> Iterable[list[str]]:
    lines = read()
    shuffled = random.Random(seed).sample(lines, len(lines))
    return (words for words in map(split, shuffled) if 0 < len(words) <= _LONGEST_SENTENCE)
