"""The order of subject and auxiliary, in a question and in a question within a sentence."""

from collections.abc import Iterable, Iterator

import regex

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.forms import WordForms
from nivaradi.models.tagger.labels import EditTag
from nivaradi.processors.correct.passage import Change

NAME = "question_order"
EXAMPLES = (
    "do you know where [is the bank>the bank is]?",
    "tell me how much [does it weigh>it weighs]",
    "I wonder when [will the rain stop>the rain will stop]",
    "why [the gate is>is the gate] locked?",
    "when [my order will>will my order] come?",
    "do you know where is best to park?",
    "I wonder, when will the rain stop?",
    "tell me how is the rice cooked",
    "why the gate is locked is a mystery",
    "when the bus is late can you call?",
)


def _any_of(words: str) -> str:
    """Choices parted by spaces. Within one, `_` stands for a space."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


def _word_but(excluded: Iterable[str]) -> str:
    return rf"(?!{_any_of(' '.join(sorted(excluded)))}(?!\S))[\w'-]+"


_CONTENT_WORD = _word_but(
    classes.AUXILIARIES - {"do", "have"}
    | classes.PREPOSITIONS
    | classes.CONJUNCTIONS
    | classes.PRONOUNS
    | classes.ARTICLES
    | classes.ADVERBS
)
_PRONOUN = _any_of("i you he she it we they this everyone")
_OPENER = _any_of("the this these those my your his her our their")
_REPORTS = _any_of(
    """(?:you|to|i|anyone|anybody|don't)_know (?:tell|told|ask|asked|show)_(?:me|us|him|her)
    wonder(?:ing)? no_idea not_sure explain(?:_(?:to_)?me)? understand remember find_out"""
)
_WITHIN = rf"(?<!\S){_REPORTS} (?:where|when|what(?: time)?|how(?: much| many| long| far| old)?"
# With anything after the subject, it would be unclear where "is" belongs.
_WITHIN_BE = regex.compile(
    rf"{_WITHIN}) (?P<helper>is|are|was|were) "
    rf"(?P<subject>{_PRONOUN}|{_OPENER}(?: {_CONTENT_WORD}){{1,3}})(?=$| [.?!])"
)
_WITHIN_VERB = regex.compile(
    rf"{_WITHIN}|why) (?P<helper>do|does|did|will|can|should) "
    rf"(?P<subject>{_OPENER}(?: {_CONTENT_WORD}){{1,3}}|{_PRONOUN}) (?P<verb>{_CONTENT_WORD})"
)
# A second subject or auxiliary would make it a clause: "when the bus is late, can you call?"
_NO_SECOND_CLAUSE = _word_but(classes.AUXILIARIES - {"be", "been"} | classes.SUBJECTS - {"it"})
_DIRECT = regex.compile(
    rf"(?:why|where|when|what time) (?P<subject>{_PRONOUN}|{_OPENER}(?: {_CONTENT_WORD}){{1,3}}) "
    rf"(?P<helper>is|are|was|were|will)(?: {_NO_SECOND_CLAUSE}){{1,8}} \?$"
)
# These end a set phrase, or are said of the subject and are no part of it.
_NOT_A_HEAD = frozenset("matter point use open due free good ready going doing coming".split())
_TENSE = {"do": EditTag.BASE, "does": EditTag.THIRD_PERSON, "did": EditTag.PAST}
_STATEMENT_ORDER = "A question within a sentence keeps the order of a statement."


def question_order(words: list[str], forms: WordForms) -> Iterator[Change]:
    if classes.QUESTION_WORDS.isdisjoint(map(str.lower, words)):
        return
    text = " ".join(words).lower()

    def place(match: regex.Match[str], name: str) -> tuple[int, list[str]]:
        at = text.count(" ", 0, match.start(name))
        return at, words[at : at + match[name].count(" ") + 1]

    for match in _WITHIN_BE.finditer(text):
        (start, (helper,)), (at, subject) = place(match, "helper"), place(match, "subject")
        head = subject[-1].lower()
        if head not in _NOT_A_HEAD and (len(subject) < 3 or head in forms.nouns):
            new = (*subject, helper)
            yield Change(start, at + len(subject), new, "word_order", _STATEMENT_ORDER, rule=NAME)
    for match in _WITHIN_VERB.finditer(text):
        (start, (helper,)), (_, subject) = place(match, "helper"), place(match, "subject")
        at, (verb,) = place(match, "verb")
        if forms.verbs.get(match["verb"], [""])[0] == match["verb"]:
            tense = _TENSE.get(match["helper"])
            verbs = [forms.apply(tense, verb)] if tense else [helper, verb]
            yield Change(
                start, at + 1, (*subject, *verbs), "word_order", _STATEMENT_ORDER, rule=NAME
            )
    if direct := _DIRECT.match(text):
        (start, subject), (at, (helper,)) = place(direct, "subject"), place(direct, "helper")
        reason = f"In a question, “{helper}” comes before the subject."
        yield Change(start, at + 1, (helper, *subject), "word_order", reason, rule=NAME)
