"""Rules for tense, auxiliaries, and verbs that are taken for each other."""

from nivaradi.processors.correct.rules.matcher import PhraseRule

_SINCE = """since ( YEAR|FIGURE|WEEKDAY|MONTH|yesterday|childhood , the? last|this CONTENT ,
the? morning , grade FIGURE , SUBJECT was|were FIGURE|born|young|small , NUMBER|many PERIOD )
STOP|in|at"""
# A record stays in the present: "is having its best year since 2015".
_NO_RECORD = "( !SUPERLATIVE|time|PAST WORD , ) " * 5
# After these, the time is that of another verb: "I'm guessing prices rose since May".
_ONGOING = "!guess*|assume*|hope*|think*|say*|tell*|hear*|bet*|wonder* ING"
_STATE = "here|there|friends|married|sick|ill|absent|unwell|closed|broken|stuck|busy|offline"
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
_ASKS = "( please|pls|don't|kindly , can|could|did you , forget*|remember* to )"

RULES = (
    PhraseRule(
        "perfect_with_since",
        "tense",
        "It began in the past and still goes on, so use “{new}”.",
        {
            f"_ ( {_ONGOING} , DEGREE? {_STATE} ) {_NO_RECORD} {_SINCE}": _TO_PERFECT,
            f"_ {_ONGOING} WORD{{0,4}} for NUMBER|many PERIOD now STOP": _TO_PERFECT,
            "_ ( waiting WORD{0,4} for NUMBER|many PERIOD , "
            "living|working|teaching|using|learning WORD{0,4} for NUMBER|many years ) STOP": (
                _TO_PERFECT
            ),
            f"SUBJECT _ {_NO_RECORD} {_SINCE}": {
                "live": "have lived",
                "lives": "has lived",
                "know": "have known",
                "knows": "has known",
            },
        },
        (
            "it [is>has been] leaking since Friday",
            "she [is>has been] absent since last week",
            "he [is>has been] coughing for two days now",
            "they [are>have been] waiting for three hours",
            "we [know>have known] this family since 2010",
            "I am staying home since it is raining",
            "it is having its best year since 2020",
            "prices are up since last week",
            "they are staying for three hours",
            "I know prices rose since 2020",
            "I'm hoping nothing changed since yesterday",
            "I am checking it has been down since Monday",
            "we are fixing bugs reported since May",
        ),
    ),
    PhraseRule(
        "be_for_age",
        "auxiliary",
        "Of an age or a birth, say “{new}”.",
        {
            "_ NUMBER years old STOP": {"i have": "i am", "he has": "he is", "she has": "she is"},
            "_ born in|on ( FIGURE|MONTH , CONTENT STOP )": {
                "i am": "i was",
                "he is": "he was",
                "she is": "she was",
            },
        },
        (
            "she [has>is] 30 years old",
            "I [am>was] born in Galle",
            "he is born in every heart",
            "she has 30 years of service",
        ),
    ),
    PhraseRule(
        "double_auxiliary",
        "extra_word",
        "The sentence has its auxiliary already.",
        {
            "_": {f"{modal} able to": modal for modal in ("can", "can't", "cannot", "couldn't")},
            "START is|are ( the|POSSESSIVE CONTENT , SUBJECT ) _ WORD": {"is": "", "are": ""},
            "had|you'd|i'd|we'd _ BASE": {"better to": "better"},
        },
        (
            "he can't [able to >]walk",
            "you'd better [to >]hurry",
            "is the room [is >]ready",
            "it is better to hurry",
        ),
    ),
    PhraseRule(
        "turn_on_off",
        "missing_word",
        "“On” and “off” are not verbs: say “{new}”.",
        {
            f"{_ASKS} _ the|POSSESSIVE !way|day|WEEKDAY|left|right CONTENT{{1,2}} BREAK": {
                "on": "turn on",
                "off": "turn off",
            }
        },
        (
            "can you [>turn ]off the stove",
            "I forgot to [>turn ]on the water pump",
            "can you get off the phone",
            "please on the way buy bread",
        ),
    ),
    PhraseRule(
        "converse_verb",
        "word_choice",
        "When it is done to someone else, the verb is “{new}”.",
        {
            "_ me|us|him|her to BASE": {"remember": "remind", "remembered": "reminded"},
            "_ me|us DETERMINER|some|FIGURE": {"borrow": "lend", "borrowed": "lent"},
            "_ me|us how|to|CONTENT": {"learn": "teach", "learned": "taught", "learnt": "taught"},
        },
        (
            "[remember>remind] us to water the plants",
            "[borrow>lend] us your ladder",
            "he [learnt>taught] me how to row",
            "please remember us to your mother",
            "I borrowed them the other day",
        ),
    ),
)
