"""What the error generator knows about words: forms from lemminflect, counts from the text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import groupby

import lemminflect
from rapidfuzz.distance import OSA

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.forms import Row, WordForms
from nivaradi.models.tagger.training.errors.british import british


class Pos(Enum):
    """A coarse part of speech."""

    NOUN = auto()
    VERB = auto()
    ADJECTIVE = auto()
    ADVERB = auto()
    NAME = auto()
    FUNCTION = auto()
    OTHER = auto()


_COMMON = 8
_SUBSTITUTES = 2000
_BEFORE_VERB = classes.MODALS | classes.DO | {"i", "he", "she", "we", "they", "who"}
_BEFORE_NOUN = classes.ARTICLES | classes.POSSESSIVES - {"her"}
_STARTS_OBJECT = classes.ARTICLES | classes.POSSESSIVES | classes.OBJECTS
_TAGS = {"NOUN": ("NN", "NNS"), "VERB": ("VB", "VBZ", "VBD", "VBN", "VBG")}
_ROWS: dict[tuple[str, str], Row | None] = {
    ("person", "NOUN"): ("person", "people/peoples/persons"),
    ("people", "NOUN"): None,
    ("datum", "NOUN"): None,
    ("child", "NOUN"): ("child", "children/childs/childrens"),
    ("get", "VERB"): ("get", "gets", "got", "got/gotten", "getting"),
}
# Endings that tell two words of one family apart, such as "different" and "difference".
_ENDINGS = [
    tuple(pair.split("/"))
    for pair in """/ly y/ily le/ly /ally ent/ence ant/ance ent/ency ant/ancy /ity e/ity le/ility
    /ness y/iness /ful y/iful /al e/al y/ical y/ic ic/ics /ion e/ion e/ation /ation y/ication
    /ment /ous y/ous ion/ious ive/ion e/ive /ive /y e/y /ance e/ance /ence /ure /th /er e/er y/ier
    /est e/est y/iest er/est /ic ce/tial ce/cial /ty /able e/able ve/f /en /ern /ish /n
    de/sion y/ize y/e ce/t cy/t ate/al al/ation ine/al /ial y/ial ic/y ity/e
    is/e ist/y /ship /hood /ary e/ary e/ous e/ure ate/acy ify/ity /ize ism/ist fe/ve""".split()
]


class CorpusLexicon:
    def __init__(self, sentences: Iterable[list[str]]) -> None:
        self.counts: Counter[str] = Counter()
        self._uses: dict[Pos, Counter[str]] = defaultdict(Counter)
        self._partners: Counter[tuple[str, str]] = Counter()
        for words in sentences:
            self._observe(words)
        self.parts: dict[str, set[Pos]] = {}
        lemmas: dict[tuple[str, str], None] = {}
        for word in self.counts:
            if word.islower() and word.isalpha() and len(word) > 1:
                found = lemminflect.getAllLemmas(word)
                self.parts[word] = {_PARTS[tag] for tag in found if tag in _PARTS}
                lemmas |= {(lemma, tag): None for tag in _TAGS for lemma in found.get(tag, ())}
        rows = (row for lemma, tag in lemmas if (row := self._row(lemma, tag)))
        self.forms = WordForms(sorted(rows, key=self._popularity, reverse=True))
        self.relatives: dict[str, list[str]] = defaultdict(list)
        for one, other in dict.fromkeys(self._related_pairs()):
            self.relatives[one].append(other)
            self.relatives[other].append(one)
        self.lookalikes = dict(self._lookalikes())
        self._alike: dict[tuple[Pos, int], list[str]] = defaultdict(list)
        for part, uses in self._uses.items():
            for word, _ in uses.most_common(_SUBSTITUTES):
                if self.parts.get(word) == {part}:
                    self._alike[part, self._form(word, part)].append(word)

    def _observe(self, words: list[str]) -> None:
        self.counts.update(words)
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            before = before.lower()
            if word in classes.PREPOSITIONS:
                self._partners[before, word] += 1
            if before in _BEFORE_VERB:
                self._uses[Pos.VERB][word] += 1
            elif before in _BEFORE_NOUN or before == "of":
                ends_phrase = after in classes.FUNCTION_WORDS or not after.isalpha()
                self._uses[Pos.NOUN if ends_phrase else Pos.ADJECTIVE][word] += 1

    def _row(self, lemma: str, tag: str) -> Row | None:
        if lemma in ("be", "can", "will", "may", "shall", "must") or not lemma.isalpha():
            return None
        forms = lemminflect.getAllInflections(lemma, tag)
        cells = []
        for name in _TAGS[tag]:
            variants = forms.get(name) or (forms.get("VBD") if name == "VBN" else None) or ()
            variants = [variant for variant in variants if variant.isalpha()]
            if not variants:
                return None
            if name == "NNS":
                # A mass noun's unused plural stays first, since it is the error to recognize.
                variants = [v for v in variants if v != lemma] or [lemma]
                variants += [lemma + "s"] * (
                    not lemma.endswith("s") and lemma + "s" not in variants
                )
                variants.sort(key=lambda variant: -self.counts[variant])
            cells.append("/".join(variants))
        return _ROWS.get((lemma, tag), tuple(cells))

    def _popularity(self, row: Row) -> int:
        return sum(self.counts[form] for form in set("/".join(row).split("/")))

    def _related_pairs(self) -> Iterator[tuple[str, str]]:
        common = {w for w, parts in self.parts.items() if parts and self.counts[w] >= _COMMON}
        for word in sorted(common - classes.FUNCTION_WORDS):
            for old, new in _ENDINGS:
                stem = word.removesuffix(old)
                if word.endswith(old) and len(stem) > 3 and stem + new in common:
                    yield word, stem + new

    def _lookalikes(self) -> Iterator[tuple[str, list[str]]]:
        """For each common word, the unrelated words that one typo would turn it into."""
        words = [word for word, parts in self.parts.items() if parts and len(word) > 3]
        by_sound = defaultdict(list)
        for word in words:
            by_sound[_sound(word)].append(word)
        for word in words:
            kin = {*self.forms.nouns.get(word, ()), *self.forms.verbs.get(word, ()), word}
            near = [
                other
                for other in by_sound[_sound(word)]
                if other not in kin
                and british(other) != british(word)
                and OSA.distance(word, other) <= 1 + (len(word) > 6)
                and self.counts[other] < 2 * self.counts[word]
            ]
            if near and self.counts[word] >= _COMMON:
                yield word, near

    def substitutes(self, word: str, part: Pos) -> list[str]:
        """Common words of the same part of speech and in the same form."""
        return self._alike[part, self._form(word, part)] if word in self.parts else []

    def _form(self, word: str, part: Pos) -> int:
        rows = {Pos.NOUN: self.forms.nouns, Pos.VERB: self.forms.verbs}.get(part, {})
        return row.index(word) if word in (row := rows.get(word, ())) else -1

    def collocation(self, word: str, preposition: str) -> float:
        """How often the word is followed by this preposition: near 1 for "depend" and "on"."""
        return self._partners[word, preposition] / (self.counts[word] + 10)

    def tag(self, words: list[str]) -> list[Pos]:
        """Guess each word's part of speech. A wrong guess costs realism, never a wrong label."""
        parts: list[Pos] = []
        before, before_part = "", Pos.OTHER
        for index, word in enumerate(words):
            lower = word.lower()
            after = words[index + 1] if index + 1 < len(words) else "."
            if lower in classes.FUNCTION_WORDS and (
                index == 0 or word == lower or lower[:2] in ("i", "i'")
            ):
                part = Pos.FUNCTION
            elif word != lower and (index or self.counts[lower] * 2 < self.counts[word]):
                part = Pos.NAME
            elif lower in classes.ADVERBS:
                part = Pos.ADVERB
            else:
                part = self._open_class(lower, before, before_part, after)
            if lower in ("like", "have", "do") and before in _BEFORE_VERB | {"you", "to"}:
                part = Pos.VERB if lower == "like" else part
            parts.append(part)
            if part is not Pos.ADVERB:
                before, before_part = lower, part
        return parts

    def _open_class(self, word: str, before: str, before_part: Pos, after: str) -> Pos:
        possible = self.parts.get(word) or {Pos.ADJECTIVE if "-" in word else Pos.OTHER}
        if Pos.ADVERB in possible and word.endswith("ly"):
            return Pos.ADVERB
        odds = {part: self._uses[part][word] + 1.0 for part in _PARTS.values() if part in possible}
        if len(odds) < 2:
            return next(iter(possible))
        in_phrase = before in classes.DETERMINERS or before_part is Pos.ADJECTIVE
        verb = 3.0 if word.endswith(("ed", "ing")) else 1.5
        if before in _BEFORE_VERB or before in classes.SUBJECTS:
            verb *= 40
        elif before in classes.BE or before in classes.HAVE or before in classes.PREPOSITIONS:
            verb *= 8 if before == "to" or word.endswith(("ed", "en", "ing")) else 0.05
        elif in_phrase:
            verb *= 0.03
        if after in _STARTS_OBJECT:
            verb *= 10
        modifies = after.isalpha() and after not in classes.FUNCTION_WORDS
        weights = {Pos.VERB: verb, Pos.ADJECTIVE: 3 if modifies or before in classes.BE else 0.4}
        return max(odds, key=lambda part: odds[part] * weights.get(part, 1))


def _sound(word: str) -> str:
    """The consonants, with those that learners take for each other made one."""
    return "".join(letter for letter, _ in groupby(word.translate(_CONSONANTS)))


_CONSONANTS = str.maketrans("cw", "sv", "aeiouyh")
_PARTS = {"NOUN": Pos.NOUN, "VERB": Pos.VERB, "ADJ": Pos.ADJECTIVE, "ADV": Pos.ADVERB}
