"""What training learns, in a form that can be added to, and how it becomes a model's files."""

import json
import lzma
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from marisa_trie import RecordTrie, Trie

from nivaradi.models.ngram import trie
from nivaradi.models.ngram.backoff import BackoffModel
from nivaradi.models.ngram.kneser_ney import estimate
from nivaradi.models.romanize import Habit, romanize
from nivaradi.models.singlish import model as files
from nivaradi.models.singlish.glossary import Glossary, write_glossary
from nivaradi.models.singlish.lexicon import SCALE, Lexicon, to_costs
from nivaradi.models.singlish.model import SinglishModel, save_arrays
from nivaradi.models.singlish.script import JOINER, is_sinhala, syllables
from nivaradi.models.singlish.symbols import MARKS
from nivaradi.models.singlish.training.channel import build_channel, learn_channel

Pairs = Counter[tuple[str, str]]
"""Counts of (a key as typed, the words that it stood for)."""

RULING = 1000
"""A pair with this count says how its word is to be written, whatever else the model knows."""

_LETTERS = ["", JOINER, *map(chr, range(0xD80, 0xE00))]
_WORD_CLASSES = [f"<{first}{last}>" for first in _LETTERS for last in _LETTERS]
_CAREFUL = Habit(aspirates=True, half_nasals=True, final_yi="yi")
_PAIRS = "pairs.tsv.xz"


@dataclass
class ModelCounts:
    sinhala: dict[str, float]  # P(word)
    formality: dict[str, float]  # log10 of P(word) in formal text over P(word)
    english: dict[str, float]  # P(word), with every Latin word of the language model
    language: BackoffModel
    taught: Pairs  # from sentences with references
    listed: Pairs  # from word lists
    decoded: Pairs  # from the model's own output on unlabelled text
    glossary: Glossary
    weights: dict[str, float]

    @classmethod
    def recover(cls, folder: Path) -> "ModelCounts":
        """Read it back from a model, so that adapting needs none of the original text."""
        model = SinglishModel.open(folder)
        sinhala, formality = model.lexicon.words()
        english = {word: 10 ** (-cost / SCALE) for word, (cost,) in model.english.items()}
        pairs: list[Pairs] = [Counter(), Counter(), Counter()]
        with lzma.open(folder / _PAIRS, "rt", encoding="utf-8") as file:
            for typed, text, *counts in (line.split("\t") for line in file):
                for counter, count in zip(pairs, map(int, counts), strict=True):
                    if count:
                        counter[typed, text] = count
        words = [*sinhala, *english, *model.glossary.loans.values(), *MARKS, *_WORD_CLASSES]
        language = trie.read(folder / files.LANGUAGE, words)
        taught, listed, decoded = pairs
        glossary, weights = model.glossary, model.weights
        return cls(
            sinhala, formality, english, language, taught, listed, decoded, glossary, weights
        )

    def write(self, folder: Path) -> SinglishModel:
        """Write all of a model but its table of readings, which needs the rest."""
        lexicon = Lexicon.build(self.sinhala, self.formality)
        save_arrays(lexicon, folder)
        pairs = self.taught + self.listed + self.decoded
        # The channel is for spellings that are too rare to remember, so the frequent are damped.
        spellings = [pair for pair in pairs if pair[0].isalpha() and pair[1] in self.sinhala]
        in_chat = {
            p: (4 * self.taught[p] + self.listed[p] / 8 + self.decoded[p]) ** 0.5 for p in spellings
        }
        by_rule = Counter((romanize(w, _CAREFUL), w) for w in islice(self.sinhala, 20_000))
        formal = learn_channel(self.listed + by_rule, learn_channel(self.listed))
        chat = learn_channel(in_chat, learn_channel(self.taught + self.listed, formal))
        save_arrays(build_channel(chat, formal, lexicon), folder)

        trie.write(self.language, folder / files.LANGUAGE)
        in_syllables = estimate(map(syllables, self.sinhala), 4, max_ngrams=200_000)
        trie.write(in_syllables, folder / files.SINHALA_SPELLING)
        kept = [typed for typed, text in self.taught if not is_sinhala(text) and " " not in text]
        in_letters = estimate([*self.english, *kept * 5], 4, max_ngrams=40_000)
        trie.write(in_letters, folder / files.LATIN_SPELLING)
        costs = to_costs(np.array([*self.english.values()]))[:, None].tolist()
        RecordTrie("B", zip(self.english, costs, strict=True)).save(str(folder / files.ENGLISH))
        write_glossary(self.glossary.items(), folder / files.GLOSSARY)
        (folder / files.WEIGHTS).write_text(json.dumps(self.weights, indent=1) + "\n")
        with lzma.open(folder / _PAIRS, "wt", encoding="utf-8") as file:
            for pair in sorted(pairs):
                counts = self.taught[pair], self.listed[pair], self.decoded[pair]
                print(*pair, *counts, sep="\t", file=file)
        for name in (files.CANDIDATES, files.NEIGHBOURS):
            Trie().save(str(folder / name))
        return SinglishModel.open(folder)
