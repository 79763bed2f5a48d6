"""Turns edits and suggestions into LanguageTool's matches."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import regex
from msgspec.structs import replace

from nivaradi.plugins.web.languagetool.document import Document
from nivaradi.plugins.web.languagetool.rules import describe_rule
from nivaradi.processors import Edit
from nivaradi.processors.edits import utf16_length
from nivaradi.processors.protect import find_protected
from nivaradi.processors.sentences import split_sentences
from nivaradi.processors.tokens import tokenize

_CONTEXT_REACH = 40
# Every match quotes its sentence, and a text without stops is one sentence however long.
_SENTENCE_REACH = 300
_WORD = regex.compile(r"\w+")
_WORD_BEFORE = regex.compile(r"\w+ ?", regex.REVERSE)
_NEXT_WORD = regex.compile(r" \w+")


def find_matches(
    document: Document, sure: Sequence[Edit], suggestions: Sequence[Edit] = ()
) -> list[dict[str, Any]]:
    """A match for each edit and each suggestion, in the order of the text."""
    edits = sorted([*sure, *suggestions], key=lambda edit: (edit.start, edit.end))
    if not edits:
        return []
    text = document.text
    sentences = split_sentences(text, tokenize(text, find_protected(text)))
    bounds = [0, *(tokens[0].start for tokens in sentences[1:]), len(text)]
    next_starts = [*(edit.start for edit in edits[1:]), len(text)]
    unsure = set(suggestions)
    matches = []
    taken = 0
    for edit, next_start in zip(edits, next_starts, strict=True):
        if not (run := document.run_holding(edit.start, edit.end)):
            continue
        is_suggestion = edit in unsure
        if edit.start == edit.end:
            edit = _widen_insertion(edit, text, max(taken, run.start), min(next_start, run.end))
        taken = edit.end
        offset = document.client_offset(run, edit.start)
        match = _describe(edit, offset, text) | {"sentence": _sentence(edit, text, bounds)}
        if is_suggestion:
            # Clients underline a hint in a quieter colour than an error.
            match |= {"message": f"Suggestion: {match['message']}", "type": {"typeName": "Hint"}}
        matches.append(match)
    return matches


def _widen_insertion(insertion: Edit, text: str, floor: int, ceiling: int) -> Edit:
    """An editor cannot underline nothing, so an insertion takes in a word that is free."""
    at = insertion.start
    word = (
        _WORD.match(text, at, ceiling)
        or _WORD_BEFORE.match(text, floor, at)
        or _NEXT_WORD.match(text, at, ceiling)
    )
    if not word:
        return insertion
    start, end = word.span()
    best, *others = (
        text[start:at] + inserted + text[at:end]
        for inserted in (insertion.replacement, *insertion.alternatives)
    )
    return replace(insertion, start=start, end=end, replacement=best, alternatives=tuple(others))


def _describe(edit: Edit, offset: int, text: str) -> dict[str, Any]:
    rule = describe_rule(edit.kind)
    length = utf16_length(text[edit.start : edit.end])
    first, last = max(edit.start - _CONTEXT_REACH, 0), edit.end + _CONTEXT_REACH
    before = ("..." if first else "") + text[first : edit.start]
    context = before + text[edit.start : last] + ("..." if last < len(text) else "")
    return {
        "message": edit.reason or rule["description"],
        "shortMessage": rule["description"],
        "replacements": [{"value": value} for value in (edit.replacement, *edit.alternatives)],
        "offset": offset,
        "length": length,
        "context": {
            "text": context.replace("\n", " "),
            "offset": utf16_length(before),
            "length": length,
        },
        "type": {"typeName": "UnknownWord" if rule["issueType"] == "misspelling" else "Other"},
        "rule": rule,
        "ignoreForIncompleteSentence": False,
        "contextForSureMatch": 0,
    }


def _sentence(edit: Edit, text: str, bounds: Sequence[int]) -> str:
    index = bisect_right(bounds, edit.start, hi=len(bounds) - 1)
    start = max(bounds[index - 1], edit.start - _SENTENCE_REACH)
    return text[start : min(bounds[index], edit.end + _SENTENCE_REACH)].strip()
