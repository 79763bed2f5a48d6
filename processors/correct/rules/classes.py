"""The word classes that rule patterns can name. A word is in every class that it could be."""

import re
from collections.abc import Iterator

from nivaradi.models.tagger import word_classes as closed
from nivaradi.models.tagger.forms import WordForms

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
TIMES = [*WEEKDAYS, *"day morning afternoon evening night week weekend month year".split()]
UNCOUNTABLE = """information advice furniture luggage baggage homework equipment feedback software
jewellery scenery machinery stationery knowledge news weather traffic fun""".split()
COMPARATIVES = dict(
    pair.split(":")
    for pair in """good:better bad:worse easy:easier hard:harder big:bigger small:smaller
    cheap:cheaper fast:faster slow:slower long:longer short:shorter tall:taller high:higher
    low:lower old:older young:younger strong:stronger hot:hotter cold:colder heavy:heavier
    busy:busier large:larger dark:darker safe:safer wide:wider rich:richer warm:warmer""".split()
)

_LINKS = closed.CONJUNCTIONS | {"which", "who", "until", "after", "before"}
_STOPS = {".", ",", "!", "?", "and", "but", "so", "because"}
_LISTED = {
    "BE": closed.BE,
    "AUXILIARY": closed.AUXILIARIES,
    "SUBJECT": closed.SUBJECTS,
    "OBJECT": closed.OBJECTS - {"it"},
    "POSSESSIVE": closed.POSSESSIVES,
    "DETERMINER": closed.ARTICLES | closed.POSSESSIVES | {"this", "these", "those"},
    "DEGREE": "very so really too quite not still also".split(),
    "WEEKDAY": WEEKDAYS,
    "MONTH": """january february march april may june july august september october november
        december""".split(),
    "PERIOD": "years months weeks days hours minutes".split(),
    "NUMBER": "two three four five six seven eight nine ten twelve fifteen twenty thirty".split(),
    "UNCOUNTABLE": UNCOUNTABLE,
    "GRADABLE": COMPARATIVES.keys(),
    "COMPARATIVE": COMPARATIVES.values(),
    # What can end a clause, and what can end a phrase.
    "STOP": _STOPS,
    "BREAK": {*_STOPS, *_LINKS, *"in on at for to with from about today now please pls".split()},
}
_BY_SHAPE = {
    "NUMBER": re.compile(r"(?!1$)\d[\d,]*"),
    "YEAR": re.compile(r"(?:19|20)\d\d"),
    "FIGURE": re.compile(r"\d.*"),
    "SUPERLATIVE": re.compile(r"\w+est|most|worst|first"),
}
# A clause needs no link, as in "I guess he left", but it shows by its subject or its auxiliary.
_OPENS_A_CLAUSE = _LINKS | closed.AUXILIARIES | closed.SUBJECTS - {"you", "it"}
_VERB_FORMS = ("BASE", "THIRD", "PAST", "PARTICIPLE", "ING")


def classes_of(word: str, forms: WordForms) -> Iterator[str]:
    """WORD is any word that does not start a new clause, and CONTENT any in no closed class."""
    yield from (name for name, members in _LISTED.items() if word in members)
    yield from (name for name, shape in _BY_SHAPE.items() if shape.fullmatch(word))
    yield "ANY"
    if (word[0].isalnum() or len(word) > 3) and word not in _OPENS_A_CLAUSE:
        yield "WORD"
    if word[0].isalpha() and word not in closed.FUNCTION_WORDS and word not in closed.ADVERBS:
        yield "CONTENT"
    if noun := forms.nouns.get(word):
        yield "NOUN" if word == noun[0] else "PLURAL"
    if verb := forms.verbs.get(word):
        yield f"{verb[0]}*"
        yield from (name for name, form in zip(_VERB_FORMS, verb, strict=True) if word == form)
