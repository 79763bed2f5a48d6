"""Singlish to Sinhala: decodes each text, rescores its doubtful words, then translates English."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from math import prod
from typing import NamedTuple

import numpy as np

from nivaradi.models.singlish.candidates import Candidate, CandidateGenerator, key_of
from nivaradi.models.singlish.endings import attach, join, takes_ending
from nivaradi.models.singlish.glossary import GlossaryEntry
from nivaradi.models.singlish.lattice import BestPath, FirstPass, WordLattice, is_typed, make_slot
from nivaradi.models.singlish.rescoring import Rescorer
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.segment import TRANSLATION, TRANSLITERATION, Segment
from nivaradi.models.singlish.styles import NO_SHIFTS, STYLES
from nivaradi.models.singlish.translation import FUNCTION_WORDS, EnglishTranslator

_BATCH = 3000
"""Tokens that are rescored together. Their arrays then fit the processor's cache."""


class EnglishMode(Enum):
    """What becomes of English words."""

    TRANSLATE = auto()
    KEEP = auto()
    SPELL = auto()


class UserGlossary(NamedTuple):
    entries: Mapping[tuple[str, ...], str] = {}
    """The `key_of` each word of a phrase, and what that phrase must become."""
    lengths: Mapping[str, Sequence[int]] = {}
    """For each first word, the lengths of its phrases, the longest first."""

    @classmethod
    def of(cls, entries: Mapping[tuple[str, ...], str]) -> "UserGlossary":
        lengths: dict[str, set[int]] = {}
        for phrase in entries:
            lengths.setdefault(phrase[0], set()).add(len(phrase))
        return cls(entries, {word: sorted(own, reverse=True) for word, own in lengths.items()})

    def matches(self, tokens: Sequence[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
        keys, start = [key_of(token) if is_typed(token) else token for token in tokens], 0
        while start < len(keys):
            phrases = (tuple(keys[start : start + n]) for n in self.lengths.get(keys[start], ()))
            if phrase := next(filter(self.entries.__contains__, phrases), ()):
                yield start, phrase
            start += len(phrase) or 1


class TypedPassage(NamedTuple):
    tokens: Sequence[str]
    """Words in either script, and `symbols`. There is at least one."""
    mode: EnglishMode = EnglishMode.TRANSLATE
    glossary: UserGlossary = UserGlossary()
    is_english: bool = False
    """An English sentence is translated as a whole, or else left alone."""


class Conversion(NamedTuple):
    changes: list[Segment]
    confidence: float
    """The chance that every word is right, those that were left as typed included."""


class Converter:
    def __init__(self, generator: CandidateGenerator) -> None:
        self._generator, self._calibration = generator, generator.model.calibration
        self.first_pass, self.rescorer = FirstPass(generator), Rescorer(generator.model)
        self._translator = EnglishTranslator(generator)

    def convert(self, passages: Sequence[TypedPassage]) -> list[Conversion]:
        lattices = self.first_pass.lattices([passage.tokens for passage in passages])
        pinned = [*map(self._pin, passages, lattices)]
        paths = [*map(self.first_pass.decode, lattices)]
        return [*map(self._finish, passages, paths, self.segments(paths), pinned)]

    def segments(self, paths: Sequence[BestPath]) -> Iterator[list[Segment]]:
        """The words of each path, after rescoring."""
        for batch in batches(paths, _BATCH):
            orders, evidence, is_word = self.rescorer.rescore(batch)
            scores = np.where(is_word, self._calibration.chances(evidence), 1).tolist()
            end = 0
            for path in batch:
                start, end = end, end + len(path.slots)
                yield _segments(path, orders[start:end], scores[start:end])

    def _pin(self, passage: TypedPassage, lattice: WordLattice) -> dict[str, GlossaryEntry]:
        """Make the user's entries the only candidates for their words, to be translated later."""
        own, glossary = {}, passage.glossary
        for start, phrase in glossary.matches(passage.tokens) if glossary.entries else ():
            name, text = "_".join(phrase), glossary.entries[phrase]
            # An English noun keeps its grammar: `price ekata` ends as the user's word does.
            is_noun = text and phrase[-1] in self._generator.model.glossary
            own[name] = GlossaryEntry((text,), (text,) if is_noun else ())
            only = Candidate(name, self._generator.lm_words(text)[0], 0, NO_SHIFTS)
            typed = passage.tokens[start]
            lattice.slots[start] = make_slot(typed, "", lattice.style, len(phrase), [only])
            for position in (start - 1, start):
                lattice.joins.pop(position, None)
        return own

    def _finish(
        self,
        passage: TypedPassage,
        path: BestPath,
        words: list[Segment],
        own: dict[str, GlossaryEntry],
    ) -> Conversion:
        has_english = passage.mode is not EnglishMode.KEEP and any(w.english for w in words)
        translates = has_english and passage.mode is EnglishMode.TRANSLATE
        if own or translates:
            words = self._translator.translate(words, passage.tokens, own, only_own=not translates)
        if has_english and passage.mode is EnglishMode.SPELL:
            words = self._translator.spell(words)
        elif passage.is_english and not own and any(w.english in FUNCTION_WORDS for w in words):
            return Conversion([], 1.0)
        written = _write_out(words, STYLES[path.style].is_formal)
        return Conversion([w for w in written if w.kind], prod([w.score for w in written]))


def batches(paths: Sequence[BestPath], slots: int) -> Iterator[Sequence[BestPath]]:
    """Runs of paths, each just long enough to have so many slots."""
    start = size = 0
    for end, path in enumerate(paths, 1):
        size += len(path.slots)
        if size >= slots or end == len(paths):
            yield paths[start:end]
            start, size = end, 0


def _segments(
    path: BestPath, orders: Sequence[Sequence[int]], scores: Sequence[float]
) -> list[Segment]:
    words, end = [], 0
    for slot, order, score in zip(path.slots, orders, scores, strict=True):
        start, end, typed, candidates = end, end + slot.span, slot.typed, slot.candidates
        text, others = candidates[order[0]].text, tuple[str, ...]()
        if len(order) > 1:
            others = _alternatives([candidates[index].text for index in order[1:]], typed)
        if " " in text:
            for part in text.split():
                shown = typed[: len(part)] if typed.lower().startswith(part) else part
                english = part if part.isascii() and not part.isdigit() else ""
                words.append(Segment(start, end, shown, english, TRANSLITERATION, others, score))
                score = 1.0
        elif is_sinhala(text):
            kind = "" if text == typed else TRANSLITERATION
            words.append(Segment(start, end, text, "", kind, others, score))
        else:
            english = text if is_typed(typed) else ""
            words.append(Segment(start, end, typed, english, "", others, score))
    return words


def _alternatives(texts: Sequence[str], typed: str) -> tuple[str, ...]:
    shown = [join(t.split()) if " " in t else typed if t.isascii() else t for t in texts]
    return tuple(dict.fromkeys(shown))


def _write_out(words: Sequence[Segment], is_formal: bool) -> list[Segment]:
    """Put the parts of one token together, and each detached ending on its word."""
    written = list(words[:1])
    for word in words[1:]:
        last = written[-1]
        if word.start < last.end:
            text = join([last.text, word.text], is_formal)
            others = word.alternatives if last.kind == word.kind == TRANSLITERATION else ()
        elif word.kind and takes_ending(last.text, word.text, is_formal):
            text = attach(last.text, word.text)
            others = tuple(other + word.text for other in last.alternatives if is_sinhala(other))
        else:
            written.append(word)
            continue
        kind = TRANSLATION if last.kind == TRANSLATION else word.kind
        others = tuple(other for other in others if other != text)
        score, method = last.score * word.score, last.method or word.method
        written[-1] = Segment(last.start, word.end, text, "", kind, others, score, method)
    return written
