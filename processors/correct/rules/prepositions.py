"""Rules for prepositions that the word before or after dictates."""

from nivaradi.processors.correct.rules.matcher import PhraseRule

# After these a preposition is not one of time: "it depends on March", "4% down on 2015".
_OWNER = """depend*|base*|decide*|agree*|settle*|focus*|rely*|count*|look*|work*|check*|blame*|bet*
|plan*|report*|keen|wait*|pick*|up|down|improvement""".replace("\n", "")
_OF_TIME = f"( START , !{_OWNER} ANY ) !{_OWNER} WORD|AUXILIARY"
_PERSON_IS = "( !it|this|that|there SUBJECT|CONTENT BE , i'm|he's|she's|you're|we're|they're )"
_PEOPLE = ("me", "him", "us", "them")

RULES = (
    PhraseRule(
        "time_preposition",
        "preposition",
        "Use “in” with a month or a year, and “on” with a day.",
        {
            f"{_OF_TIME} _ MONTH|YEAR YEAR? BREAK": {"on": "in"},
            f"{_OF_TIME} _ ( WEEKDAY morning|evening|night? , FIGURE MONTH ) BREAK": {"at": "on"},
        },
        (
            "the term ends [on>in] July",
            "the class is [at>on] Tuesday",
            "it all depends on July",
            "sales are down on 2015",
            "let's look at Tuesday",
        ),
    ),
    PhraseRule(
        "for_or_since",
        "preposition",
        "Use “for” with a length of time, and “since” with the time when it began.",
        {
            "been|PARTICIPLE WORD{0,4} _ ( NUMBER|many|several PERIOD , ages ) STOP": {
                "since": "for"
            },
            "been ING|absent|sick|ill here|there? _ "
            "( last CONTENT , this|the? morning , yesterday|childhood|YEAR ) STOP": {
                "from": "since"
            },
        },
        (
            "he has stayed with us [since>for] two weeks",
            "she has been crying [from>since] yesterday",
            "a lot has changed since two weeks ago",
            "I have been reading mail from yesterday",
        ),
    ),
    PhraseRule(
        "means_of_travel",
        "preposition",
        "One travels “{new}”.",
        {
            "go*|come*|travel* WORD{0,4} _ BREAK": {"by foot": "on foot", "by walk": "on foot"}
            | {f"with {means}": f"by {means}" for means in ("bus", "train", "car", "taxi")}
        },
        ("we went there [by>on] foot", "it was measured by foot", "he came with train tickets"),
    ),
    PhraseRule(
        "missing_preposition",
        "preposition",
        "This verb needs a preposition: “{new}”.",
        {
            "!DETERMINER ANY reply*|respond*|listen* _": {word: f"to {word}" for word in _PEOPLE},
            "explain*|suggest* _ how|what|why|where|about": {w: f"to {w}" for w in ("me", "us")},
            "!DETERMINER|START ANY wait* _ BREAK": {w: f"for {w}" for w in (*_PEOPLE, "you")},
        },
        (
            "he never replied [>to ]us",
            "please explain [>to ]us why it broke",
            "we waited [>for ]him at the gate",
            "the reply them all button is gone",
            "I explained them the other day",
        ),
    ),
    PhraseRule(
        "needless_preposition",
        "preposition",
        "This verb needs no such preposition here.",
        {
            "discuss* _ DETERMINER|OBJECT|it|that": {"about": ""},
            "cope* _ with": {"up": ""},
            "!DETERMINER ANY emphasize*|emphasise* _ DETERMINER": {"on": ""},
        },
        ("they discussed [about >]the budget", "they discussed about ten options"),
    ),
    PhraseRule(
        "dependent_preposition",
        "preposition",
        "The word before takes “{new}”.",
        {
            f"{_PERSON_IS} DEGREE{{0,2}} good|bad _ "
            "!bed|theory|practice|parts|places|general|black|white|blue|red|class|school|person "
            "( CONTENT BREAK , ING )": {"in": "at"},
            "BE DEGREE{0,2} angry _ OBJECT BREAK": {"on": "with"},
            "BE DEGREE{0,2} proud _ OBJECT": {"about": "of", "on": "of"},
            "BE|get* married _ ( him , POSSESSIVE NOUN BREAK )": {"with": "to"},
            "( congratulations|congrats , congratulate* OBJECT ) _ DETERMINER": {"for": "on"},
            "take* good? care _ POSSESSIVE|OBJECT|yourself": {"about": "of"},
            "share* ( it|this|that , DETERMINER WORD ) _ OBJECT|anyone|everyone|others BREAK": {
                "to": "with"
            },
        },
        (
            "he is really good [in>at] drawing",
            "my brother is bad [in>at] geography",
            "she was angry [on>with] us",
            "I am so proud [about>of] him",
            "she is married [with>to] my cousin",
            "congrats [for>on] your new job",
            "take care [about>of] yourself",
            "don't share it [to>with] anyone",
            "he was good in science class",
            "it is good in soup",
            "she was angry on your behalf",
            "he is married with two children",
            "share it to the group chat",
        ),
    ),
)
