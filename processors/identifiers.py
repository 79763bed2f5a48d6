"""Tells acronyms, codes and passwords from words that are only shouted or oddly typed."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from nivaradi.models.hashing import Floats, WordCache
from nivaradi.models.normalization import Normalizer
from nivaradi.models.routing import Router
from nivaradi.models.routing.origins import ENGLISH, NAME, SINHALA
from nivaradi.processors.draft import Sentence
from nivaradi.processors.message import Language, Span
from nivaradi.processors.tokens import LATIN, Token

ACRONYM, IDENTIFIER, NUMBER = "acronym", "identifier", "number"

_WORTH_A_LOOK = re.compile(
    # A digit beside a letter, a capital inside a word, or a capital alone other than `I`.
    r"[A-Z0-9](?:(?<=[^\W\d]\d)|(?<=\d)[^\W\d]|(?<=\w[A-Z])|(?<=[A-HJ-Z])\b)"
)
_DIGIT_AFTER_A_LETTER = re.compile(r"\D\d")
_COUNT = re.compile(r"(?P<word>[A-Za-z][a-z]{2,})(?P<figure>\d+)(?:a?k|ta|kata|kin|ma)")
_INNER_CAPITAL = re.compile("[a-z][A-Z]")
_HUMP = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Phonetic keyboards write the sign ං like this.
_KEYBOARD_NASAL = "QQ"
_SECRET = re.compile(
    r"\b(?P<cue>pass(?:word|code|wd)|pwd?|user ?name|wifi key|(?:promo|coupon|voucher) code"
    r"|(?P<weak_cue>pass|code|promo|coupon|voucher))"
    r"(?: (?:eka|ek|එක)|(?P<is> is))?(?: thamai| thama)?(?P<colon> ?[:=] ?| - )?(?(colon)| )"
    r"(?P<value>\S{3,64}?)(?=[.,]*(?P<is_last>$| kiyala)|[.,?]*(?:\s|$))",
    re.IGNORECASE | re.MULTILINE,
)

# A word's shares of running text.
_COMMON, _KNOWN = 1e-4, 1e-6
_LEAST_RATE_BY_LENGTH = {2: 1e-3, 3: 1e-3, 4: 1e-5}
"""The shorter a word in capitals, the commoner it must be not to be taken for an acronym."""
_LONGEST_ACRONYM = max(_LEAST_RATE_BY_LENGTH)
# How many times as often Sinhala must use a word as English does.
_LIKELY_SINHALA, _SURELY_SINHALA = 10, 200


class _Rates(NamedTuple):
    english: float
    sinhala: float
    name: float

    @property
    def as_a_word(self) -> float:
        return max(self.english, self.sinhala)

    def is_common(self, in_english: bool) -> bool:
        if in_english:
            return self.english >= _COMMON
        return self.sinhala >= max(_COMMON, _SURELY_SINHALA * self.english)

    @property
    def is_sinhala_word(self) -> bool:
        return self.sinhala >= max(self.english, _KNOWN)


class _Place(NamedTuple):
    """Where a word stands."""

    is_english: bool
    is_shouted: bool
    is_first: bool


class IdentifierFinder:
    def __init__(self, router: Router, normalizer: Normalizer) -> None:
        self._origins, self._acronyms = router.origins, router.acronyms
        self._normalizer = normalizer
        self._word_cache = WordCache(self._look_up, len(_Rates._fields))

    def find(
        self, text: str, sentences: Sequence[Sentence], tokens: Sequence[Sequence[Token]]
    ) -> tuple[list[Span], set[str]]:
        """The spans to protect, and the words whose digits stand for sounds, such as `2day`."""
        spans = list(self._secrets(text))
        if not _WORTH_A_LOOK.search(text):
            return spans, set()
        words = [[token for token in some if token.kind == LATIN] for some in tokens]
        odd = {word for some in words for word in some if _WORTH_A_LOOK.search(word.text)}
        sounded = {word.text.lower() for word in odd if self._is_sound_spelling(word.text)}
        rates = self._rates([piece for word in odd for piece in _pieces(word.text)])
        in_english = all(sentence.language is Language.ENGLISH for sentence in sentences)
        shouted = self._shouted([word for some in words for word in some], rates, in_english)
        for sentence, some in zip(sentences, words, strict=True):
            is_english = sentence.language is Language.ENGLISH
            for word in some:
                if word in odd and word.text.lower() not in sounded:
                    place = _Place(is_english, word in shouted, word is some[0])
                    spans += self._span_of(word, place, rates)
        return spans, sounded

    def _span_of(self, word: Token, place: _Place, rates: dict[str, _Rates]) -> Iterator[Span]:
        typed = word.text
        if (count := _COUNT.fullmatch(typed)) and rates[_letters(typed)].is_sinhala_word:
            # `adi10k` is two words and a figure, with the spaces left out.
            start, end = count.span("figure")
            yield Span(word.start + start, word.start + end, NUMBER)
        elif typed.isupper() and not _DIGIT_AFTER_A_LETTER.search(typed):
            if not self._is_word_in_capitals(typed, place, rates[_letters(typed)]):
                yield Span(word.start, word.end, ACRONYM)
        elif _is_identifier(typed, rates):
            yield Span(word.start, word.end, IDENTIFIER)

    def _is_sound_spelling(self, word: str) -> bool:
        return any(map(str.isdigit, word)) and bool(self._normalizer.english_readings(word))

    def _shouted(
        self, words: list[Token], rates: dict[str, _Rates], in_english: bool
    ) -> set[Token]:
        """The runs of capitals that have an ordinary word of the message's language.

        `HNB ATM` is two acronyms, and in Singlish so is `REST API`.
        """
        shouted: set[Token] = set()
        for in_capitals, group in groupby(words, lambda word: word.text.isupper()):
            run = list(group)
            ordinary = (
                len(word.text) > 1
                and word.text not in self._acronyms
                and rates[_letters(word.text)].is_common(in_english)
                for word in run
                if _letters(word.text) in rates
            )
            if in_capitals and len(run) > 1 and (len(run) == len(words) or any(ordinary)):
                shouted.update(run)
        return shouted

    def _is_word_in_capitals(self, word: str, place: _Place, rate: _Rates) -> bool:
        if len(word) == 1:
            # In Singlish a lone letter names a size or a grade, but a vowel can be a word.
            return place.is_english or (word in "AEOU" and (place.is_first or place.is_shouted))
        if word in self._acronyms:
            return False
        if place.is_shouted:
            return len(word) > _LONGEST_ACRONYM or rate.as_a_word >= _KNOWN
        if word[0].isdigit():
            return False
        if place.is_english:
            return len(word) > _LONGEST_ACRONYM and rate.english >= _KNOWN
        least = max(_LEAST_RATE_BY_LENGTH.get(len(word), 0), _SURELY_SINHALA * rate.english)
        return rate.sinhala >= least

    def _secrets(self, text: str) -> Iterator[Span]:
        """A password may be any word at all. Only the words before it give it away."""
        for match in _SECRET.finditer(text):
            if match["value"].isascii() and self._is_secret(match):
                yield Span(*match.span("value"), IDENTIFIER)

    def _is_secret(self, match: re.Match[str]) -> bool:
        value, is_last = match["value"], match["is_last"] is not None
        if match["weak_cue"]:
            # `pass` and `code` have other senses, so the value must stand out.
            return bool(match["colon"] and is_last) or (match["cue"].islower() and value.isupper())
        if match["colon"] or any(map(str.isdigit, value)):
            return True
        if match["cue"].islower() and not value.islower():
            return True
        return bool(match["is"] or is_last) and self._is_rare(value)

    def _is_rare(self, word: str) -> bool:
        rate = self._rates([word])[word]
        return rate.sinhala < max(rate.english, rate.name, _KNOWN) and rate.english < _COMMON

    def _rates(self, words: list[str]) -> dict[str, _Rates]:
        rows = self._word_cache.rows(words).tolist() if words else []
        return {word: _Rates(*row) for word, row in zip(words, rows, strict=True)}

    def _look_up(self, words: list[str]) -> Floats:
        likelihoods, scale = self._origins.look_up(words)
        return likelihoods[:, [ENGLISH, SINHALA, NAME]] * scale[:, None]


def _is_identifier(word: str, rates: dict[str, _Rates]) -> bool:
    """`kasun123` and `userName` are. `5denek` and the keyboard's `karuNaakara` are not."""
    if _DIGIT_AFTER_A_LETTER.search(word):
        return True
    letters = _letters(word)
    rate = rates[letters]
    if letters != word.lower():
        is_name = len(letters) > _LONGEST_ACRONYM and rate.name > _LIKELY_SINHALA * rate.sinhala
        is_sinhala = rate.sinhala > rate.english and not is_name
        return not (len(letters) <= 2 or is_sinhala or rate.english >= _COMMON)
    if not _INNER_CAPITAL.search(word) or _KEYBOARD_NASAL in word:
        return False
    if rate.is_sinhala_word:
        return False
    humps = _pieces(word)[1:]
    is_compound = all(len(hump) > 2 and max(rates[hump]) >= _KNOWN for hump in humps)
    return is_compound or rate.sinhala < _LIKELY_SINHALA * rate.english


def _letters(word: str) -> str:
    count = _COUNT.fullmatch(word)
    return (count["word"] if count else word.lstrip("0123456789")).lower()


def _pieces(word: str) -> list[str]:
    """What there is to look up: the whole word, and then each hump of a camelCase one."""
    humps = _HUMP.findall(word) if _INNER_CAPITAL.search(word) else []
    return [_letters(word), *map(str.lower, humps)]
