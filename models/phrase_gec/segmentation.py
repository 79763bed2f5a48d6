"""Truecasing and byte-pair encoding (Sennrich et al. 2016): words to subword pieces, and back."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self

from tokenizers import Tokenizer
from tokenizers.models import BPE
from tokenizers.pre_tokenizers import WhitespaceSplit
from tokenizers.trainers import BpeTrainer

from nivaradi.models.spelling.words import STAND_IN, capitalized

Words = Sequence[str]

JOINER = "@@"
"""Starts each piece of a word but the first."""

_WORD_START = "▁"
_OPENERS = frozenset("\"'“‘([")
_LONGEST_SPLIT_WORD = 40


class BpeSegmenter:
    def __init__(self, usual_case: dict[str, str], capitalizes: bool, bpe: Tokenizer) -> None:
        self._usual_case = usual_case
        self._capitalizes = capitalizes
        self._bpe = bpe
        self._pieces = lru_cache(maxsize=2**18)(self._split)

    @classmethod
    def learn(cls, clean: Sequence[Words], faulty: Sequence[Words], merges: int) -> Self:
        """Case comes from the clean text, where the start of a sentence does not force it."""
        inner = Counter(chain.from_iterable(words[_first(words) + 1 :] for words in clean))
        usual_case = {word.lower(): word for word, _ in reversed(inner.most_common())}
        lower_starts = sum(words[_first(words)].islower() for words in clean)
        bpe = Tokenizer(BPE())
        segmenter = cls(usual_case, 2 * lower_starts < len(clean), bpe)
        bpe.pre_tokenizer = WhitespaceSplit()
        lines = (
            "".join(f" {_WORD_START}{word}" for word in segmenter._truecased(words))
            for words in chain(clean, faulty)
        )
        trainer = BpeTrainer(vocab_size=merges, min_frequency=2, show_progress=False)
        bpe.train_from_iterator(lines, trainer)
        return segmenter

    @classmethod
    def load(cls, folder: Path) -> Self:
        case = json.loads((folder / "case.json").read_bytes())
        bpe = Tokenizer.from_file(str(folder / "bpe.json"))
        return cls(case["usual"], case["capitalizes"], bpe)

    def save(self, folder: Path) -> None:
        case = {"usual": self._usual_case, "capitalizes": self._capitalizes}
        (folder / "case.json").write_text(json.dumps(case), "utf-8")
        self._bpe.save(str(folder / "bpe.json"), pretty=False)

    def encode(self, words: Words) -> list[str]:
        return list(chain.from_iterable(map(self._pieces, self._truecased(words))))

    def decode(self, pieces: Words, original: Words) -> list[str]:
        """The words, with a capital first if `original` has one or the clean text mostly does."""
        words = join(pieces)
        lowered = words and words[at := _first(words)].islower()
        if lowered and (self._capitalizes or original[_first(original)][0].isupper()):
            words[at] = capitalized(words[at])
        return words

    def _truecased(self, words: Words) -> Words:
        cased = list(words)
        # A word with a capital past its first letter has a case of its own.
        if cased and (word := cased[at := _first(cased)])[1:] == word[1:].lower():
            cased[at] = self._usual_case.get(word.lower(), word)
        return cased

    def _split(self, word: str) -> tuple[str, ...]:
        if word == STAND_IN or len(word) > _LONGEST_SPLIT_WORD:
            return (word,)
        pieces = [token.value for token in self._bpe.model.tokenize(_WORD_START + word)]
        # The encoder drops any character that it has never seen.
        if "".join(pieces) != _WORD_START + word:
            return (word,)
        first, *rest = filter(None, [pieces[0][1:], *pieces[1:]])
        return (first, *(JOINER + piece for piece in rest))


def join(pieces: Iterable[str]) -> list[str]:
    return " ".join(pieces).replace(f" {JOINER}", "").split()


def _first(words: Words) -> int:
    return next((at for at, word in enumerate(words) if word not in _OPENERS), 0)
