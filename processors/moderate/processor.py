"""The `moderate` stage: runs every detector over the original text and its Sinhala reading."""

from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from nivaradi.models.moderation.classifier import Classifier
from nivaradi.models.routing import WordOrigins
from nivaradi.models.routing.origins import ENGLISH, SINHALA
from nivaradi.processors.draft import Draft, Findings
from nivaradi.processors.flags import ABUSE, BLOCKLIST
from nivaradi.processors.message import Flag, Language
from nivaradi.processors.moderate.links import link_flags, mention_flags
from nivaradi.processors.moderate.scores import Scores
from nivaradi.processors.moderate.threats import threat_flag
from nivaradi.processors.moderate.wordlist import Hit, WordList

_COMPILED_LISTS = 256


class Moderate:
    def __init__(self, origins: WordOrigins, abuse: Classifier, spam: Classifier) -> None:
        self._scores = Scores(abuse, spam)
        vocabulary = _Vocabulary(origins)
        self._word_list = lru_cache(_COMPILED_LISTS)(lambda entries: WordList(entries, vocabulary))

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        allowed = [_coverage(self._hits(draft, draft.options.allowlist)) for draft in drafts]
        flags = [*map(self._rule_flags, drafts, allowed)]
        for index, flag in self._scores.flags(drafts, allowed):
            flags[index].append(flag)
        return [*map(_with_threat, flags, drafts, allowed)]

    def _rule_flags(self, draft: Draft, allowed: set[int]) -> list[Flag]:
        flags = [
            Flag(BLOCKLIST, 1.0, start, end, f"“{entry}” is on the block list")
            for start, end, entry in self._hits(draft, draft.options.blocklist)
            if not allowed.issuperset(range(start, end))
        ]
        return [*flags, *mention_flags(draft), *link_flags(draft)]

    def _hits(self, draft: Draft, entries: Sequence[str]) -> list[Hit]:
        if not entries:
            return []
        readings = {
            (edit.start, edit.end): edit.replacement
            for edit in draft.edits
            if edit.kind == "transliteration"
        }
        in_english = draft.language is Language.ENGLISH
        return self._word_list(tuple(entries)).find(draft.message.text, readings, in_english)


def _with_threat(flags: list[Flag], draft: Draft, allowed: set[int]) -> Findings:
    """A message has one abuse flag at most: the surer of the model's and the threat rule's."""
    threat = threat_flag(draft)
    if threat and allowed.isdisjoint(range(threat.start, threat.end)):
        abuse = [threat, *(flag for flag in flags if flag.kind == ABUSE)]
        others = [flag for flag in flags if flag.kind != ABUSE]
        flags = [*others, max(abuse, key=attrgetter("score"))]
    return Findings(flags=flags)


def _coverage(hits: list[Hit]) -> set[int]:
    return {offset for start, end, _ in hits for offset in range(start, end)}


class _Vocabulary:
    """What a word list needs to know of words, from the routing model."""

    def __init__(self, origins: WordOrigins) -> None:
        self._rates = lru_cache(4096)(lambda word: _rates(origins, word))

    def is_english(self, word: str) -> bool:
        english, sinhala = self._rates(word[:40])
        return word.isascii() and english > sinhala

    def may_be_english(self, word: str) -> bool:
        return self._rates(word[:40])[0] > 5e-7

    def is_word(self, word: str) -> bool:
        # Nearly any two letters are an abbreviation of something.
        return len(word) > 1 and max(self._rates(word[:40])) > (3e-4 if len(word) == 2 else 2e-6)


def _rates(origins: WordOrigins, word: str) -> tuple[float, float]:
    [likelihoods], [scale] = origins.look_up([word])
    return likelihoods[ENGLISH] * scale, likelihoods[SINHALA] * scale
