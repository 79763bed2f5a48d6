"""The first pass as counts and probabilities, which can be added to, written and read back."""

import json
import lzma
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
from marisa_trie import RecordTrie

from nivaradi.models.folder import MANIFEST, read_manifest
from nivaradi.models.ngram import trie
from nivaradi.models.ngram.backoff import BackoffModel, mix
from nivaradi.models.ngram.kneser_ney import estimate
from nivaradi.models.romanize import TypingStyle, romanize
from nivaradi.models.singlish import model as files
from nivaradi.models.singlish.candidates import key_of
from nivaradi.models.singlish.glossary import Glossary, write_glossary
from nivaradi.models.singlish.lexicon import SCALE, Lexicon, to_costs
from nivaradi.models.singlish.model import SinglishModel, save_arrays
from nivaradi.models.singlish.script import JOINER, is_sinhala, syllables
from nivaradi.models.singlish.symbols import MARKS
from nivaradi.models.singlish.training.channel import Channels, build_channel, learn_channel
from nivaradi.models.singlish.training.corpus import Pairs, Text
from nivaradi.models.singlish.training.counting import (
    blend,
    count_words,
    language_model,
    latin_only,
    sinhala_only,
)
from nivaradi.models.singlish.training.synthesis import keyboard_variants, on_keyboard

RULING = 10**9
"""A pair with this count says how its word is to be written, whatever else the model knows."""

_FORMAT_1_RULING = 1000
_LETTERS = ["", JOINER, *map(chr, range(0xD80, 0xE00))]
_WORD_CLASSES = [f"<{first}{last}>" for first in _LETTERS for last in _LETTERS]
_CAREFUL = TypingStyle(aspirates=True, half_nasals=True, final_yi="yi")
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
        if (folder / MANIFEST).exists() and read_manifest(folder).format_version == 1:
            for pair in [pair for pair, count in pairs[0].items() if count >= _FORMAT_1_RULING]:
                pairs[0][pair] = RULING
        words = [*sinhala, *english, *model.glossary.loans.values(), *MARKS, *_WORD_CLASSES]
        language = trie.read(folder / files.LANGUAGE, words)
        taught, listed, decoded = pairs
        glossary, weights = model.glossary, model.weights
        return cls(
            sinhala, formality, english, language, taught, listed, decoded, glossary, weights
        )

    def channels(self) -> Channels:
        """How syllables are typed: learnt from the word pairs, and from words typed by rule."""
        pairs = self.taught + self.listed + self.decoded
        # The channel is for spellings that are too rare to remember, so the frequent are damped.
        in_chat = {
            p: (4 * min(self.taught[p], 1000) + self.listed[p] / 8 + self.decoded[p]) ** 0.5
            for p in pairs
            if p[0].isalpha()
            and p[1] in self.sinhala
            and pairs[p] > self.listed[p] + (p in self.decoded)
        }
        common, random = [*islice(self.sinhala, 15_000)], Random(0)
        by_rule = Counter((romanize(word, _CAREFUL), word) for word in common)
        keyed = Counter(
            (key_of(on_keyboard(word, keyboard_variants(random), 0.2, random)), word)
            for word in common
        )
        formal = learn_channel(self.listed + by_rule, learn_channel(self.listed))
        chat = learn_channel(
            in_chat or by_rule, learn_channel(dict.fromkeys(self.taught, 1), formal)
        )
        return Channels(chat, learn_channel(keyed), formal)

    def with_text(self, text: Text, weight: float, max_ngrams: int = 500_000) -> "ModelCounts":
        """Interpolate new text into the vocabularies and the language model."""
        counts = count_words(text)
        if not any(word not in MARKS for word in counts):
            return self
        sinhala, latin = sinhala_only(counts), latin_only(counts)
        for word in [*latin]:
            # Otherwise one odd spelling would become a word, and no longer be read as a typo.
            if word not in self.english and word not in self.glossary and latin[word] < 2:
                del latin[word]
        vocabulary = {*self.language.words, *sinhala, *latin}
        own = language_model(text, vocabulary, self.glossary.loans, max_ngrams)
        return replace(
            self,
            sinhala=blend((self.sinhala, 1 - weight / 2), (sinhala, weight / 2)),
            english=blend((self.english, 1 - weight), (latin, weight)),
            language=mix([self.language, own], [1 - weight, weight]),
        )

    def write(self, folder: Path, channels: Channels) -> SinglishModel:
        """Write all of the first pass but its table of candidates, which needs the rest."""
        lexicon = Lexicon.build(self.sinhala, self.formality)
        save_arrays(lexicon, folder)
        save_arrays(build_channel(channels, lexicon), folder)
        trie.write(self.language, folder / files.LANGUAGE)
        in_syllables = estimate(map(syllables, self.sinhala), 4, max_ngrams=200_000)
        trie.write(in_syllables, folder / files.SINHALA_SPELLING)
        kept = [typed for typed, text in self.taught if not is_sinhala(text) and " " not in text]
        in_letters = estimate([*self.english, *kept * 5], 4, max_ngrams=40_000)
        trie.write(in_letters, folder / files.LATIN_SPELLING)
        costs = to_costs(np.array([*self.english.values()]))[:, None].tolist()
        RecordTrie("B", zip(self.english, costs, strict=True)).save(str(folder / files.ENGLISH))
        write_glossary(self.glossary.items(), folder / files.GLOSSARY)
        (folder / files.WEIGHTS).write_text(json.dumps(self.weights, indent=1) + "\n", "utf-8")
        with lzma.open(folder / _PAIRS, "wt", encoding="utf-8", newline="\n") as file:
            for pair in sorted({*self.taught, *self.listed, *self.decoded}):
                counts = self.taught[pair], self.listed[pair], self.decoded[pair]
                file.write("\t".join(map(str, [*pair, *counts])) + "\n")
        return SinglishModel.open(folder)
