"""Makes training pairs from well-spelt Sinhala: mixes English in, and types it in many styles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from nivaradi.models.romanize import TypingStyle, romanize
from nivaradi.models.singlish.glossary import Glossary
from nivaradi.models.singlish.script import is_sinhala, keyboard_spelling
from nivaradi.models.singlish.symbols import COMMA, MARKS, STOP, STOPS
from nivaradi.models.singlish.training.corpus import Pairs, Text
from nivaradi.models.singlish.training.labels import AlignedPair

_CASE_ENDINGS = ("", "ක්", "ට", "ේ", "ෙන්", "කට", "ත්", "ක")
_PRONOUNS = frozenset("ඒක ඒකට ඒකෙන් ඒවා ඔයා එයා".split())
_POSTPOSITIONS = frozenset("ගැන නිසා එක්ක වගේ නම් තමයි".split())
_TOPICS = dict.fromkeys("මම මට අපි අපිට ඒක මේක අද".split(), 0.05) | {"දැන්": 0.6}
"""Words that speech often marks as the topic with නම්, and how often to do so."""
_CLITIC = re.compile("(..+)((?<!න්)නේ|ද|ලු|කෝ)")
_KEYBOARD_VARIANTS = [
    (0.7, "w", "v"), (0.35, "dh", "d"), (0.25, "ndh", "zd"), (0.2, "ng", "zg"), (0.5, "ndh", "dh"),
    (0.3, "ayi", "ai"), (0.1, "ae", "A"), (0.1, "aee", "ae"), (0.1, "ee", "ea"),
]  # fmt: skip
_VOWELS = re.compile("(?<=.)[aeiou]")
_LONG_VOWEL = re.compile(r"([aeiou])\1")
# Shortcuts of chat, each of which a hasty typist takes half of the time.
_SHORTCUTS = [
    (re.compile(pattern), short)
    for pattern, short in [
        ("(?<=..)a$", ""), ("(?<=..n)e$", ""), (r"([bdklmnptw])\1", r"\1"), ("iy", "y"),
        ("(?<=.)[eiu](?=[^aeiou]+[aeiou])", ""),
    ]
]  # fmt: skip


def on_keyboard(
    word: str, variants: Iterable[tuple[str, str]], lapses: float, random: Random
) -> str:
    """As a transliterating keyboard wants it, but for the long vowels that the typist misses."""
    typed = keyboard_spelling(word.replace("ං", random.choice(["න්", "න්", "ng", "x", "QQ"])))
    for usual, variant in variants:
        typed = typed.replace(usual, variant)
    return _LONG_VOWEL.sub(lambda vowel: vowel[random.random() < lapses], typed)


def keyboard_variants(random: Random) -> list[tuple[str, str]]:
    return [(usual, other) for odds, usual, other in _KEYBOARD_VARIANTS if random.random() < odds]


def as_spoken(text: Text, glossary: Glossary, random: Random) -> Iterator[list[str]]:
    """Variants of sentences that are common in real chat, and rare in written chat."""
    adjectives = defaultdict(list)
    for english, entry in glossary.items():
        for form in entry.plain if not entry.noun and len(english) > 3 else ():
            adjectives[form.removesuffix("යි") + "යි"].append(english.split())
    for sentence in text:
        words = _without_stops(sentence)
        if pronouns := [word for word in words if word in _PRONOUNS]:
            before, after = (_without_stops(random.choice(text)) for _ in range(2))
            # Run on from another sentence, and with the pronoun last.
            yield [*before, *words]
            pronoun = random.choice(pronouns)
            if pronoun != words[-1] and not _POSTPOSITIONS & {*words}:
                place = words.index(pronoun)
                yield [
                    *words[:place],
                    *words[place + 1 :],
                    pronoun,
                    *after * (random.random() < 0.3),
                ]
        for place, word in enumerate(words):
            if word in adjectives:
                # The tag නේ after an English adjective, where it must not be taken for නෑ.
                for phrase in random.choices(adjectives[word], k=2):
                    yield [*words[:place], *phrase, "නේ"]
            elif word in _TOPICS and "නම්" not in words and random.random() < _TOPICS[word]:
                yield [*words[:place], f"{word} නම්", *words[place + 1 :]]
            elif word == "නම්" and place and is_sinhala(words[place - 1]):
                # Typed as one word with the word before it.
                yield [*words[: place - 1], f"{words[place - 1]} නම්", *words[place + 1 :]]


def _without_stops(sentence: Sequence[str]) -> list[str]:
    return [word for word in sentence if word not in STOPS]


class CodeSwitcher:
    """Varies Sinhala sentences as speakers do: English for a word, and a clitic written apart."""

    def __init__(self, glossary: Glossary, frequency: Mapping[str, float], random: Random) -> None:
        self._loans, self._frequency, self._random = glossary.loans, frequency, random
        self._english: defaultdict[str, list[list[str]]] = defaultdict(list)
        for english, entry in glossary.items():
            for noun in entry.noun[:1]:
                for ending in _CASE_ENDINGS if "ක" <= noun[-1] <= "ෆ" else ():
                    self._english[noun + ending].append([*english.split(), f"එක{ending}"])
            if len(english) > 3:
                for plain in entry.plain[:2]:
                    self._english[plain].append(english.split())

    def vary(self, sentence: Sequence[str], rate: float) -> list[str]:
        return [part for word in sentence for part in self._word(word, rate)]

    def _word(self, word: str, rate: float) -> Sequence[str]:
        random, frequency = self._random, self._frequency
        if word in self._loans:
            return [self._loans[word]]
        clitic = _CLITIC.fullmatch(word)
        if (
            clitic
            and frequency.get(clitic[1], 0) > 2 * frequency.get(word, 0)
            and random.random() < (0.5 if clitic[2] == "නේ" else 0.15)
        ):
            return [*self._word(clitic[1], rate), clitic[2]]
        # The commonest words are those of grammar, which speakers seldom take from English.
        chance = rate / (1 + frequency.get(word, 0) / 5e-4)
        if word in self._english and random.random() < chance:
            return random.choice(self._english[word])
        return [word]


class Typist:
    """Types sentences, each in a style that is drawn at random."""

    def __init__(self, seen: Pairs, random: Random) -> None:
        """`seen` says how people have typed each word."""
        self._random = random
        spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (key, word), count in seen.items():
            if key.isalpha():
                spellings[word][key] = count
        self._spellings = {w: ([*n], [*n.values()]) for w, n in spellings.items() if n.total() > 20}

    def chat(self, sentence: Sequence[str]) -> AlignedPair:
        random = self._random
        stops, commas = random.random() < 0.55, random.random() < 0.6
        words = [w for w in sentence if (stops or w not in STOPS) and (commas or w != COMMA)]
        if stops and words[-1] not in STOPS and random.random() < 0.6:
            words.append(STOP)
        words = words or [*sentence]
        typed = [*(self._keyboard if random.random() < 0.15 else self._casual)(words)]
        for index, word in enumerate(words):
            if word not in MARKS and random.random() < (0.015 if is_sinhala(word) else 0.12):
                typed[index] = typed[index].capitalize()
        if random.random() < 0.3 and typed[0] not in MARKS:
            typed[0] = typed[0][0].upper() + typed[0][1:]
        if random.random() < 0.015:
            typed = [token if token in MARKS else token.upper() for token in typed]
        return _pair(typed, words)

    def formal(self, sentence: Sequence[str]) -> AlignedPair:
        random = self._random
        style = replace(
            TypingStyle.sample(random),
            aspirates=random.random() < 0.6,
            final_yi=random.choice(["i", "yi"]),
            drops_a=random.choices([0, 0.3, 0.8], [70, 15, 15])[0],
            drops_vowels=random.choices([0, 0.4], [75, 25])[0],
        )
        words = [
            word for word in sentence if word not in MARKS or random.random() < 0.6
        ] or sentence
        typed = [romanize(word, style, random) or word for word in words]
        return _pair(typed, words)

    def _keyboard(self, words: Sequence[str]) -> Iterator[str]:
        variants, lapses = keyboard_variants(self._random), self._random.choice([0, 0.15, 0.5])
        for word in words:
            yield on_keyboard(word, variants, lapses, self._random) if is_sinhala(word) else word

    def _casual(self, words: Sequence[str]) -> Iterator[str]:
        random = self._random
        style, copies = TypingStyle.sample(random), random.choice([0, 0.5, 1])
        haste = 0.4 if style.drops_a else 0.02
        for word in words:
            if not is_sinhala(word):
                is_long = word.isalpha() and len(word) > 3
                yield (
                    _VOWELS.sub("", word)
                    if is_long and random.random() < haste / 4 + 0.02
                    else word
                )
            elif word in self._spellings and random.random() < copies * (1 - style.drops_a):
                yield random.choices(*self._spellings[word])[0]
            else:
                typed = romanize(word, style, random)
                for pattern, short in _SHORTCUTS:
                    typed = pattern.sub(short, typed, count=1) if random.random() < haste else typed
                yield typed or word


def _pair(typed: Sequence[str], words: Sequence[str]) -> AlignedPair:
    targets = [None if word in MARKS else word.lower() for word in words]
    return AlignedPair([token.replace(" ", "") for token in typed], targets)
