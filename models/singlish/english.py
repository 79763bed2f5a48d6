"""Says the English of a text in Sinhala, where that can be done well."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from nivaradi.models.decoder import Arc, Decoder
from nivaradi.models.singlish import inflection
from nivaradi.models.singlish.glossary import Entry
from nivaradi.models.singlish.reader import Reader
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.symbols import COMMA, NUMBER, STOP

TRANSLITERATION, TRANSLATION = "transliteration", "translation"

# Words that hold an English clause together. Word for word, such a clause would be salad.
GRAMMAR = frozenset(
    """a about am an are aren't as at be been being by can can't cant could did didn't didnt do
    does doesn't doesnt don't dont for from had has have he her him his how i i'll i'm i've if
    im in into is isn't it it's its me must my not of our shall she should than that that's
    thats the their them there these they this those to u ur us was we were what when where
    which who whom will with without won't would you you're your""".split()
)
_LONGEST_RUN = 5
_ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")]
_UNITS = {"day", "week", "month", "year", "hour", "minute", "mints", "seconds", "rupees", "million"}
_DESTINATIONS = frozenset(
    "airport bank beach branch church class court factory hospital hotel kitchen library market "
    "meeting office parliament pharmacy restaurant room shop temple town university".split()
)
_GOING = ("යන", "යමු", "ගිය", "ගිහි", "එන", "ආව")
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


class _Slot(Struct, gc=False):
    """Words that are said together, and the ways to say them, the usual first."""

    first: Word
    last: Word
    choices: list[str]


class Translator:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._decoder = reader, Decoder(reader.model.language)
        self._glossary = reader.model.glossary

    def translate(
        self, words: Sequence[Word], own: Mapping[str, Entry], only_own: bool
    ) -> list[Word]:
        """`own` is the user's glossary, which goes before the model's."""
        terms: list[_Term] = []
        for is_english, group in groupby(words, key=lambda word: bool(word.english)):
            run = list(group)
            terms += self._terms(run, own, only_own) if is_english else _as_they_are(run)
        slots = list(_slots(terms))
        if any(len(slot.choices) > 1 for slot in slots):
            path = self._decoder.best([*map(self._arcs, slots)])
            for slot, arc in zip(slots, path, strict=True):
                slot.choices.sort(key=arc.text.__ne__)
        return [*map(_said, slots)]

    def _terms(self, run: list[Word], own: Mapping[str, Entry], only_own: bool) -> Iterator[_Term]:
        terms = list(self._segment(run, own))
        stays = only_own or _is_clause(terms)
        for term in terms:
            if term.entry and term.entry.plain and (not stays or term.words[0].english in own):
                yield term
            else:
                yield from _as_they_are(term.words)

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
        for stem, ending in _stems(word.english):
            if stem in self._glossary:
                return _Term([word], self._glossary[stem], ending.endswith("s"))
        if word.text.islower() and word.english not in GRAMMAR and len(word.english) > 3:
            # Sinhala may have borrowed it. With a capital, it is likelier a brand.
            for reading in filter(is_sinhala, word.alternatives):
                if reading in self._reader.model.language:
                    return _Term([word], Entry((reading,)))
        return _Term([word], None)

    def _arcs(self, slot: _Slot) -> list[Arc]:
        arcs = []
        for place, text in enumerate(slot.choices or [slot.first.english or slot.first.text]):
            words, alone = self._reader.shown(text)
            arcs.append(Arc(text, words, _NEXT_CHOICE * place - _RARITY_FORGIVEN * alone))
        return arcs


def _as_they_are(words: Iterable[Word]) -> list[_Term]:
    return [_Term([word], None) for word in words]


def _is_clause(terms: Sequence[_Term]) -> bool:
    has_grammar = any(term.words[0].english in GRAMMAR and not term.entry for term in terms)
    has_verb = any(term.words[0].english.endswith("ed") for term in terms[1:-1])
    return has_grammar or has_verb or len(terms) > _LONGEST_RUN


def _stems(word: str) -> Iterator[tuple[str, str]]:
    yield word, ""
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(word) > len(ending) + 1 and word not in GRAMMAR:
            yield word.removesuffix(ending) + restored, ending


def _said(slot: _Slot) -> Word:
    if not slot.choices:
        return slot.first
    text, *others = slot.choices
    return Word(slot.first.start, slot.last.end, text, "", TRANSLATION, tuple(others))


def _slots(terms: Sequence[_Term]) -> Iterator[_Slot]:
    index = 0
    while index < len(terms):
        covered, choices = _choices(terms, index)
        yield _Slot(terms[index].words[0], terms[index + covered - 1].words[-1], choices)
        index += covered


def _choices(terms: Sequence[_Term], index: int) -> tuple[int, list[str]]:
    """How many terms are said together from here, and the ways to say them."""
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
    if term.words[0].english in _DESTINATIONS and text.startswith(_GOING) and entry.noun:
        # `office yanawa` leaves out an ending that Sinhala needs.
        return 1, [f"{entry.noun[0]}ට", *entry.plain]
    return 1, _alone(entry, text)


def _alone(entry: Entry, following: str) -> list[str]:
    """The forms of a word that has no carrier, and describes no other English word."""
    usual = entry.plain[0]
    # The definite form of the same word, or of a person, goes before its stem.
    nouns = [n for n in entry.noun if n.startswith(usual[:-1]) or inflection.is_person(n)]
    forms = [*(nouns or [usual]), usual, *entry.noun, *entry.plain]
    if following in ("", STOP, COMMA):
        forms.sort(key=lambda form: not form.endswith("යි"))
    return list(dict.fromkeys(forms))
