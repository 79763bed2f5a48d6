"""The pieces of which the rules' patterns are made."""


def any_of(words: str) -> str:
    """Choices parted by spaces. Within one, `_` stands for a space."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


def gap(most: int) -> str:
    """Up to so many words of the same clause."""
    return rf"(?: (?!(?:{_LINK}|{_NEW_CLAUSE}) )[\w'<>-]+){{0,{most}}}"


_LINK = any_of("and but so because or when if that which who while until after before")
# A clause needs no link, as in "I guess he left", but it shows by its subject or its auxiliary.
_NEW_CLAUSE = any_of(
    r"""i he she we they what why how where whether is are was were has have had will did does
    \w+'(?:ve|re|m|ll|d|t) (?:it|he|she|that|there)'s"""
)
END = rf"(?=$| [.,!?]| {any_of('and but so because')} )"
PHRASE_END = rf"(?=$| [.,!?]| {_LINK} | {any_of('in on at for to with from about today now')}\b)"
SUBJECT = any_of("i you he she we they")
OBJECT = any_of("me you him her us them")
OWNER = any_of("my your his her our their")
DETERMINER = any_of(f"a an the this these those {OWNER}")
BE = any_of("am is are was were be been i'm you're he's she's it's we're they're isn't aren't")
DEGREE = rf"(?: {any_of('very so really too quite not still also')}){{0,2}}"
SEVERAL = any_of(r"(?!1\b)\d[\d,]* two three four five six seven eight nine ten a_few many several")
WEEKDAY = any_of("monday tuesday wednesday thursday friday saturday sunday")
MONTH = any_of(
    "january february march april may june july august september october november december"
)
YEAR = r"(?:19|20)\d\d"
CLOCK = r"\d\d?(?:[.:]\d\d)?\s?(?:[ap]m|[ap]\.m\.|o'clock)"
SPAN = rf"(?:{SEVERAL} (?:year|month|week|day|hour|minute)s|(?:an|one) hour|ages)"
