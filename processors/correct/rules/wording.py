"""Comparisons, set phrases, and words that are taken for each other."""

from nivaradi.processors.correct.rules.parts import (
    BE,
    DEGREE,
    DETERMINER,
    OBJECT,
    OWNER,
    PHRASE_END,
    any_of,
)
from nivaradi.processors.correct.rules.phrase import Rule

_COMPARED = dict(
    pair.split(":")
    for pair in """good:better bad:worse easy:easier hard:harder big:bigger small:smaller
    cheap:cheaper fast:faster slow:slower long:longer short:shorter tall:taller high:higher
    low:lower old:older young:younger strong:stronger hot:hotter cold:colder heavy:heavier
    busy:busier large:larger dark:darker""".split()
)
_SHORT = any_of(" ".join(_COMPARED))
_ADJECTIVE = any_of(f"{_SHORT} spicy expensive sweet salty late tired nice great beautiful")


def _mistaken(pattern: str, cures: dict[str, str]) -> Rule:
    return Rule(pattern, cures, "confusion", "The word meant here is “{new}”.")


RULES = (
    Rule(
        rf"{BE}(?: much| a bit| even| far)? %s than (?!{_SHORT}\b)\S+",
        {f"more {plain}": more for plain, more in _COMPARED.items()},
        "word_form",
        "A short adjective compares by its own form: “{new}”.",
    ),
    Rule(
        rf"{BE} the %s (?!for|to|and|in|with|natured|looking)\w+",
        {"most good": "best", "most bad": "worst", "most easy": "easiest", "most big": "biggest"},
        "word_form",
        "A short adjective compares by its own form: “{new}”.",
    ),
    Rule(
        rf"{BE} %s {any_of(' '.join(_COMPARED.values()))}(?: than|{PHRASE_END})",
        {"very": "much"},
        "word_choice",
        "A comparison is strengthened by “much”, not “very”.",
    ),
    Rule("%s than", {"elder": "older"}, "word_choice", "Before “than”, use “older”."),
    Rule(
        rf"(?<!there )(?:{BE}(?: not)?) %s{PHRASE_END}",
        {f"enough {plain}": f"{plain} enough" for plain in _COMPARED},
        "word_order",
        "“Enough” follows an adjective: “{new}”.",
    ),
    Rule(
        rf"{BE} %s an? {_ADJECTIVE} \w+{PHRASE_END}",
        {"so": "such"},
        "word_choice",
        "Before “a”, use “such”.",
    ),
    Rule(
        rf"(?<!there ){BE} %s {_ADJECTIVE}{PHRASE_END}",
        {"too much": "too"},
        "extra_word",
        "Before an adjective, “too” is enough.",
    ),
    Rule(
        rf"(?<!\b(?:the|an?|and|so|of|for|{BE}) )%s(?=$| [.!?]| (?:at|after|before)\b)",
        {"everyday": "every day"},
        "spacing",
        "“Every day” says when. “Everyday” means ordinary.",
    ),
    Rule(
        rf"neither (?:{DETERMINER} )?\w+ %s",
        {"or": "nor"},
        "word_choice",
        "“Neither” goes with “nor”.",
    ),
    Rule(
        r"(?:please|you) %s (?:me|him|her|us) to (?:pay|call|buy|send|bring|take)",
        {"remember": "remind"},
        "word_choice",
        "To make someone remember is to remind them.",
    ),
    Rule(
        rf"%s (?:a lie|lies|the truth){PHRASE_END}",
        {"say": "tell", "said": "told", "saying": "telling"},
        "word_choice",
        "One tells a lie, or the truth.",
    ),
    Rule(
        rf"%s {OWNER} homework{PHRASE_END}",
        {"make": "do", "made": "did", "making": "doing"},
        "word_choice",
        "One does homework.",
    ),
    Rule(r"%s enough", {"no": "not"}, "word_choice", "Say “not enough”."),
    Rule(r"%s (?!than)\w+", {"an other": "another"}, "spacing", "“Another” is one word."),
    Rule(
        rf"%s (?:me|us) (?:{DETERMINER}|some|rs|\d\S*)",
        {"borrow": "lend", "borrowed": "lent"},
        "word_choice",
        "You borrow from someone, and lend to someone.",
    ),
    Rule(
        r"%s (?:me|us) (?:how|to|\w+s|english|sinhala|tamil)",
        {"learn": "teach", "learned": "taught", "learnt": "taught"},
        "word_choice",
        "You learn from someone who teaches you.",
    ),
    Rule(
        rf"(?:i|we|he|she|they|to|don't|have|has|not) %s"
        rf" (?:a|the same|some|many|any|a lot of)(?: big| small| silly)? mistakes?{PHRASE_END}",
        {"do": "make", "does": "makes", "did": "made", "done": "made"},
        "word_choice",
        "One makes a mistake.",
    ),
    Rule(
        rf"(?:please|to|will|i'll|can|you) %s (?:the|a|your) payment{PHRASE_END}",
        {"do": "make"},
        "word_choice",
        "One makes a payment.",
    ),
    Rule(
        r"(?:very|too|so) %s",
        {"fastly": "fast"},
        "word_form",
        "“Fast” is an adverb as it stands.",
    ),
    _mistaken(r"(?:get|got|getting) %s of", {"ride": "rid"}),
    _mistaken(r"(?:will|\w+'ll|would|should|can) %s", {"defiantly": "definitely"}),
    _mistaken(rf"{DETERMINER}(?: \w+)? %s(?! roll| machine)", {"calender": "calendar"}),
    _mistaken(rf"(?:thanks|thank you) for your %s{PHRASE_END}", {"patients": "patience"}),
    _mistaken(
        rf"(?:can't|cannot|couldn't|can|hard to|able to) %s(?: properly| well|{PHRASE_END})",
        {"breath": "breathe"},
    ),
    _mistaken(rf"(?:buy|bought|order|some) %s{PHRASE_END}", {"stationary": "stationery"}),
    _mistaken(r"the %s amount", {"principle": "principal"}),
    _mistaken(rf"{BE}{DEGREE} %s to", {"planing": "planning"}),
    _mistaken(r"for the (?:late|quick|delayed) %s", {"replay": "reply"}),
    _mistaken(
        rf"(?:please|kindly) %s(?: (?:{OBJECT}|on|whether|if)|$| \.)",
        {"advice": "advise"},
    ),
    _mistaken(r"the %s (?:is|was|forecast|today)", {"wether": "weather", "whether": "weather"}),
    _mistaken(rf"(?:{OWNER}|the|without|no) %s of", {"prove": "proof"}),
)
