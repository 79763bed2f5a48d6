"""Finds the spans that must come back byte for byte: links, names, code, emoji and numbers."""

from collections.abc import Iterable
from operator import attrgetter

import regex

from nivaradi.processors.message import Span

# People join words with dots ("hari.me balanna"), so an ending that is also a word in Singlish or
# English (me, ai, in, to, so, it) marks a domain only when a path follows.
_DOMAIN_ENDINGS = (
    "com|net|org|edu|gov|info|biz|lk|io|co|uk|au|nz|ca|ru|cn|eu|fr|gg|ly|tv|xyz|dev|app"
)
_FILE_ENDINGS = (
    "pdf|docx?|xlsx?|pptx?|odt|rtf|txt|csv|tsv|jsonl?|xml|ya?ml|toml|ini|cfg|conf|env|log|md|tex|"
    "jpe?g|png|gif|svg|webp|heic|psd|mp[34]|mkv|avi|mov|wav|ogg|srt|zip|rar|7z|tar|gz|xz|iso|"
    "exe|apk|dmg|deb|msi|dll|bat|sh|py|ipynb|jsx?|tsx?|java|jar|kt|cpp|cs|rs|rb|php|html?|css|sql|db"
)
_UNITS = (
    "[kmgt]bps|[kmgt]b|[kmg]?hz|mah|kwh?|kmph|km/h|mph|km|cm|mm|ft|kg|mg|lbs?|ml|fps|px|"
    "lkr|usd|[ap]m|hrs?|mins?|secs?"
)
# These are units only when they touch the number: apart from it they are likelier words.
_TOUCHING_UNITS = "st|nd|rd|th|ms|mp|rs|[ghlmpsvwx]"

_LETTER = r"[\p{L}\p{M}\p{N}_]"
_WORD_START = rf"(?<!{_LETTER})"
_WORD_END = rf"(?!{_LETTER})"
# Every repeat that can fail late is bounded, which keeps the search linear in the text.
_HOST = r"(?:[a-z0-9][a-z0-9-]{0,62}+\.){1,8}"
_URL_TAIL = r"""[^\s<>"`]*[^\s<>"`.,;:!?'’”)\]*_~|]"""

_PATTERNS = {
    "code": r"```(?s:.)*?(?:```|\Z)|``[^`\n]++``|`(?<![a-z]`)[^`\n]++`",
    "markup": r"<(?:@[!&]?\d+|\#\d+|a?:\w{1,64}:\d+|t:-?\d+(?::\w)?|id:\w+|/[\w -]{1,100}:\d+)>",
    "url": rf"(?:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:){_URL_TAIL}",
    "email": rf"[\w.+%-]{{1,64}}+@{_HOST}[a-z]{{2,24}}",
    "path": rf"(?:[a-z]:\\|(?<![\w.])(?:~|\.\.?)/|(?<!\S)/[\w.-]{{1,255}}+/){_URL_TAIL}",
    "domain": rf"{_HOST}(?:[a-z]{{2,24}}+(?::\d+)?/{_URL_TAIL}"
    rf"|(?:{_DOMAIN_ENDINGS})(?:\.[a-z]{{2}})?{_WORD_END}(?::\d+)?)",
    "file": rf"(?:\w[\w-]{{0,254}}+[./]){{1,8}}(?<=\.)(?:{_FILE_ENDINGS}){_WORD_END}",
    "mention": r"@\w+(?:\.\w+)*",
    "hashtag": r"\#\w+",
    "command": r"(?<!\S)/[a-z]\w*(?:@\w+)?",
    "emoji": r"(?:[\#*0-9]\uFE0F?\u20E3|[\p{Extended_Pictographic}\p{Regional_Indicator}]"
    r"[\p{Emoji_Modifier}\uFE0E\uFE0F\u200D\U000E0020-\U000E007F]*)++"
    rf"|{_WORD_START}(?::[a-z][a-z0-9_+-]{{1,31}}:|(?-i:[:;]-?[DPpOo]|[xX]D)){_WORD_END}",
    "number": rf"(?:rs\.?\ ?)?(?>\d+(?:[.,:/-]\d+){{0,7}})"
    rf"(?:\ ?(?:{_UNITS})|{_TOUCHING_UNITS})?(?![a-z\d])(?:%|/[-=])?",
}
_MAY_TOUCH_A_WORD = {"code", "markup", "emoji"}

# Most of a message is plain words. Skipping them saves trying each pattern at each letter.
_PLAIN_WORDS = r"(?<!\S)(?:(?!xd|rs)[a-z\u0D80-\u0DFF\u200D]++[,!?.]?(?:\ ++|$))++(*SKIP)(*FAIL)"
_SCANNER = regex.compile(
    "|".join(
        [_PLAIN_WORDS]
        + [
            rf"{'' if kind in _MAY_TOUCH_A_WORD else '(?<![a-z0-9])'}(?P<{kind}>{pattern})"
            for kind, pattern in _PATTERNS.items()
        ]
    ),
    regex.IGNORECASE,
)


def find_protected(text: str, known: Iterable[Span] = ()) -> list[Span]:
    """The protected spans of `text` together with those already `known`, sorted and disjoint."""
    found = [Span(*match.span(), str(match.lastgroup)) for match in _SCANNER.finditer(text)]
    return _merge([*known, *found]) if known else found


def _merge(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=attrgetter("start")):
        if merged and span.start < merged[-1].end:
            last = merged.pop()
            span = Span(last.start, max(last.end, span.end), last.kind)
        merged.append(span)
    return merged
