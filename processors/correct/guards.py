"""Rules out proposals that correct British or Sri Lankan usage, names, or a matter of taste."""

from itertools import pairwise

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import STAND_IN
from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.proposals import Proposal

_DELETABLE = (
    classes.DETERMINERS
    | classes.PREPOSITIONS
    | classes.AUXILIARIES
    | classes.PRONOUNS
    | {"that", "and", "so", "but", ","}
) - {"no", "please", "without", *classes.NUMBERS}
# British English gives these a plural verb as freely as a singular.
_COLLECTIVES = frozenset(
    """team staff government committee council family crew band audience board couple data
    management squad side club jury public faculty union army enemy department finance hr support
    maintenance security marketing accounts crowd majority""".split()
)
# So does cricket, when a country means its side.
_SIDES = frozenset(
    "lanka india england australia pakistan bangladesh afghanistan zealand africa indies".split()
)
# An amount is one thing: "two hours is enough".
_UNITS = frozenset(
    "rupees dollars lakhs years months weeks days hours minutes kilos miles overs".split()
)
# These can take the subjunctive: "he insisted that she have a seat".
_URGING = ("insist", "suggest", "recommend", "demand", "request", "propos", "requir", "ask")
_URGENT = ("essential", "vital", "important", "crucial", "necessary")
_URGING_REACH = 8
# In British English one is "in hospital", or visits "the hospital". The tagger read American.
_INSTITUTIONS = frozenset(
    "hospital university uni college school church temple campus court prison".split()
)
# A comma before these is a matter of taste in a short sentence.
_JOINING = frozenset({"and", "but", "so", "or"})
_NEEDS_NO_PAUSE = 20
_ALWAYS_PLURAL = frozenset({"maths", "thanks", "congratulations", "regards", "clothes"})


def is_safe(speller: Speller, words: list[str], proposal: Proposal, kind: str) -> bool:
    old = words[proposal.start : proposal.end]
    after = words[proposal.end] if proposal.end < len(words) else ""
    if kind == "article" and (_is_strange(speller, after) or _article_is_optional(words, proposal)):
        return False
    if kind == "agreement" and _agreement_is_free(words, proposal.start):
        return False
    if kind == "number" and old[0].lower() in _ALWAYS_PLURAL:
        return False
    if proposal.words == (",",) and after in _JOINING and len(words) <= _NEEDS_NO_PAUSE:
        return False
    if not old:
        return proposal.words != (".",) and (proposal.start > 0 or kind != "punctuation")
    # Among words in lower case, one in capitals may be a key, a status or a code.
    if any(len(word) > 1 and word.isupper() for word in old):
        return False
    # A replacement was seen in training, so it may be of a word that no dictionary has.
    taught = proposal.action is EditTag.REPLACE
    if not taught and not all(speller.knows(word) or not word[0].isalnum() for word in old):
        return False
    if not proposal.words:
        word = old[0].lower()
        if word in ("more", "most"):
            return after.endswith(("er", "est", "worse", "worst"))
        repeated = word == after.lower()
        negates = word.endswith("n't")
        return len(words) > 2 and (repeated or (word in _DELETABLE and not negates))
    is_name = proposal.start > 0 and old[0][0].isupper() and old[0] != "I"
    if is_name and proposal.action not in (EditTag.LOWER_CASE, EditTag.POSSESSIVE):
        return False
    # "Whom should I ask?" is formal, and right.
    if old[0].lower() == "whom" and not classes.SUBJECTS.isdisjoint(
        map(str.lower, words[proposal.end : proposal.end + 2])
    ):
        return False
    known = all(speller.knows(word) or not word[0].isalpha() for word in proposal.words)
    return taught or known


def _is_strange(speller: Speller, word: str) -> bool:
    return word == STAND_IN or (word.isalpha() and speller.is_rare(word))


def _agreement_is_free(words: list[str], at: int) -> bool:
    *before, verb = (word.lower() for word in words[max(at - _URGING_REACH, 0) : at + 1])
    if not before:
        return False
    if not _COLLECTIVES.isdisjoint(before[-2:]) or before[-1] in _SIDES:
        return True
    if verb in ("is", "was", "isn't", "wasn't"):
        return before[-1] in _UNITS and not {"the", "these"} & set(before[-3:])
    # Chat drops the "does" of "does anyone know".
    if at == 1 and before[0] in ("anyone", "anybody"):
        return True
    urged = any(
        word.startswith(_URGING + _URGENT) and following == "that"
        for word, following in pairwise(before)
    )
    return urged and not verb.endswith("s") and verb not in ("are", "were")


def _article_is_optional(words: list[str], proposal: Proposal) -> bool:
    before = words[proposal.start - 1] if proposal.start else ""
    place, after, *_ = *words[proposal.end : proposal.end + 2], ".", "."
    ends_phrase = not after.isalpha() or after in _DELETABLE - {"of"} or after in classes.ADVERBS
    if (before, place) == ("since", "morning"):
        return True
    return before in ("in", "at", "to", "from") and place in _INSTITUTIONS and ends_phrase
