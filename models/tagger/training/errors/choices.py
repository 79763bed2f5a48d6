"""Errors in the choice of a word, and words that are missing or needless."""

from functools import cache
from importlib.resources import files

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.training.errors.lexicon import Part
from nivaradi.models.tagger.training.errors.site import OMITTED, Chances, Fault, Site, replaced

# Words that learners, Sri Lankans among them, follow with a word they do not take.
_TRAILERS = {
    word: trailer
    for trailer, words in {
        "about": "discuss mention describe explain study",
        "to": "tell ask call answer reach attend visit inform phone help meet approach obey thank",
        "with": "marry contact meet face",
        "for": "request order seek await demand",
        "on": "emphasize affect influence stress impact",
        "of": "despite lack comprise",
        "into": "enter",
        "as": "name",
        "back": "return reply revert",
        "up": "cope raise",
        "down": "lower reduce",
    }.items()
    for word in words.split()
}
_NO_PREPOSITION = {
    **dict.fromkeys(("home", "abroad", "there", "here", "outside", "downstairs", "shopping"), "to"),
    **dict.fromkeys(("whether", "how"), "that"),
    **dict.fromkeys(("yesterday", "tomorrow", "today"), "on"),
    **dict.fromkeys(("last", "next", "every", "nowadays", "everywhere"), "in"),
}
_TAKE_PREPOSITION = frozenset(
    """listen wait look go come depend reply explain agree talk speak arrive apply search pay
    think care belong laugh point ask dream""".split()
)
_PARTNERS = "in in on on at to to of of with with for for from about".split()
_SPANS = frozenset("years year months weeks days hours minutes time ages".split())


@cache
def _confusions() -> dict[str, list[tuple[float, Fault]]]:
    lines = (files(__package__) / "confusions.txt").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {
        right: [(int(n) / 1000, replaced(wrong)) for wrong, n in (c.split(":") for c in cells)]
        for right, *cells in rows
    }


def _lemma(site: Site, offset: int) -> str:
    word = site.at(offset)
    return site.lexicon.forms.verbs.get(word, (word,))[0]


def confused_word(site: Site) -> Chances:
    if site.part is Part.NAME:
        return
    yield from _confusions().get(site.word, ())
    if site.word == "for" and (site.at(2) in _SPANS or site.at(3) in _SPANS):
        yield 0.15, replaced(site.choose("since since since from during"))
    elif site.word in ("in", "on", "at", "to", "of", "with") and site.part_at(-1) is Part.ADJECTIVE:
        yield 0.06, replaced(site.choose("in on at to of with for from about"))
    elif site.word == "at" and (site.at(-1) in ("good", "bad") or site.at(1)[:1].isdigit()):
        yield 0.15, replaced("in")
    elif site.word == "to" and _lemma(site, -1) == "marry":
        yield 0.3, replaced("with")
    elif site.word == "at" and _lemma(site, -1) == "arrive":
        yield 0.2, replaced("to")
    elif site.word in ("any", "anything", "anyone") and any("n't" in word for word in site.words):
        yield 0.12, replaced(site.word.replace("anyone", "nobody").replace("any", "no"))
    elif site.word == "have" and site.at(-1) in ("should", "could", "would", "must"):
        yield 0.08, replaced("of")


def wrong_partner(site: Site) -> Chances:
    """Where the word before all but dictates a preposition, an error in it is plain to see."""
    if site.word not in _PARTNERS or site.part_at(-1) not in (Part.VERB, Part.ADJECTIVE, Part.NOUN):
        return
    if site.word == "to" and site.part_at(1) is Part.VERB:
        return
    before = site.at(-1)
    bond = site.lexicon.bond(before, site.word)
    wrong = site.random.choice(_PARTNERS)
    if bond > 0.08 and site.lexicon.bond(before, wrong) < bond / 6:
        yield min(bond, 0.22), replaced(wrong)


def wrong_relative(site: Site) -> Chances:
    """Another word of the family: "success" for "successful"."""
    if site.part in (Part.NAME, Part.FUNCTION):
        return
    if relatives := site.lexicon.relatives.get(site.word):
        rate = {Part.ADVERB: 0.13, Part.ADJECTIVE: 0.065}.get(site.part, 0.03)
        yield _one_of(site, relatives, rate)


