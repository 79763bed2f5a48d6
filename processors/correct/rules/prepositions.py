"""Prepositions that the word before or after dictates."""

from nivaradi.processors.correct.rules.parts import (
    BE,
    CLOCK,
    DEGREE,
    DETERMINER,
    END,
    MONTH,
    OBJECT,
    OWNER,
    PHRASE_END,
    SPAN,
    WEEKDAY,
    YEAR,
    any_of,
    gap,
)
from nivaradi.processors.correct.rules.phrase import Rule

# After these a preposition belongs to the verb, and says nothing of time: "it depends on March".
_OWNS_ITS_PREPOSITION = any_of(
    """depend base decid agree settl focus rel[iy] count look work check blam bet plan report keen
    wait pick"""
)
# Nor does it in a comparison: "4% down on 2015".
_OF_TIME = rf"(?<!\b{_OWNS_ITS_PREPOSITION}\w* (?:[\w']+ ){{0,2}}|(?:\bup|\bdown|\W|improvement) )"
_SKILL = any_of(
    """maths? sports studies science english chess cricket drawing singing cooking dancing writing
    batting bowling coding swimming speaking"""
)
_PLACE = any_of("airport station office hotel hospital school home work bus_stand")
_MESSAGE = any_of("messages? e-?mails? mail letters? texts? questions? comments?")
_PERSON = any_of(f"me you him her us them anyone anybody everyone others {OWNER}_friends")


def _partner(before: str, cures: dict[str, str], after: str = "") -> Rule:
    return Rule(f"{before} %s{after}", cures, "preposition", "The word before takes “{new}”.")


