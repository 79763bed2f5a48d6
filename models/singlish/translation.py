"""Translates the English inside Singlish: clauses from a memory, and other words by glossary.

The language model chooses among a word's senses and forms. A clause that the memory lacks stays
in English, because word for word it would make no sense.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from math import prod

from msgspec import Struct
from msgspec.structs import replace

from nivaradi.models.decoder import Arc, Decoder
from nivaradi.models.singlish import inflection
from nivaradi.models.singlish.candidates import CandidateGenerator
from nivaradi.models.singlish.clauses import ClauseMemory
from nivaradi.models.singlish.glossary import GlossaryEntry
from nivaradi.models.singlish.pronunciation import guess_phonemes, in_sinhala_letters
from nivaradi.models.singlish.segment import TRANSLATION, TRANSLITERATION, Segment
from nivaradi.models.singlish.symbols import COMMA, NUMBER, STOPS

FUNCTION_WORDS = frozenset(
    """a about am an are aren't as at be been being by can can't cant could did didn't didnt do
    does doesn't doesnt don't dont for from had has have he her him his how i i'll i'm i've if
    im in into is isn't it it's its me must my not of our shall she should than that that's
    thats the their them there these they this those to u ur us was we were what when where
    which who whom will with without won't would you you're your""".split()
)
"""One of these outside a glossary phrase shows that a run of English is a clause."""
_AROUND_A_CLAUSE = frozenset(
    """actually also and anyway because bro btw but dear guys hello hey hi madam no oh ok okay
    please pls plz sir so sorry thanks then yes""".split()
)
_LONGEST_RUN = 5
_LONGEST_CLAUSE = 12
_ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")]
_UNITS = frozenset(
    "day week month year hour minute min mints second rupee million feet meter litre liter".split()
)
_GOING = ("යන", "යමු", "ගිය", "ගිහි", "එන", "ආව", "යද්දි")
_LIGHT_VERBS = ("කර", "කළ", "කෙර", "වෙන", "වුණ", "වෙල", "වෙයි", "වෙමු", "වෙච්ච", "වෙද්දි")
_PLACES = frozenset(
    """airport bank beach branch campus canteen church class court factory hospital hostel hotel
    kitchen library market meeting office parliament pharmacy restaurant room shop temple town
    uni university""".split()
)
_RANK_PENALTY = -0.8
_UNIGRAM_DISCOUNT = 0.6
"""The glossary has ranked its choices already, so context counts for more than frequency."""


class _Term(Struct, gc=False):
    """Words that are translated as one, by `entry`. Without an entry, one word that stays."""

    words: Sequence[Segment]
    entry: GlossaryEntry | None = None
    method: str = "glossary"
    is_plural: bool = False


class _Phrase(Struct, gc=False):
    """A term with any carrier that it absorbs, and its translations, the usual first."""

    words: Sequence[Segment]
    choices: list[str]
    method: str


class EnglishTranslator:
    def __init__(self, generator: CandidateGenerator) -> None:
        self._generator, self._model = generator, generator.model
        self._decoder = Decoder(self._model.language)
        self._glossary = self._model.glossary
        self._memory = ClauseMemory(self._model.clauses, self._glossary)

    def translate(
        self,
        words: Sequence[Segment],
        tokens: Sequence[str],
        own: Mapping[str, GlossaryEntry],
        only_own: bool,
    ) -> list[Segment]:
        """`own` is the user's glossary, which goes before the model's."""
        terms: list[_Term] = []
        done = 0
        for start, end, sinhala in () if only_own else self._clauses(words, tokens, own):
            terms += self._terms(words[done:start], own, only_own)
            terms.append(_Term(words[start:end], GlossaryEntry((sinhala,)), "clause"))
            done = end
        phrases = list(_phrases(terms + self._terms(words[done:], own, only_own)))
        for index, phrase in enumerate(phrases):
            if len(phrase.choices) > 1:
                self._choose(
                    phrase, phrases[max(index - 2, 0) : index], phrases[index + 1 : index + 3]
                )
        return [*map(self._segment_of, phrases)]

    def spell(self, words: Sequence[Segment]) -> list[Segment]:
        """Write the English words in Sinhala letters. Acronyms and codes stay."""
        spelt = []
        for word in words:
            letters = word.english.replace("'", "")
            is_acronym = (
                len(word.text) > 1 and word.text.isupper() and letters not in self._glossary
            )
            if letters.isalpha() and not is_acronym and {*letters} & {*"aeiouy"}:
                text = self._loanword(letters) or in_sinhala_letters(
                    letters, guess_phonemes(letters)
                )
                score = word.score * self._model.calibration.translations.get("spelling", 1)
                word = Segment(
                    word.start, word.end, text, "", TRANSLITERATION, (), score, "spelling"
                )
            spelt.append(word)
        return spelt

    def _loanword(self, english: str) -> str:
        """An entry's loanword is shared with its synonyms, so it is not always this word's."""
        loan = next(iter(self._glossary.get(english, GlossaryEntry()).loan), "")
        if self._glossary.loans.get(loan) == english:
            return loan
        row: str = next(self._model.pronunciations.iterkeys(f"{english}\t"), "")
        return row.partition("\t")[2] or loan

    def _clauses(
        self, words: Sequence[Segment], tokens: Sequence[str], own: Mapping[str, GlossaryEntry]
    ) -> Iterator[tuple[int, int, str]]:
        """The remembered clauses that have no other English beside them, but for `ok` or `bro`."""
        inner = [w.english != "" and w.english not in _AROUND_A_CLAUSE for w in words]
        end = 0
        for start, word in enumerate(words[:-1]):
            follows_english = start > end and inner[start - 1]
            if start < end or follows_english or not word.english:
                continue
            # `me` may have been read as Sinhala, so a clause is matched as it was typed.
            if not words[start + 1].english and tokens[words[start + 1].start] not in (
                "me",
                NUMBER,
            ):
                continue
            ahead = words[start : start + _LONGEST_CLAUSE]
            typed = [w.english if w.english in own else tokens[w.start] for w in ahead]
            whole = [
                (start + length, sinhala)
                for length, sinhala in self._memory.matches(typed, [w.text for w in ahead])
                if length > 1 and not any(inner[start + length : start + length + 1])
            ]
            if whole and not any(w.english in own for w in words[start : whole[-1][0]]):
                end, sinhala = whole[-1]
                yield start, end, sinhala

    def _terms(
        self, words: Sequence[Segment], own: Mapping[str, GlossaryEntry], only_own: bool
    ) -> list[_Term]:
        terms: list[_Term] = []
        for is_english, group in groupby(words, key=lambda word: bool(word.english)):
            members = list(group)
            if not is_english:
                terms += _unchanged(members)
                continue
            run = list(self._longest_matches(members, own))
            stays = only_own or _is_clause(run)
            for term in run:
                is_wanted = not stays or term.words[0].english in own
                terms += (
                    [term]
                    if term.entry and term.entry.plain and is_wanted
                    else _unchanged(term.words)
                )
        return terms

    def _longest_matches(
        self, run: list[Segment], own: Mapping[str, GlossaryEntry]
    ) -> Iterator[_Term]:
        start = 0
        while start < len(run):
            phrase, end = run[start].english, start + 1
            term = (
                _Term(run[start:end], own[phrase], "") if phrase in own else self._one(run[start])
            )
            while phrase in self._glossary.phrase_starts and end < len(run):
                if run[end].english in own or run[start].english in own:
                    break
                phrase, end = f"{phrase} {run[end].english}", end + 1
                if phrase in self._glossary:
                    term = _Term(run[start:end], self._glossary[phrase])
            yield term
            start += len(term.words)

    def _one(self, word: Segment) -> _Term:
        for stem, ending in _stems(word.english):
            if stem in self._glossary:
                return _Term([word], self._glossary[stem], is_plural=ending.endswith("s"))
        # A word with no everyday Sinhala is borrowed. With a capital inside a sentence, it is
        # likelier a name.
        is_plain = word.text.islower() or (word.start == 0 and word.text.istitle())
        is_content = len(word.english) > 2 and word.english not in FUNCTION_WORDS
        if is_plain and is_content and (loanword := self._loanword(word.english)):
            return _Term([word], GlossaryEntry((loanword,)), "loanword")
        return _Term([word])

    def _choose(self, phrase: _Phrase, before: Sequence[_Phrase], after: Sequence[_Phrase]) -> None:
        """Put first the translation that the language model likes best between its neighbours."""
        lattice = [self._arcs(other)[:1] for other in before] + [*map(self._arcs, [phrase, *after])]
        best = self._decoder.best(lattice)[len(before)].text
        phrase.choices.sort(key=best.__ne__)

    def _arcs(self, phrase: _Phrase) -> list[Arc]:
        arcs = []
        for rank, text in enumerate(
            phrase.choices or [phrase.words[0].english or phrase.words[0].text]
        ):
            words, unigram = self._generator.lm_words(text)
            arcs.append(Arc(text, words, _RANK_PENALTY * rank - _UNIGRAM_DISCOUNT * unigram))
        return arcs

    def _segment_of(self, phrase: _Phrase) -> Segment:
        if not phrase.choices:
            return phrase.words[0]
        text, *others = phrase.choices
        method = "one of several" if others and phrase.method == "glossary" else phrase.method
        score = prod([word.score for word in phrase.words])
        score *= self._model.calibration.translations.get(method, 1)
        whole = Segment(phrase.words[0].start, phrase.words[-1].end, text, "", TRANSLATION)
        return replace(whole, alternatives=tuple(others[:3]), score=score, method=method)


def _unchanged(words: Iterable[Segment]) -> list[_Term]:
    return [_Term([word]) for word in words]


def _is_clause(terms: Sequence[_Term]) -> bool:
    has_grammar = any(term.words[0].english in FUNCTION_WORDS and not term.entry for term in terms)
    has_verb = any(term.words[0].english.endswith("ed") for term in terms[1:-1])
    return has_grammar or has_verb or len(terms) > _LONGEST_RUN


def _stems(word: str) -> Iterator[tuple[str, str]]:
    yield word, ""
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(word) > len(ending) + 1 and word not in FUNCTION_WORDS:
            yield word.removesuffix(ending) + restored, ending


def _phrases(terms: Sequence[_Term]) -> Iterator[_Phrase]:
    index = 0
    while index < len(terms):
        term, following = terms[index], terms[index + 1] if index + 1 < len(terms) else None
        absorbs, choices = _translations(term, following)
        words = [*term.words, *following.words] if absorbs and following else term.words
        yield _Phrase(words, choices, term.method)
        index += 1 + absorbs


def _translations(term: _Term, following: _Term | None) -> tuple[bool, list[str]]:
    """Whether the following term is translated with this one, and the ways to say them."""
    text = following.words[0].text if following else ""
    if not (entry := term.entry):
        # A unit goes before its number: `3 days`, දවස් 3.
        is_number = term.words[0].text == NUMBER or term.words[0].text.isdigit()
        if is_number and following and following.entry:
            unit = following.words[0].english
            if unit in _UNITS or unit[:-1] in _UNITS:
                return True, [f"{following.entry.plain[0]} {term.words[0].text}"]
        return False, []
    if term.words[-1].english == "no" and (NUMBER in text or any(map(str.isdigit, text))):
        # Before a figure it is short for "number": `room no 12`.
        return False, list(entry.noun or entry.plain)
    if merged := inflection.with_following(entry, text):
        return True, merged
    if text.startswith(_LIGHT_VERBS) and (entry.action or not text.startswith("ව")):
        return False, list(entry.action or entry.plain)
    if inflection.is_carrier(text) and entry.loan and (entry.verb or len(entry.plain) > 1):
        # A verb or an adjective cannot take the carrier, so the loanword is said: `fix eka`.
        return False, [entry.loan[0]]
    if term.is_plural:
        return False, list(inflection.plurals(entry))
    if (following and following.entry) or text.startswith("වල"):
        return False, list(entry.plain)
    if term.words[0].english in _PLACES and text.startswith(_GOING) and entry.noun:
        # `office yanawa` leaves out an ending that Sinhala needs.
        return False, [f"{entry.noun[0]}ට", *entry.plain]
    return False, _standalone_forms(entry, text)


def _standalone_forms(entry: GlossaryEntry, following: str) -> list[str]:
    """The forms of a word that has no carrier, and describes no other English word."""
    usual = entry.plain[0]
    # The definite form of the same word, or of a person, goes before its stem.
    nouns = [n for n in entry.noun if n.startswith(usual[:-1]) or inflection.is_person(n)]
    forms = [*(nouns or [usual]), usual, *entry.noun, *entry.plain]
    if following in ("", COMMA, "නේ", "නේද", *STOPS):
        forms.sort(key=lambda form: not form.endswith("යි"))
    return list(dict.fromkeys(forms))
