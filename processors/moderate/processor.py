"""The `moderate` stage: runs every detector over the original text."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from nivaradi.models.moderation.classifier import TextClassifier
from nivaradi.models.routing import WordOrigins
from nivaradi.processors.caching import cache_by_size
from nivaradi.processors.draft import Draft, Findings
from nivaradi.processors.flags import ABUSE, BLOCKLIST
from nivaradi.processors.message import Flag, Language, Link
from nivaradi.processors.moderate.classifiers import ClassifierFlags
from nivaradi.processors.moderate.frequencies import WordFrequencies
from nivaradi.processors.moderate.links import check_links, mention_flags
from nivaradi.processors.moderate.threats import threat_flag
from nivaradi.processors.moderate.wordlist import ListMatch, WordList

_CACHED_CHARACTERS = 200_000
"""Of all the compiled word lists together. A character takes a few hundred bytes."""
_LIST_OVERHEAD = 700
"""A list's cache of words that it does not match, counted in characters."""


class Moderate:
    def __init__(self, origins: WordOrigins, abuse: TextClassifier, spam: TextClassifier) -> None:
        self._classifiers = ClassifierFlags(abuse, spam)
        compile_list = partial(WordList, frequencies=WordFrequencies(origins))
        self._word_list = cache_by_size(compile_list, _list_size, _CACHED_CHARACTERS)

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        allowed, flags = [], []
        for draft in drafts:
            link_flags, allowed_links = check_links(draft)
            allowed_words = _offsets(self._matches(draft, draft.options.allowlist))
            flags.append([*self._blocked(draft, allowed_words), *mention_flags(draft), *link_flags])
            allowed.append(allowed_words | _offsets(allowed_links))
        for index, flag in self._classifiers.flags(drafts, allowed):
            flags[index].append(flag)
        return [*map(_with_threat, flags, drafts, allowed)]

    def _blocked(self, draft: Draft, allowed: set[int]) -> list[Flag]:
        return [
            Flag(BLOCKLIST, 1.0, start, end, f"“{entry}” is on the block list")
            for start, end, entry in self._matches(draft, draft.options.blocklist)
            if not allowed.issuperset(range(start, end))
        ]

    def _matches(self, draft: Draft, entries: Sequence[str]) -> list[ListMatch]:
        if not entries:
            return []
        transliterations = {
            (edit.start, edit.end): edit.replacement
            for edit in draft.edits
            if edit.kind == "transliteration"
        }
        in_english = draft.language is Language.ENGLISH
        word_list = self._word_list(tuple(entries))
        return word_list.find(draft.message.text, transliterations, in_english)


def _list_size(entries: tuple[str, ...]) -> int:
    return _LIST_OVERHEAD + len(entries) + sum(map(len, entries))


def _with_threat(flags: list[Flag], draft: Draft, allowed: set[int]) -> Findings:
    """A message has one abuse flag at most. A threat names its own words, with the higher score."""
    threat = threat_flag(draft)
    if threat and allowed.isdisjoint(range(threat.start, threat.end)):
        score = max(flag.score for flag in (threat, *flags) if flag.kind == ABUSE)
        others = [flag for flag in flags if flag.kind != ABUSE]
        flags = [*others, replace(threat, score=score)]
    return Findings(flags=flags)


def _offsets(spans: Iterable[ListMatch | Link]) -> set[int]:
    return {offset for span in spans for offset in range(span.start, span.end)}
