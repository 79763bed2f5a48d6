"""Folds the misspellings of informal text into standard spelling, before anything is counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

from nivaradi.models.singlish.script import HAL, JOINER, is_sinhala, syllables
from nivaradi.models.singlish.training.corpus import Text

# Letters that sound alike, or that phone keyboards make hard to reach.
_PLAIN = str.maketrans("ණළෂශඳඟඹඬඛඝඡඨඪථධඵභඥූීේෝඌඊඒඕ", "නලසසදගබඩකගචටඩතදපබඤුිෙොඋඉඑඔ", JOINER)
# A long a that speech clips: at the end of a verb, and before a person's case ending.
_CLIPPED = re.compile("(?<=..[ලව]|.ුන)ා$|(?<=..[ලවයමහ])ා(?=(?:ට|ගෙ|ගෙන්|ව|නෙ|නම්)(?:ත්|ම)?$)")
# Marks that writers leave out, and almost never add by mistake.
_CAREFUL = re.compile(f"[ඳඟඹඬ{JOINER}]|ුණ|(?<=..)[ේෝ]$|{_CLIPPED.pattern}")
# Shapes that look alike on a small screen, and sounds that have two spellings.
_CONFUSIONS = [
    ("ෙි", "ේ"), ("රැ", "රු"), ("මි", "ම්"), ("වි", "ව්"), ("ටි", "ට්"), ("ව්", "වු"), ("වු", "ව්"),
    ("න්", "ං"), ("ැ", "ෑ"), ("ෑ", "ැ"), ("ෙ", "ැ"),
]  # fmt: skip
# These join the word before them, so a word that ends in one is not two words run together.
_BOUND = re.compile("ග(?:න්|ත්|නි|ෙන|ැනී|ද්දි|ොල්ල)|කම|තුම|වර|කොට|කාර|ලා|කරු|යන්|වන්ත|වත්|ගේ|යි")
_IF = re.compile("(?!එහෙනම්|නැත්නම්|නැතිනම්)(..+)(?<!න්)(?:නම්|නං)")
_PLURAL_CASE = re.compile("(...*)(වල(?:ට|ින්|දී)?(?:ත්|ම|ද|යි|නේ|වත්)?)")

_EASILY_MISSED = re.compile(f"[ාැෑ](?=.)|(.){HAL}(?=\\1)")

_FAR_COMMONER = 40
_RARE = 25
_EDITED_SHARE = 0.08
"""A spelling with this share of its sound in edited text is a word in its own right."""
_ENOUGH = 8


@dataclass
class _Usage:
    informal: Counter[str]
    edited: Counter[str]
    approved: Counter[str]

    def of(self, word: str) -> int:
        return self.informal[word] + 5 * self.edited[word]

    def authority(self, word: str) -> float:
        care = len(_CAREFUL.findall(word))
        return float(self.of(word) * 5**care * (1 + 10 * self.approved[word]))


def standard_spellings(informal: Text, edited: Text, approved: Text) -> dict[str, list[str]]:
    """Map each word that is not standard to the word or words that are.

    `edited` is text that an editor has seen, and `approved` the written side of training pairs.
    """
    usage = _Usage(*(Counter(chain.from_iterable(text)) for text in (informal, edited, approved)))
    words = list(filter(is_sinhala, {**usage.informal, **usage.edited, **usage.approved}))
    alike = defaultdict(list)
    for word in words:
        alike[_CLIPPED.sub("", word.translate(_PLAIN))].append(word)
    folds = {word: _unconfused(word, usage) for word in words}
    for spellings in alike.values():
        if len(spellings) > 1:
            folds |= _fold(spellings, usage)
    folds |= _near_misses(words, usage)
    listed = labels("spellings.tsv")
    # Stems and endings with one right spelling, which a word's rarer forms cannot show by count.
    rules = [(re.compile(pattern), right) for pattern, right in _rows("stems.tsv")]
    settled = set(listed.values())
    folds |= {word: word for word in settled} | listed

    def fold(word: str) -> str:
        once = folds.get(word, word)
        word = folds.get(once, once)
        if word not in settled and usage.approved[word] < 3:
            for pattern, right in rules:
                word = pattern.sub(right, word)
        return word

    spelt = {word: fold(word) for word in words}
    parts = _run_together(
        ([spelt.get(w, w) for w in line] for line in (*informal, *edited)), spelt, usage
    )
    standard = {word: parts.get(right, right).split() for word, right in spelt.items()}
    return {word: right for word, right in standard.items() if right != [word]}


def respell(text: Text, standard: Mapping[str, list[str]]) -> list[list[str]]:
    return [[right for word in line for right in standard.get(word) or (word,)] for line in text]


def part_plural(word: str) -> str:
    """The model keeps a plural's case ending apart, so that any noun can take it."""
    match = _PLURAL_CASE.fullmatch(word)
    return " ".join(match.groups()) if match and match[1].endswith((HAL, "ි", "ු")) else word