def real_word_slip(site: Site) -> Chances:
    """A misspelling that happens to be a word: "costumer" for "customer"."""
    if site.part is not Part.NAME and (words := site.lexicon.lookalikes.get(site.word)):
        yield _one_of(site, words, 0.012)


def _one_of(site: Site, words: list[str], rate: float) -> tuple[float, Fault]:
    """Learners seldom reach for a word that is far rarer than the right one."""
    counts = site.lexicon.counts
    wrong = site.random.choices(words, [(counts[word] + 1) ** 0.7 for word in words])[0]
    return rate * min(1, 10 * counts[wrong] / (counts[site.word] + 1)) ** 0.4, replaced(wrong)


def missing_word(site: Site) -> Chances:
    word, before = site.word, site.at(-1)
    if not before:
        if word == "it" and site.at(1) in ("is", "was"):
            yield 0.02, OMITTED
    elif word == "to" and (site.part_at(1) is Part.VERB or site.at(1) in ("be", "have", "do")):
        yield 0.05, OMITTED
        yield 0.012, replaced("for")
    elif word in ("to", "of", "in", "on", "at", "for", "with", "about", "from", "as"):
        yield 0.18 if _lemma(site, -1) in _TAKE_PREPOSITION else 0.02, OMITTED
    elif word == "it":
        yield 0.04, OMITTED
    elif word in ("that", "who", "which") and site.part_at(-1) is Part.NOUN:
        yield 0.04 if site.part_at(1) is Part.VERB or site.at(1) in classes.BE else 0.005, OMITTED
    elif word in ("they", "we", "there", "them", "and"):
        yield 0.012, OMITTED


def needless_word(site: Site) -> Chances:
    word, after = site.word, site.at(1)
    has_object = after in classes.DETERMINERS or after in classes.OBJECTS
    has_object = has_object or site.part_at(1) in (Part.NOUN, Part.NAME, Part.ADJECTIVE)
    trailer = _TRAILERS.get(_lemma(site, 0)) if site.part is not Part.NOUN else None
    if trailer and (has_object or trailer in ("back", "up")):
        yield 0.25 if trailer in ("about", "back") else 0.12, Fault(trail=trailer)
    elif site.part is Part.VERB and has_object:
        yield 0.022, Fault(trail=site.choose("to to of of for for with on in about at"))
    elif word in ("most", "many", "some", "all", "few") and site.part_at(1) is Part.NOUN:
        yield 0.05, Fault(trail="of")
    if word in _NO_PREPOSITION and site.at(-1) not in classes.PREPOSITIONS | classes.DETERMINERS:
        moves = _lemma(site, -1) in ("go", "come", "get", "reach", "travel")
        if _NO_PREPOSITION[word] != "to" or moves:
            yield 0.2 if moves else 0.025, Fault(lead=_NO_PREPOSITION[word])
    if site.part in (Part.ADJECTIVE, Part.ADVERB) and site.at(-1) != "more":
        yield from _double_comparison(site)
    if word in classes.SUBJECTS and site.at(-1) == "," and site.words[0] in ("although", "though"):
        yield 0.3, Fault(lead="but")
    if word in ("is", "are", "can", "will", "has", "have") and site.part_at(-1) is Part.NOUN:
        yield (
            0.012,
            Fault(lead="they" if site.at(-1).endswith("s") else site.choose("it it he she")),
        )
    if word in ("any", "some", "many", "much", "this", "my", "another"):
        yield 0.004, Fault(lead=site.choose("a the"))
    if site.part is Part.FUNCTION:
        yield 0.0015, Fault(trail=word)
        yield 0.0012, Fault(lead=site.choose("that of in to as is be and so it for"))


def _double_comparison(site: Site) -> Chances:
    word = site.word
    plain = [r for r in site.lexicon.relatives.get(word, ()) if len(r) < len(word)]
    for ending, lead, irregular in (("er", "more", "better worse"), ("est", "most", "best worst")):
        if word in irregular.split() or (plain and word.endswith(ending)):
            yield 0.1, Fault(lead=lead)
            if plain:
                yield 0.08, Fault(plain[0], Action.REPLACE, lead=lead)


RULES = (confused_word, wrong_partner, wrong_relative, real_word_slip, missing_word, needless_word)