RULES = (
    Rule(
        rf"{_OF_TIME}%s (?:{MONTH}(?: {YEAR})?|{YEAR}){PHRASE_END}",
        {"on": "in"},
        "preposition",
        "Use “in” with a month or a year.",
    ),
    Rule(
        rf"{_OF_TIME}%s (?:{WEEKDAY}s?(?: morning| afternoon| evening| night)?"
        rf"|\d\d?(?:st|nd|rd|th)? {MONTH}){PHRASE_END}",
        {"at": "on"},
        "preposition",
        "Use “on” with a day or a date.",
    ),
    Rule(
        rf"(?:on call|on leave|free|busy) %s (?:last|next|this) (?:{WEEKDAY}|week\w*){END}",
        {"in": ""},
        "preposition",
        "No preposition goes before “last”, “next” or “this”.",
    ),
    Rule(
        rf"(?:must|have to|has to|need to|should|please) (?:finish|submit|complete){gap(4)} %s"
        rf" (?:{CLOCK}|{WEEKDAY}|tomorrow)(?<!(?:not|n't|never)\b.{{0,70}})",
        {"until": "by"},
        "preposition",
        "A deadline takes “by”. “Until” says how long something goes on.",
    ),
    Rule(
        rf"been (?:(?!\w+thing)\w+ing|absent|sick|ill|friends)(?: here| there| on it| for you)? %s"
        rf" (?:last \w+|(?:this |the )?morning|yesterday|childhood|{YEAR}){END}",
        {"from": "since"},
        "preposition",
        "Use “since” for the time when it began.",
    ),
    Rule(
        rf"(?:been \w+|\w+ed){gap(4)} %s {SPAN}{END}",
        {"since": "for"},
        "preposition",
        "Use “for” with a length of time.",
    ),
    Rule(
        rf"{any_of('go goes going went come comes coming came travel')}{gap(4)} %s{PHRASE_END}",
        {"by foot": "on foot"}
        | {f"with {means}": f"by {means}" for means in ("bus", "train", "car", "taxi")}
        | {f"by a {means}": f"by {means}" for means in ("bus", "train")},
        "preposition",
        "One travels “{new}”.",
    ),
    Rule(
        rf"{any_of('reply replied replying respond responded')}(?<!{DETERMINER} \w+) %s",
        {word: f"to {word}" for word in ("me", "him", "us", "them")},
        "preposition",
        "One replies to someone.",
    ),
    Rule(
        rf"{any_of('reply replied replying')}(?<!{DETERMINER} \w+) %s {_MESSAGE}{PHRASE_END}",
        {word: f"to {word}" for word in ("my", "your", "his", "her", "our", "this", "the")},
        "preposition",
        "One replies to a message.",
    ),
    Rule(
        r"(?:explain|explained|suggest|suggested) %s (?:how|what|why|the|that|this|a)",
        {word: f"to {word}" for word in ("me", "us")},
        "preposition",
        "This verb takes “to” before the person.",
    ),
    Rule(
        rf"\S+ {any_of('wait waiting waited')}(?<!{DETERMINER} \w+) %s{PHRASE_END}",
        {word: f"for {word}" for word in ("me", "you", "him", "us")},
        "preposition",
        "One waits for someone.",
    ),
    Rule(
        rf"%s (?:{DETERMINER}|{OBJECT}|it|all)",
        {
            **{f"{verb} up with": f"{verb} with" for verb in ("cope", "coping")},
            **{f"{verb} after to": f"{verb} after" for verb in ("look", "looks", "looking")},
            **{f"{verb} about": verb for verb in ("discuss", "discussed", "discussing")},
            **{f"{verb} on": verb for verb in ("emphasised", "emphasized")},
        },
        "preposition",
        "Say “{new}”, with no other preposition.",
    ),
    Rule(
        rf"(?:pick|picked|picking) %s (?:from|at) (?:{CLOCK}|(?:the )?{_PLACE})",
        {word: f"{word} up" for word in ("me", "you", "us")},
        "missing_word",
        "To fetch someone is to pick them up.",
    ),
    Rule(
        r"(?:give|gives|gave|given|giving) %s (?:twins|a (?:baby|boy|girl|son|daughter))",
        {"birth": "birth to"},
        "preposition",
        "One gives birth to a child.",
    ),
    Rule(
        r"(?:knock|knocked|knocking) %s door(?! (?:down|off|open|in|over|out)\b)",
        {"the": "on the", "my": "on my", "your": "on your"},
        "preposition",
        "One knocks on a door.",
    ),
    _partner(
        "married",
        {"with": "to"},
        rf" (?:him|{OWNER} (?:cousin|friend|sister|brother))(?! as| \w+ing)",
    ),
    _partner(rf"(?:congratulations|congrats|congratulated? {OBJECT})", {"for": "on"}, f" {OWNER}"),
    _partner(rf"{BE}{DEGREE} (?:good|bad)", {"in": "at"}, rf" {_SKILL}(?! (?:class|\w+ions)\b)"),
    _partner(r"(?<!would |'d )prefers?(?: (?!(?:\w+er|more|less|to)\b)\w+){1,3}", {"than": "to"}),
    _partner(rf"{BE}{DEGREE} (?:the )?same", {"like": "as"}, f" (?:{DETERMINER}|mine|yours)"),
    _partner(rf"{BE}{DEGREE} angry", {"on": "with"}, f" {OBJECT}{PHRASE_END}"),
    _partner(rf"{BE}{DEGREE} proud", {"about": "of", "on": "of"}, f" {OBJECT}"),
    _partner(rf"(?:am|i'm|are|you){DEGREE} familiar", {"about": "with"}),
    _partner(rf"{BE}{DEGREE} satisfied", {"about": "with"}, f" {OWNER}"),
    _partner(rf"{BE}{DEGREE} (?:senior|junior|superior|inferior)", {"than": "to"}),
    _partner(rf"{BE}{DEGREE} as (?!much|many|well|soon)\w+", {"than": "as", "like": "as"}, r" \w+"),
    _partner("compatible", {"to": "with"}, r" (?!use|run|be)\w+"),
    _partner(
        rf"{any_of('take takes took taking taken')}(?: good)? care",
        {"about": "of", "for": "of"},
        rf" (?:{OWNER}|me|him|them|yourself)",
    ),
    _partner(
        rf"shared? (?:it|this|that|{DETERMINER} \w+)", {"to": "with"}, f" {_PERSON}{PHRASE_END}"
    ),
    _partner(
        rf"spen(?:ds?|t)(?: all| a lot of| lots of| too much)?(?: {OWNER})? (?:money|salary)",
        {"for": "on"},
        r" (?:an?|the)(?! (?:\w+ )?(?:sake|cause|reason|time|year|month|week|while))",
    ),
    _partner(
        rf"{any_of('arrive arrives arrived')}",
        {"to": "at"},
        rf" the (?:\w+ )?{_PLACE}",
    ),
)