def _fold(spellings: list[str], usage: _Usage) -> dict[str, str]:
    best = max(spellings, key=usage.authority)
    in_edited = sum(usage.edited[word] for word in spellings)

    def is_word(word: str) -> bool:
        careless = len(_CAREFUL.findall(word)) < len(_CAREFUL.findall(best))
        share = _EDITED_SHARE * (3 if careless else 1)
        return usage.approved[word] > 0 or usage.edited[word] >= max(share * in_edited, _ENOUGH)

    def likeness(word: str, other: str) -> tuple[int, float]:
        return sum(a == b for a, b in zip(word, other, strict=False)), usage.authority(other)

    words = [best, *(word for word in spellings if word != best and is_word(word))]
    return {
        word: max(words, key=lambda other: likeness(word, other))
        for word in spellings
        if word not in words
    }


def _near_misses(words: Iterable[str], usage: _Usage) -> dict[str, str]:
    """Rare words that no editor wrote, and that are typed just like a far commoner one."""
    alike = defaultdict(list)
    for word in words:
        alike[_EASILY_MISSED.sub("", word.translate(_PLAIN))].append(word)
    return {
        word: usual
        for spellings in alike.values()
        for usual in [max(spellings, key=usage.of)]
        for word in spellings
        if usage.edited[word] < 2
        and not usage.approved[word]
        and usage.of(word) < min(usage.of(usual) / _FAR_COMMONER, _RARE)
    }


def _unconfused(word: str, usage: _Usage) -> str:
    if usage.approved[word] or usage.edited[word] >= _ENOUGH:
        return word
    meant = max((word.replace(*pair) for pair in _CONFUSIONS), key=usage.of)
    return meant if usage.of(meant) > 10 * usage.of(word) else word


def _run_together(
    text: Iterable[list[str]], spelt: dict[str, str], usage: _Usage
) -> dict[str, str]:
    """Words that are more often written as two, and the plural case endings, which the model
    keeps apart so that any noun can take them."""
    joined: Counter[str] = Counter()
    for word, standard in spelt.items():
        joined[standard] += usage.informal[word] + usage.edited[word]
    apart = Counter(pair for line in text for pair in pairwise(line) if pair[0] + pair[1] in joined)
    parts = {}
    for (left, right), count in reversed(apart.most_common()):
        word = left + right
        free = len(syllables(right)) > 1 and len(left) > 1 and not _BOUND.match(right)
        usual = count * (20 if right in ("නම්", "වගේ") else 1) > max(joined[word], 2)
        if free and usual and not usage.approved[word]:
            parts[word] = f"{left} {right}"
    for word in joined:
        if (match := _IF.fullmatch(word)) and usage.approved[word] < _ENOUGH:
            left = max(match[1], f"{match[1]}ා", key=joined.__getitem__)
            if joined[left] > joined[word]:
                parts[word] = f"{left} නම්"
        if (match := _PLURAL_CASE.fullmatch(word)) and joined[match[1]] > joined[word]:
            parts[word] = " ".join(match.groups())
    return parts


def labels(name: str) -> dict[str, str]:
    """SinglishModel-labelled rulings on frequent words that the counts get wrong.

    Each row has the standard Sinhala, then the words that stand for it.
    """
    return {word: standard for standard, others in _rows(name) for word in others.split()}


def _rows(name: str) -> list[list[str]]:
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines]
