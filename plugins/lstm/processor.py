"""Serves a model that rewrites whole sentences, as edits that leave all but words in place."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from nivaradi.models.lstm.alignment import align
from nivaradi.models.lstm.model import LstmTranslator
from nivaradi.models.routing.origins import ENGLISH, WordOrigins
from nivaradi.plugins.lstm.words import clean, source_words
from nivaradi.processors import Draft, Edit, Findings, Language, Options, Token

_KIND = "translation"


class LstmTranslate:
    def __init__(self, translator: LstmTranslator) -> None:
        self._translator = translator

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        edits: list[list[Edit]] = [[] for _ in drafts]
        passages = []
        for at, draft in enumerate(drafts):
            for line in _lines(draft):
                from_glossary, rest = _apply_glossary(draft, line)
                edits[at] += from_glossary
                passages += [
                    (at, words)
                    for words in self._split_evenly(self._without_kept_words(rest, draft.options))
                ]
        translations = self._translator.translate([[*map(clean, words)] for _, words in passages])
        for (at, words), translation in zip(passages, translations, strict=True):
            edits[at] += _edits(drafts[at].text, words, translation)
        return [*map(Findings, edits)]

    def _without_kept_words(self, words: list[Token], options: Options) -> list[Token]:
        """The network cannot be told to keep a word, so it is not shown one that must stay."""
        kept = set(map(str.lower, options.words))
        words = [word for word in words if word.text.lower() not in kept]
        if not (options.keep_english and words):
            return words
        english = self._origins.likelihoods([word.text for word in words])[:, ENGLISH] == 1
        return [word for word, is_english in zip(words, english, strict=True) if not is_english]

    def _split_evenly(self, words: list[Token]) -> list[list[Token]]:
        """Even parts, none longer than the longest sentence that the network has learned."""
        parts = -(-len(words) // self._translator.longest_source)
        return [
            words[len(words) * n // parts : len(words) * (n + 1) // parts] for n in range(parts)
        ]

    @cached_property
    def _origins(self) -> WordOrigins:
        return WordOrigins.load()


def _lines(draft: Draft) -> Iterator[list[Token]]:
    """The words to translate on each line. Like a training pair, a line may be many sentences."""
    languages = {Language.SINGLISH}
    if draft.options.expected is Language.SINGLISH and not draft.options.keep_english:
        languages |= {Language.ENGLISH, Language.SINHALA}
    for is_translated, sentences in groupby(
        draft.sentences, lambda sentence: sentence.language in languages
    ):
        if is_translated:
            words = [word for each in sentences for word in source_words(draft.tokens_in(each))]
            breaks = [at for at in range(1, len(words)) if "\n" in _gap(draft.text, words, at)]
            yield from (words[start:end] for start, end in pairwise([0, *breaks, len(words)]))


def _apply_glossary(draft: Draft, words: list[Token]) -> tuple[list[Edit], list[Token]]:
    """An edit for each longest phrase in the glossary, and the words that remain."""
    glossary = {phrase.lower(): text for phrase, text in draft.options.glossary.items()}
    longest = max((len(phrase.split()) for phrase in glossary), default=0)
    edits: list[Edit] = []
    rest = []
    for at, word in enumerate(words):
        if edits and word.start < edits[-1].end:
            continue
        for last in reversed(words[at : at + longest]):
            if text := glossary.get(draft.text[word.start : last.end].lower()):
                edits.append(Edit(word.start, last.end, text, _KIND, "From the glossary."))
                break
        else:
            rest.append(word)
    return edits, rest


def _edits(text: str, words: list[Token], translation: list[str | None]) -> Iterator[Edit]:
    """A typed word that gets no word of its own joins a neighbour's edit, as in `price eka`."""
    if not translation:
        return
    assigned: dict[int, list[str]] = {}
    for at, word in zip(align([*map(clean, words)], translation), translation, strict=True):
        made = words[at].text if word is None or word == clean(words[at]) else word
        assigned.setdefault(at, []).append(made)
    breaks = [at for at in range(1, len(words)) if not _gap(text, words, at).isspace()]
    for first, stop in pairwise([0, *breaks, len(words)]):
        owners = [at for at in range(first, stop) if at in assigned]
        for at, (start, end) in zip(owners, pairwise([first, *owners[1:], stop]), strict=False):
            span = words[start].start, words[end - 1].end
            yield Edit(*span, " ".join(assigned[at]), _KIND, "Translated with its sentence.")


def _gap(text: str, words: list[Token], before: int) -> str:
    return text[words[before - 1].end : words[before].start]
