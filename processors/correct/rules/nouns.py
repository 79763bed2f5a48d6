"""Rules for nouns, pronouns and comparisons."""

from nivaradi.processors.correct.rules.classes import COMPARATIVES, TIMES, UNCOUNTABLE
from nivaradi.processors.correct.rules.matcher import PhraseRule

_UNCHANGING = ("deer", "sheep", "aircraft", "anything", "everything")
_IRREGULAR_PLURALS = {"man": "men", "leaf": "leaves", "foot": "feet", "tooth": "teeth"}

RULES = (
    PhraseRule(
        "no_plural",
        "number",
        "“{new}” has no plural in -s.",
        {
            "_": {f"{noun}s": noun for noun in (*UNCOUNTABLE[:9], *_UNCHANGING)}
            | {"machineries": "machinery", "jewelleries": "jewellery", "sceneries": "scenery"},
            "no|enough|much|some|any|more|POSSESSIVE _ !worth|are|were|of": {
                "moneys": "money",
                "researches": "research",
                "stuffs": "stuff",
                "garbages": "garbage",
            },
        },
        (
            "they sold the old [furnitures>furniture]",
            "he has no [moneys>money] now",
            "all moneys owed were paid",
        ),
    ),
    PhraseRule(
        "irregular_form",
        "word_form",
        "The right form is “{new}”.",
        {
            "the|these|those|many|NUMBER|POSSESSIVE _ BREAK|AUXILIARY|of": {
                f"{noun}s": plural for noun, plural in _IRREGULAR_PLURALS.items()
            },
            "_": {"fastly": "fast", "bursted": "burst", "no enough": "not enough"},
            "_ OBJECT|FIGURE": {"costed": "cost"},
        },
        ("brush the [tooths>teeth] in front", "he talks [fastly>fast]", "he mans the front desk"),
    ),
    PhraseRule(
        "uncountable_article",
        "article",
        "This noun cannot be counted, so it takes no “a”.",
        {"!START ANY _ DEGREE? CONTENT? UNCOUNTABLE !and|or|to BREAK": {"a": "", "an": ""}},
        ("we had [a >]lovely weather at the coast", "it is a news and sports channel"),
    ),
    PhraseRule(
        "every_singular",
        "number",
        "“Every” takes the singular: “{new}”.",
        {"every _ BREAK": {f"{time}s": time for time in TIMES}},
        ("we swim every [sundays>sunday]", "we read every sundays paper"),
    ),
    PhraseRule(
        "counted_hundreds",
        "number",
        "After a number, say “{new}”.",
        {"NUMBER _ CONTENT": {f"{word}s": word for word in ("hundred", "thousand", "million")}},
        ("about three [thousands>thousand] came", "many thousands came"),
    ),
    PhraseRule(
        "subject_pronoun",
        "pronoun",
        "As the subject of a verb, use “{new}”.",
        {
            "START _ is|was|has|does|doesn't|isn't|wasn't": {"her": "she", "him": "he"},
            "START _ are|were|have|don't|aren't|weren't": {"them": "they"},
        },
        ("[him>he] has a cold", "her will was read out"),
    ),
    PhraseRule(
        "possessive_pronoun",
        "pronoun",
        "With no noun after it, use “{new}”.",
        {
            "_": {f"{owner}'s": f"{owner}s" for owner in ("your", "her", "our", "their")},
            "a|an|another CONTENT? friend|colleague|cousin|relative of _ BREAK|AUXILIARY": {
                "me": "mine",
                "him": "his",
                "us": "ours",
            },
            "than|as|is|of _ .|?|!|END": {"my": "mine", "your": "yours", "our": "ours"},
        },
        (
            "this seat is [your's>yours]",
            "she is a colleague of [him>his]",
            "their car is newer than [our>ours]",
            "their car is newer than our van",
        ),
    ),
    PhraseRule(
        "short_comparative",
        "word_form",
        "A short adjective compares by its own form: “{new}”.",
        {
            "BE WORD{0,2} _ than !GRADABLE": {f"more {a}": b for a, b in COMPARATIVES.items()},
            "BE WORD{0,2} _ than|BREAK": {f"more {b}": b for b in COMPARATIVES.values()},
            "the _ CONTENT ANY{0,5} ever": {"worse": "worst"},
            "BE the _ NOUN": {"most good": "best", "most bad": "worst", "most easy": "easiest"},
        },
        (
            "it is [more cheap>cheaper] than that",
            "this is the [most easy>easiest] way",
            "it was the [worse>worst] trip we ever took",
            "it is more long than tall",
        ),
    ),
    PhraseRule(
        "comparison_words",
        "word_choice",
        "This comparison takes “{new}”.",
        {
            "BE _ COMPARATIVE than|BREAK": {"very": "much"},
            "_ than": {"elder": "older"},
            "BE not? as !much|many|well|soon CONTENT _ WORD": {"than": "as", "like": "as"},
            "senior|junior|superior|inferior _": {"than": "to"},
            "!would|i'd ANY prefer* !COMPARATIVE|more|less CONTENT _": {"than": "to"},
            "BE DEGREE? the? same _ DETERMINER|mine|yours": {"like": "as"},
        },
        (
            "he is [very>much] taller than me",
            "he is [elder>older] than her",
            "she is junior [than>to] me",
            "I prefer buses [than>to] trains",
            "mine is the same [like>as] yours",
            "it is not as cold [like>as] Hatton",
            "he is my elder brother",
            "I prefer bigger rooms than these",
        ),
    ),
    PhraseRule(
        "enough_after_adjective",
        "word_order",
        "“Enough” follows an adjective: “{new}”.",
        {"!there ANY BE not? _ BREAK": {f"enough {a}": f"{a} enough" for a in COMPARATIVES}},
        ("the bag is not [enough big>big enough]", "there is enough good in him"),
    ),
)
