"""Says the English of a text in Sinhala, where that can be done well."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from nivaradi.models.decoder import Arc, Decoder
from nivaradi.models.singlish import inflection
from nivaradi.models.singlish.glossary import Entry
from nivaradi.models.singlish.reader import Reader
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.symbols import NUMBER

# Words that hold an English clause together. Word for word, such a clause would be salad.
GRAMMAR = frozenset(
    [
        "a",
        "about",
        "am",
        "an",
        "are",
        "aren't",
        "as",
        "at",
        "be",
        "been",
        "being",
        "by",
        "can",
        "can't",
        "cant",
        "could",
        "did",
        "didn't",
        "didnt",
        "do",
        "does",
        "doesn't",
        "doesnt",
        "don't",
        "dont",
        "for",
        "from",
        "had",
        "has",
        "have",
        "he",
        "her",
        "him",
        "his",
        "how",
        "i",
        "i'll",
        "i'm",
        "i've",
        "if",
        "im",
        "in",
        "into",
        "is",
        "isn't",
        "it",
        "it's",
        "its",
        "me",
        "must",
        "my",
        "not",
        "of",
        "our",
        "shall",
        "she",
        "should",
        "than",
        "that",
        "that's",
        "thats",
        "the",
        "their",
        "them",
        "there",
        "these",
        "they",
        "this",
        "those",
        "to",
        "u",
        "ur",
        "us",
        "was",
        "we",
        "were",
        "what",
        "when",
        "where",
        "which",
        "who",
        "whom",
        "will",
        "with",
        "without",
        "won't",
        "would",
        "you",
        "you're",
        "your",
    ]
)
_LONGEST_RUN = 5
_UNITS = {"day", "week", "month", "year", "hour", "minute", "mints", "seconds", "rupees", "million"}
_NEXT_CHOICE = -0.8
_RARITY_FORGIVEN = 0.6
"""The glossary has judged its choices already, so context counts for more than frequency."""


class Word(Struct, gc=False):
    """A word of the first search's path. Several can come from one token."""

    start: int
    end: int
    text: str
    """As it will be written."""
    english: str = ""
    """For an English word, its spelling in the dictionary."""
    kind: str = ""
    """The kind of edit, once it differs from what was typed."""
    alternatives: tuple[str, ...] = ()


class _Term(Struct, gc=False):
    """English words that have one entry, if any."""

    words: Sequence[Word]
    entry: Entry | None
    is_plural: bool = False


class Translator:
    def __init__(self, reader: Reader, decoder: Decoder) -> None:
        self._reader, self._decoder = reader, decoder
        self._glossary = reader.model.glossary

    def translate(
        self, words: Sequence[Word], own: Mapping[str, Entry], only_own: bool
    ) -> list[Word]:
        """`own` is the user's glossary, which goes before the model's."""
        terms: list[_Term] = []
        for is_english, group in groupby(words, key=lambda word: bool(word.english)):
            run = list(group)
            found = self._terms(run, own, only_own) if is_english else None
            terms += found or [_Term([word], None) for word in run]

        slots, index = [], 0
        while index < len(terms):
            covered, choices = _choices(terms, index)
            last = terms[index + covered - 1].words[-1]
            slots.append((terms[index].words[0], last, choices))
            index += covered

        chosen = [choices[:1] for _, _, choices in slots]
        if any(len(choices) > 1 for _, _, choices in slots):
            lattice = [
                self._arcs(choices or [first.english or first.text]) for first, _, choices in slots
            ]
            chosen = [[arc.text] for arc in self._decoder.best(lattice)]
        return [
            Word(
                first.start,
                last.end,
                text[0],
                "",
                "translation",
                tuple(c for c in choices if c != text[0]),
            )
            if choices
            else first
            for (first, last, choices), text in zip(slots, chosen, strict=True)
        ]

    def _terms(self, run: list[Word], own: Mapping[str, Entry], only_own: bool) -> list[_Term]:
        terms = list(self._segment(run, own))
        is_clause = len(terms) > _LONGEST_RUN or (
            len(terms) > 1
            and any(term.words[0].english in GRAMMAR and not term.entry for term in terms)
        )
        for term in terms:
            if (only_own or is_clause) and term.words[0].english not in own:
                term.entry = None
        return [
            part
            for term in terms
            for part in (
                [term]
                if term.entry and term.entry.plain
                else [_Term([w], None) for w in term.words]
            )
        ]

    def _segment(self, run: list[Word], own: Mapping[str, Entry]) -> Iterator[_Term]:
        """Take the longest entry at each word."""
        start = 0
        while start < len(run):
            phrase, end = run[start].english, start + 1
            term = _Term(run[start:end], own[phrase]) if phrase in own else self._single(run[start])
            while phrase in self._glossary.phrase_starts and end < len(run):
                if run[end].english in own or run[start].english in own:
                    break
                phrase, end = f"{phrase} {run[end].english}", end + 1
                if phrase in self._glossary:
                    term = _Term(run[start:end], self._glossary[phrase])
            yield term
            start += len(term.words)

    def _single(self, word: Word) -> _Term:
        model = self._reader.model
        # The dictionary would translate names too, so it is only for words without a capital.
        sources = [model.glossary, model.dictionary] if word.text.islower() else [model.glossary]
        for source in sources:
            for stem, ending in _stems(word.english):
                if stem in source:
                    return _Term([word], source[stem], ending.endswith("s"))
        if word.text.islower() and word.english not in GRAMMAR and len(word.english) > 3:
            # Sinhala may have borrowed it.
            for reading in filter(is_sinhala, word.alternatives):
                if reading in model.language:
                    return _Term([word], Entry((reading,)))
        return _Term([word], None)

    def _arcs(self, choices: Sequence[str]) -> list[Arc]:
        shown = map(self._reader.shown, choices)
        return [
            Arc(text, words, _NEXT_CHOICE * place - _RARITY_FORGIVEN * alone)
            for place, (text, (words, alone)) in enumerate(zip(choices, shown, strict=True))
        ]


def _stems(word: str) -> Iterator[tuple[str, str]]:
    yield word, ""
    for ending, restored in [
        ("s", ""),
        ("es", ""),
        ("ies", "y"),
        ("ed", ""),
        ("ed", "e"),
        ("ing", ""),
        ("ing", "e"),
    ]:
        if word.endswith(ending) and len(word) > len(ending) + 1 and word not in GRAMMAR:
            yield word.removesuffix(ending) + restored, ending


def _choices(terms: Sequence[_Term], index: int) -> tuple[int, list[str]]:
    """How many terms are said together from here, and the ways to say them, the usual first."""
    term = terms[index]
    following = terms[index + 1] if index + 1 < len(terms) else None
    text = following.words[0].text if following else ""
    if not (entry := term.entry):
        # A unit goes before its number: `3 days`, දවස් 3.
        is_number = term.words[0].text == NUMBER or term.words[0].text.isdigit()
        if is_number and following and following.entry:
            unit = following.words[0].english
            if unit in _UNITS or unit[:-1] in _UNITS:
                return 2, [f"{following.entry.plain[0]} {term.words[0].text}"]
        return 1, []
    if merged := inflection.with_following(entry, text):
        return 2, merged
    if term.is_plural:
        return 1, list(inflection.plurals(entry))
    if (following and following.entry) or text.startswith(("වල", "කර", "කළ")):
        return 1, list(entry.plain)
    has_person = any(map(inflection.is_person, entry.noun))
    forms = (
        (*entry.noun, *entry.plain)
        if has_person
        else (entry.plain[0], *entry.noun, *entry.plain[1:])
    )
    return 1, list(dict.fromkeys(forms))
