"""Tense, auxiliaries, and the form that one verb asks of the next."""

from nivaradi.processors.correct.rules.parts import (
    BE,
    CLOCK,
    DEGREE,
    DETERMINER,
    END,
    MONTH,
    OBJECT,
    OWNER,
    SEVERAL,
    SPAN,
    SUBJECT,
    WEEKDAY,
    YEAR,
    any_of,
    gap,
)
from nivaradi.processors.correct.rules.phrase import Rule

_BEGAN = any_of(
    rf"""{YEAR} \d\d? {CLOCK} (?:the_last|last|this)_\w+ (?:the_)?morning yesterday childhood
    {WEEKDAY} {MONTH} grade_\d+ {SUBJECT}_(?:was|were)_(?:\d+|born|young|small|a_child)"""
)
# A record is set against the past, and stays in the present: "is having its best year since 2015".
_NO_RECORD = r"(?<!\b(?:\w+est|most|worst|first|time)\b[^.]{0,60})"
_SINCE = rf"{_NO_RECORD} since (?:{_BEGAN}|{SPAN})(?:{END}|(?= in | at ))"
# After these, the time is that of another verb: "I'm guessing prices rose since May".
_REPORTING = any_of("guessing assuming hoping thinking saying telling hearing betting wondering")
_GOING_ON = rf"(?!\w+thing|{_REPORTING})\w+ing"
_STILL_GOES_ON = "It began in the past and still goes on, so use “{new}”."
_TO_PERFECT = {
    "is not": "has not been",
    "are not": "have not been",
    "am not": "have not been",
    "am": "have been",
    "are": "have been",
    "is": "has been",
    "isn't": "hasn't been",
    "aren't": "haven't been",
    **{f"{subject}'s": f"{subject}'s been" for subject in ("he", "she", "it")},
    **{f"{subject}'re": f"{subject}'ve been" for subject in ("we", "you", "they")},
    "i'm": "i've been",
}
_STATE = any_of(
    r"""here there friends married sick ill absent unwell closed broken stuck busy slow offline
    on_leave in_hospital (?:a|an|my|our)_\w+(?:er|ent|or)"""
)
_PREMISES = any_of("shops? stores? offices? banks? schools? library lab pharmacy canteen road")
_SWITCHED = any_of("fans? lights? ac tv router mic camera iron gas stove switch phone computer")
_SKILL = any_of("play drive swim cook ride speak use read write")
_STATIVE = any_of("agree understand know believe belong remember want need")
_TO_DO = {"am": "do", "are": "do", "is": "does"}
_TAGS = {
    "(?:you are|you're)": "aren't you",
    "(?:they are|they're)": "aren't they",
    "he is": "isn't he",
    "she is": "isn't she",
}
_MODALS = ("can", "can't", "cannot", "could", "couldn't")

RULES = (
    # In "fixing bugs reported since May", the time is the participle's.
    Rule(rf"%s {_GOING_ON}{gap(5)}(?<!ed){_SINCE}", _TO_PERFECT, "tense", _STILL_GOES_ON),
    Rule(rf"%s{DEGREE} {_STATE}{gap(3)}{_SINCE}", _TO_PERFECT, "tense", _STILL_GOES_ON),
    Rule(
        rf"%s (?:(?:{_GOING_ON}{gap(4)} for {SPAN} now|waiting{gap(4)} for {SPAN}){END}"
        rf"|{any_of('living working teaching using playing learning')}{gap(4)}"
        rf" for {SEVERAL} years{END})",
        _TO_PERFECT,
        "tense",
        _STILL_GOES_ON,
    ),
    Rule(
        rf"{SUBJECT} %s{gap(4)}{_SINCE}",
        {"live": "have lived", "lives": "has lived"},
        "tense",
        _STILL_GOES_ON,
    ),
    Rule(
        rf"{SUBJECT} %s (?:{DETERMINER} \w+|each other|\w+){_SINCE}",
        {"know": "have known", "knows": "has known"},
        "tense",
        _STILL_GOES_ON,
    ),
    Rule(
        rf"%s (?:{SEVERAL} (?:kids|children|brothers|sisters|sons|daughters|cars|dogs|bedrooms)"
        rf"|an? (?:car|bike|laptop|brother|sister|doubt|headache|fever)){END}",
        {"am having": "have", "i'm having": "i have", "is having": "has", "are having": "have"},
        "tense",
        "For what someone has, use the simple present: “{new}”.",
    ),
    Rule(
        rf"%s born (?:in|on) (?:{YEAR}|{MONTH}|\d\S*|\w+{END})",
        {"i am": "i was", "he is": "he was", "she is": "she was"},
        "tense",
        "One's birth is in the past: “{new} born”.",
    ),
    Rule(
        rf"%s {_STATIVE}",
        {f"{be} not": f"{do} not" for be, do in _TO_DO.items()} | {"i'm not": "i don't"},
        "auxiliary",
        "This verb makes its negative with “do”: “{new}”.",
    ),
    Rule(
        rf"^%s (?:i|you|he|she|we|they|it) {_STATIVE}",
        _TO_DO,
        "auxiliary",
        "This verb makes its question with “{new}”.",
    ),
    Rule(
        rf"^(?:is|are) (?:(?:the|{OWNER}) \w+|{SUBJECT}|it) %s \w+",
        {"is": "", "are": ""},
        "auxiliary",
        "The question has its verb at the start already.",
    ),
    *(
        Rule(
            rf"^{opening}(?: (?!(?:it|it's|this|that|is)\b)[\w']+){{1,8}} , %s \?",
            {"isn't it": tag},
            "auxiliary",
            "A tag repeats the subject and its verb: “{new}”.",
        )
        for opening, tag in _TAGS.items()
    ),
    Rule(
        rf"%s \d+ years old{END}",
        {"i have": "i am", "he has": "he is", "she has": "she is"},
        "auxiliary",
        "Age goes with “be”: “{new}”.",
    ),
    Rule(
        "%s",
        {f"{modal} able to": modal for modal in _MODALS},
        "extra_word",
        "“Can” already means “be able to”.",
    ),
    Rule(
        r"(?:had|\w+'d) %s \w+",
        {"better to": "better"},
        "extra_word",
        "“Had better” takes the verb without “to”.",
    ),
    Rule(
        rf"(?:please|pls|(?:can|could) you|(?:forg[eo]ts?|remember) to|don't) %s"
        rf" (?:the|{OWNER}) {_SWITCHED}",
        {"on": "turn on", "off": "turn off"},
        "missing_word",
        "“On” and “off” are not verbs: say “{new}”.",
    ),
    Rule(
        rf"(?:don't|doesn't|didn't|you) know %s {_SKILL}",
        {"to": "how to"},
        "missing_word",
        "One knows how to do something.",
    ),
    Rule(
        rf"{any_of('remind reminded tell told want wants')} (?:me|us|him|them) %s"
        rf" (?:{DETERMINER}|{OBJECT}|it)",
        {verb: f"to {verb}" for verb in "call buy send bring take pay".split()},
        "missing_word",
        "The second verb needs “to”: “{new}”.",
    ),
    Rule(
        rf"{_PREMISES} (?:will )?{BE} %s(?: on {WEEKDAY}s?| on poya| today| tomorrow| during)",
        {"close": "closed"},
        "verb_form",
        "A place that is not open is “closed”.",
    ),
    Rule(
        r"find the %s (?:file|document|invoice|report|letter|cv)s?",
        {"attach": "attached"},
        "verb_form",
        "Use the past participle here: “attached”.",
    ),
)
