"""The closed word classes of English, for making errors and for naming them."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the")
POSSESSIVES = _words("my your his her its our their whose")
NUMBERS = _words("one two three four five six seven eight nine ten")
DETERMINERS = (
    ARTICLES
    | POSSESSIVES
    | NUMBERS
    | _words(
        """this these those some any no every each another other many much several few both all such
    most more less fewer either neither enough"""
    )
)
PREPOSITIONS = _words(
    """of in on at to for with from by about as into onto over under between among through during
    without within against towards toward upon across after before since until till than around
    behind near despite throughout off up out down back like per via beyond"""
)
SUBJECTS = _words("i you he she it we they")
OBJECTS = _words("me you him her it us them")
PRONOUNS = (
    SUBJECTS
    | OBJECTS
    | _words(
        """there who which whom mine yours hers ours theirs myself yourself himself herself itself
    ourselves themselves someone something anyone anything everyone everything nobody nothing
    somebody anybody everybody others"""
    )
)
QUESTION_WORDS = _words("what where when why how")
CONJUNCTIONS = QUESTION_WORDS | _words(
    "and or but so because although though if while whether that unless whereas nor"
)
MODALS = _words(
    """can could will would shall should may might must cannot can't couldn't won't wouldn't
    shouldn't i'll you'll he'll she'll we'll they'll it'll i'd let's please"""
)
BE = _words(
    """am is are was were be been being isn't aren't wasn't weren't i'm you're he's she's it's
    we're they're that's there's what's"""
)
HAVE = _words("have has had having haven't hasn't hadn't i've you've we've they've")
DO = _words("do does did don't doesn't didn't")
AUXILIARIES = MODALS | BE | HAVE | DO
ADVERBS = _words(
    """not also always never often just still even only really already ever very too quite now then
    here today yesterday tomorrow tonight again well soon however yet sometimes maybe almost
    rather once ago away together yes yeah ok okay oh thus therefore instead"""
)
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | PRONOUNS | CONJUNCTIONS | AUXILIARIES
_NEGATIONS = _words("no not never cannot nothing nobody none nowhere neither nor without")


def is_negation(word: str) -> bool:
    return word in _NEGATIONS or word.endswith("n't")
