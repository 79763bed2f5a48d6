"""Nouns that cannot be counted, or whose number the word before dictates."""

from nivaradi.processors.correct.rules.parts import (
    DEGREE,
    OWNER,
    PHRASE_END,
    SEVERAL,
    any_of,
)
from nivaradi.processors.correct.rules.phrase import Rule

_UNCOUNTABLE = any_of(
    "news weather information advice furniture luggage homework equipment traffic feedback fun"
)
_QUALITY = any_of("good bad great nice heavy useful important new beautiful lovely terrible sad")
_DAYS = "monday tuesday wednesday thursday friday saturday sunday morning night week month year"

RULES = (
    Rule(
        r"^%s (?:rises|sets|shines|goes|moves|revolves|orbits)",
        {body: f"the {body}" for body in ("sun", "moon")},
        "article",
        "There is only one, so say “{new}”.",
    ),
    Rule(
        rf"(?<=\w )%s(?:{DEGREE} {_QUALITY})? {_UNCOUNTABLE}(?! and| or| to)(?:{PHRASE_END}| near)",
        {"a": "", "an": ""},
        "article",
        "This noun cannot be counted, so it takes no “a”.",
    ),
    Rule(
        "%s",
        {
            **{f"{noun}s": noun for noun in "deer sheep aircraft anything everything".split()},
            **{f"{noun}s": noun for noun in "furniture luggage equipment homework".split()},
            **{f"{noun}s": noun for noun in "information advice feedback software".split()},
            "machineries": "machinery",
            "jewelleries": "jewellery",
            "sceneries": "scenery",
        },
        "number",
        "“{new}” has no plural in -s.",
    ),
    Rule(
        rf"{any_of(f'no enough much some any more {OWNER}')} %s(?! (?:worth|are|were|of)\b)",
        {"moneys": "money", "cashes": "cash", "researches": "research"},
        "number",
        "“{new}” cannot be counted.",
    ),
    Rule(
        r"all (?:the |our )?%s(?! of\b)",
        {"staffs": "staff"},
        "number",
        "“Staff” is already plural.",
    ),
    Rule(
        rf"(?:the|these|those|{SEVERAL}) %s (?:who|of|are|were|in|on)",
        {"mans": "men", "leafs": "leaves", "foots": "feet", "tooths": "teeth", "wifes": "wives"},
        "number",
        "The plural is “{new}”.",
    ),
    Rule(
        f"every %s{PHRASE_END}",
        {f"{day}s": day for day in _DAYS.split()},
        "number",
        "“Every” takes the singular: “{new}”.",
    ),
    Rule(
        rf"(?<!\b(?:an?|the|this|that|per|{OWNER}) (?:\S+ )?){SEVERAL} %s(?:{PHRASE_END}| till\b)",
        {"rupee": "rupees", "dollar": "dollars"},
        "number",
        "More than one needs the plural: “{new}”.",
    ),
    Rule(
        rf"(?:a|an|another)(?: \w+)? (?:friend|colleague|cousin|relative) of %s{PHRASE_END}",
        {"me": "mine", "him": "his", "us": "ours"},
        "pronoun",
        "Say “a friend of {new}”.",
    ),
    Rule(
        "%s",
        {f"{owner}'s": f"{owner}s" for owner in ("your", "her", "our", "their")},
        "pronoun",
        "“{new}” has no apostrophe.",
    ),
    Rule(
        r"%s (?:team|cricket|rights|clothes|shoes|books|wear|day|ward|hospital|toys)",
        {f"{owners}s": f"{owners}'s" for owners in ("women", "men", "children")},
        "possessive",
        "An owner takes an apostrophe: “{new}”.",
    ),
    Rule(
        rf"(?!many|several|a few){SEVERAL} %s(?! (?:rather|of|in|to|and)\b) \w+",
        {f"{figure}s": figure for figure in ("hundred", "thousand", "million")},
        "number",
        "After a number, say “{new}”.",
    ),
    Rule(
        r"(?:than|as) %s(?=$| [.!?])",
        {"my": "mine", "your": "yours", "our": "ours", "their": "theirs"},
        "pronoun",
        "With no noun after it, use “{new}”.",
    ),
)
