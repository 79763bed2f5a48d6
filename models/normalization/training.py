"""Builds the tables of a normalization model, from the rewrites that are unambiguous."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import msgspec
from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from nivaradi.models.folder import BUNDLED, Manifest, Source, verify, writing
from nivaradi.models.normalization.normalizer import (
    FORMAT_VERSION,
    KIND,
    TABLES,
    ContextRule,
    NormalizationTables,
)
from nivaradi.models.romanize import TypingStyle, romanize

_WORD = re.compile(r"[A-Za-z0-9]+(?:'[a-z]+)?")
_INNER_VOWELS = re.compile(r"(?<=.)[aeiou]+")
_DIGIT_SOUNDS = {"^to": "2", "^fore?": "4", "one$": "1", "(ate|eat|ait)$": "8"}
_LISTED_WORDS = 20_000
_COMMON_WORDS = 3000
_DOMINANCE = 8
"""How many times as common as all its competitors a reading must be."""


@dataclass(frozen=True)
class NormalizationCorpus:
    english: Iterable[str]
    """Edited text. Whatever it uses a few times, in any case, is a word, a name or an acronym."""
    singlish: Iterable[str]
    sinhala: Iterable[str]
    """Text in Sinhala script. The full romanized spellings of its words are left alone."""
    shorthand: Iterable[Sequence[str]]
    """Trusted rows of: short form, full form, words that it follows, words that it precedes."""
    misspellings: Iterable[Sequence[str]]
    """Noisy rows of: wrong, right."""
    keep: Iterable[str] = ()
    """Chat words that are right as they stand."""
    names: Iterable[str] = ()


def train(corpus: NormalizationCorpus, out: Path, sources: list[Source]) -> None:
    as_typed = Counter(word for line in corpus.english for word in _WORD.findall(line))
    english: Counter[str] = Counter()
    for word, count in as_typed.items():
        english[word.lower()] += count
    singlish = _count(corpus.singlish)
    keep, names = set(_count(corpus.keep)), set(_count(corpus.names))
    dictionary = set(SpellChecker())
    sinhala = _full_spellings(corpus.sinhala)
    pairs = [(wrong.lower(), right) for wrong, right in corpus.misspellings]
    # Even edited text has its typos, but they are rare beside the right spelling.
    typos = {wrong for wrong, right in pairs if english[wrong] * 50 < english[right.lower()]}
    valid = dictionary | keep | names | {w for w, n in english.items() if n > 1 and w not in typos}
    words = [w for w, _ in english.most_common(_LISTED_WORDS) if w in valid and w.isascii()]
    common = {w for w in words[:_COMMON_WORDS] if w.isalpha() and as_typed[w] * 3 > english[w]}

    shorthand, guesses = {}, {}
    for short, readings in _shortenings(words).items():
        if readings[0] in common and short not in valid and short not in sinhala:
            guesses[short] = [reading for reading in readings[:3] if reading in common]
            is_clear = _dominates(english[readings[0]], (english[r] for r in readings[1:]))
            if len(short) > 3 and is_clear:
                shorthand[short] = guesses.pop(short)[0]
    trusted, cues = _trusted(corpus.shorthand)
    shorthand |= trusted
    suspect = [pair for pair in pairs if pair[0] not in valid and pair[0] not in sinhala]
    misspellings = _clear_misspellings(suspect, {word: english[word] for word in words})
    not_words = shorthand.keys() | misspellings.keys()
    english_words = (dictionary | keep | set(words)) - shorthand.keys()
    usual = _usual_singlish(singlish, misspellings | shorthand, sinhala, english_words, names)
    tables = NormalizationTables(
        shorthand=shorthand,
        misspellings=misspellings,
        cues=cues,
        guesses=guesses,
        singlish=usual,
        keep=sorted(keep),
        english_words=" ".join(word for word in words if word not in not_words),
        singlish_words=" ".join(
            word
            for word, _ in singlish.most_common(_LISTED_WORDS)
            if word not in usual and not re.search(r"(.)\1\1|(.)\2$", word)
        ),
    )
    _save(tables, out, sources)


def extend(
    shorthand: Iterable[Sequence[str]], keep: Iterable[str], out: Path, sources: list[Source]
) -> None:
    """The shipped model, in which these short forms and kept words overrule what it knew."""
    shipped = verify(BUNDLED / KIND, KIND, FORMAT_VERSION)
    tables = msgspec.json.decode((BUNDLED / KIND / TABLES).read_bytes(), type=NormalizationTables)
    (trusted, cues), kept = _trusted(shorthand), _count(keep)
    for word in [*trusted, *kept]:
        for table in (tables.shorthand, tables.misspellings, tables.singlish):
            table.pop(word, None)
        tables.cues.pop(word, None)
        tables.guesses.pop(word, None)
    tables.shorthand |= trusted
    tables.cues |= {word: own + tables.cues.get(word, []) for word, own in cues.items()}
    tables.keep = sorted({*tables.keep, *kept})
    _save(tables, out, [*shipped.sources, *sources])


def _trusted(rows: Iterable[Sequence[str]]) -> tuple[dict[str, str], dict[str, list[ContextRule]]]:
    """The short forms that always hold, and those that hold only beside certain words."""
    shorthand, cues = {}, defaultdict(list)
    for short, full, after, before in rows:
        if after or before:
            cues[short.lower()].append(
                ContextRule(full, after.lower().split(), before.lower().split())
            )
        else:
            shorthand[short.lower()] = full
    return shorthand, cues


def _save(tables: NormalizationTables, out: Path, sources: list[Source]) -> None:
    manifest = Manifest(kind=KIND, format_version=FORMAT_VERSION, sources=sources)
    with writing(out, manifest) as folder:
        (folder / TABLES).write_bytes(msgspec.json.encode(tables, order="deterministic"))


def _count(lines: Iterable[str]) -> Counter[str]:
    return Counter(word for line in lines for word in _WORD.findall(line.lower()))


def _dominates(count: int, competitors: Iterable[int]) -> bool:
    return count >= _DOMINANCE * sum(competitors)


def _full_spellings(lines: Iterable[str]) -> set[str]:
    words = " ".join({word for line in lines for word in line.split()})
    styles = product("ae", ("t", "th"), (False, True))
    return {
        spelling
        for open_e, dental_t, half_nasals in styles
        for spelling in romanize(
            words, TypingStyle(open_e, dental_t, half_nasals=half_nasals)
        ).split()
        if re.search("[aeiou]", spelling)
    }


def _shortenings(words: Sequence[str]) -> dict[str, list[str]]:
    """Each way that people shorten words, with those words, commonest first."""
    readings = defaultdict(list)
    for word in words:
        for short in dict.fromkeys(_short_forms(word)):
            if len(short) > 2 and short != word:
                readings[short].append(word)
    return readings


def _short_forms(word: str) -> Iterator[str]:
    bare = _INNER_VOWELS.sub("", word)
    yield bare
    yield re.sub(r"(.)\1", r"\1", bare)
    if "ay" in word[:-1]:
        yield _INNER_VOWELS.sub("", word.replace("ay", "a"))
    if word.endswith("ing"):
        yield word[:-1]
    # A digit before a plural is a number, as in `2days`.
    if len(word) > 4 and not word.endswith("s"):
        yield from (re.sub(sound, digit, word) for sound, digit in _DIGIT_SOUNDS.items())


def _clear_misspellings(
    pairs: Sequence[tuple[str, str]], words: Mapping[str, int]
) -> dict[str, str]:
    """Misspellings that are near one word only. The rest are left to a speller that has context."""
    clear = {}
    vocabulary = list(words)
    reports = Counter(wrong for wrong, _ in pairs)
    for (wrong, right), agreeing in Counter(pairs).items():
        distance = OSA.distance(wrong, right)
        is_attested = agreeing == reports[wrong] > 1
        reach = min((len(wrong) + is_attested) // 4, 2)
        if right not in words or not wrong.isalpha() or distance > reach:
            continue
        near = process.extract(wrong, vocabulary, scorer=OSA.distance, score_cutoff=distance)
        competitors = (
            words[word] * (1 if is_attested else 4) for word, *_ in near if word != right
        )
        if _dominates(words[right], competitors):
            clear[wrong] = right
    return clear


def _usual_singlish(
    counts: Counter[str],
    shorthand: Mapping[str, str],
    sinhala: set[str],
    english_words: set[str],
    names: set[str],
) -> dict[str, str]:
    """Restore dropped vowels, `w` for `v`, and English shorthand, where one reading stands out."""
    by_consonants = defaultdict(list)
    for word, count in counts.items():
        if word in sinhala and count > 1:
            by_consonants[_consonants(word)].append(word)
    usual = {}
    for word in [*counts, *shorthand]:
        if word in sinhala or word in english_words or word in names or len(word) < 2:
            continue
        fuller = re.compile("[aeiou]*".join(word.replace("v", "w")) + "[aeiou]*")
        readings = [full for full in by_consonants[_consonants(word)] if fuller.fullmatch(full)]
        readings += [shorthand[word]] if word in shorthand else []
        if not readings:
            continue
        best, *competitors = sorted(readings, key=lambda reading: -counts[reading.lower()])
        is_english = best == shorthand.get(word)
        uses = counts[best.lower()]
        if not is_english and (
            len(word) < 3 or best in english_words or uses < max(20, counts[word])
        ):
            continue
        if is_english:
            # Few people drop Sinhala vowels, but most know the English short forms.
            uses, competitors = (
                uses * 4,
                [competitor for competitor in competitors if competitor not in english_words],
            )
        if _dominates(uses, (counts[competitor] for competitor in competitors)):
            usual[word] = best
    return usual


def _consonants(word: str) -> str:
    return _INNER_VOWELS.sub("", word).replace("v", "w")
