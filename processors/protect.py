"""Finds, by their shape, the spans that must come back byte for byte: links, code, numbers.

Those that only a vocabulary can tell from words are found in `identifiers`.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from operator import attrgetter

import regex

from nivaradi.processors.code_lines import find_code_lines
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
# Sinhala puts a unit before its number: `km 4k`.
_LEADING_UNITS = (
    "[kmgt]bps|[kmgt]b|[kmg]?hz|mah|kwh?|kmph|km/h|kmh|mph|rpm|km|cm|ft|sqft|kg|lbs?|ml|ltr|cc|fps|"
    "hp|px|lkr|usd|hrs?|mins?|secs?"
)
# These are also short for words (`mm` for මම), so they lead only a bare count.
_AMBIGUOUS_UNITS = "mm|mg|[glm]"
_UNITS = rf"{_LEADING_UNITS}|mm|mg|[ap]\.?m|[µμ][a-z]|°[cf]"
# These are units only when they touch the number: apart from it they are likelier words.
_TOUCHING_UNITS = "st|nd|rd|th|ms|mp|rs|[ghlmpsvwx]"
_CASE_ENDINGS = "ta|t|a?k(?:ata|in|wath)?|da|yi|wala(?:ta)?|wath"
_FUNCTIONS = "print(?:f|ln)?|log|len|range|str|int|sum|max|min|input|rgba?|hsla?"
_PROVINCES = "wp|cp|sp|np|ep|nw|nc|sg|(?-i:UP)"

_LETTER = r"[\p{L}\p{M}\p{N}_]"
_WORD_START = rf"(?<!{_LETTER})"
_WORD_END = rf"(?!{_LETTER})"
# Every repeat that can fail late is bounded, which keeps the search linear in the text.
_HOST = r"(?:[a-z0-9][a-z0-9-]{0,62}+\.){1,8}"
_URL_TAIL = r"""[^\s<>"`\x1b]*[^\s<>"`\x1b.,;:!?'’”)\]*_~|]"""
_PIECE = r"(?:[\p{Latin}\u0300-\u036F0-9]{1,64}+)"
_FIGURE = r"(?>\d+(?:[.,:/-]\d+){0,7})"
_ATTRIBUTE = r"""\s++[\w:@.-]{1,64}+(?:=(?:"[^"<]{0,2000}+"|'[^'<]{0,2000}+'|[^\s<>"']++))?"""

_PATTERNS = {
    "code": r"```(?s:.)*?(?:```|\Z)|``[^`\n]++``|`(?<![a-z]`)[^`\n]++`",
    "markup": r"<(?:@[!&]?\d+|\#\d+|a?:\w{1,64}:\d+|t:-?\d+(?::\w)?|id:\w+|/[\w -]{1,100}:\d+)>",
    "tag": (
        r"<(?P<element>code|pre|script|style)\b(?:[^<]++|<(?!/?(?P=element)))*+</(?P=element)>"
        # Words between angle brackets are not attributes unless one of them has a value.
        rf"|</?[a-z][\w:-]{{0,30}}+(?:(?=[^<>=]{{1,200}}+=)(?:{_ATTRIBUTE}){{1,30}}+)?\s*+/?>"
        r"|<!(?:--[^<>]{0,2000}+|doctype[^<>]{0,200}+)>"
        r"|&(?:[a-z]{2,8}+\d{0,2}+|\#\d{1,7}+|\#x[0-9a-f]{1,6}+);"
        r"""|\]\([^\s()]{1,2000}+(?:\ "[^"\n]{0,200}+")?\)"""
        r"|(?:\x1b|\\(?:e|033|x1b|u001b))\[[0-9;?]{0,40}+[a-z]"
        # Markdown's reference links and check boxes, and the escapes of strings and subtitles.
        r"|\]\[[\w -]{1,64}+\]|\[(?<=(?:\A|\n)\[)[\w -]{1,64}+\]:\ ?[^\s/]*+/\S*+"
        r"|\[x\]|(?-i:\\[nNrth])"
    ),
    "template": (
        r"\{\{[^{}\n]{1,200}+\}\}\}?|\{%[^{}\n]{1,200}+\}|[$#%]\{[^{}\n]{1,200}+\}"
        r"|<(?:%|\?php)[^<>]{1,1000}+>"
        r"|\{[a-z0-9_.\[\]]{1,64}+(?:[:!][^\s{}]{1,20}+)?\}"
        rf"|{_WORD_START}(?:\$[a-z_]\w++|%\(\w++\)[a-z]|%[a-z_]\w++%|%(?:\d\$)?[sd]){_WORD_END}"
    ),
    "url": rf"(?:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:){_URL_TAIL}",
    "email": rf"[\w.+%-]{{1,64}}+@{_HOST}[a-z]{{2,24}}",
    "path": rf"(?:[a-z]:\\|(?<![\w.])(?:~|\.\.?)/|(?<!\S)/[\w.-]{{1,255}}+/){_URL_TAIL}",
    "domain": rf"{_HOST}(?:[a-z]{{2,24}}+(?::\d+)?/{_URL_TAIL}"
    rf"|(?:{_DOMAIN_ENDINGS})(?:\.[a-z]{{2}})?{_WORD_END}(?::\d+)?)",
    "file": rf"(?:\w[\w-]{{0,254}}+[./]){{1,8}}(?<=\.)(?:{_FILE_ENDINGS}){_WORD_END}(?!\()",
    "mention": r"@\w+(?:\.\w+)*",
    "hashtag": r"\#\w+",
    "command": r"(?<!\S)/[a-z]\w*(?:@\w+)?",
    "emoji": r"(?:[\#*0-9]\uFE0F?\u20E3|[\p{Extended_Pictographic}\p{Regional_Indicator}]"
    r"[\p{Emoji_Modifier}\uFE0E\uFE0F\u200D\U000E0020-\U000E007F]*)++"
    rf"|{_WORD_START}(?::[a-z][a-z0-9_+-]{{1,31}}:|(?-i:[:;=]['-]?[DPpOoSvx]|[xX]D+|o\.O|O\.o)"
    rf"|[oxtuqv]_{{1,8}}+[oxtuqv0]|\\o/|uwu){_WORD_END}",
    "identifier": (
        r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
        # Joined as words never are: `old_notes`, `result=NaN`, `P@ssw0rd`.
        rf"|(?!{_FIGURE}[_=]){_PIECE}(?:(?:_++|[=$^]|[@\#](?=[a-z]{{0,64}}+\d)){_PIECE}){{1,32}}+"
        rf"|[a-z]{{1,64}}+[!*&%]\d{{2}}{_PIECE}?"
        # Code within a sentence. In `amma(mage)` the brackets only hold an aside.
        rf"|(?:{_FUNCTIONS}|{_PIECE}\.(?:{_FUNCTIONS}))\([^()\n]{{0,100}}+\)"
        rf"|{_PIECE}(?:(?:\.{_PIECE}){{0,8}}+\((?:[a-z]?|[\"'][^()\n]{{0,100}}+)\)|\[\w{{0,3}}+\]"
        rf"|(?:(?:::|->){_PIECE}){{1,8}}+)"
        rf"|(?<!\S)(?:--[a-z][a-z-]{{1,40}}+|\.(?:net|gitignore|{_FILE_ENDINGS}){_WORD_END})"
        # A number plate, and an order or ticket id.
        rf"|(?:{_PROVINCES})[ -][a-z]{{2,3}}[ -]?\d{{4}}"
        r"|(?:(?-i:[A-Z][A-Z0-9]{0,9}+(?:[-/][A-Z]{1,10}+){0,3}+[-/]\d)|[a-z]{2,5}+-\d{4})"
        rf"{_PIECE}?(?:[-/]{_PIECE}){{0,8}}+"
    ),
    # `4to 6` is a range, but `4to 2mrw` is two words.
    "number": rf"\d++(?=to\ ?(?!2[a-z]{{3}})\d)|(?:rs\.?\ ?)?{_FIGURE}(?:"
    rf"(?:\ ?(?:{_UNITS})|{_TOUCHING_UNITS})?(?![a-z\d])(?:%|/[-=])?"
    # What touches these is a word of its own: `7.30amta`, `1.5kilo`, `Rs750ta`.
    rf"|\ ?(?:{_UNITS})(?=(?:{_CASE_ENDINGS}){_WORD_END})|(?<=(?:\d[.,:/-]|rs\.?\ ?)\d+))",
    "unit": rf"(?:{_LEADING_UNITS})(?=\.?\ ?\d)(?!\d)"
    rf"|{_WORD_START}(?<!['’])(?:{_AMBIGUOUS_UNITS})(?=\ {_FIGURE}a?k{_WORD_END})"
    rf"|[µμ][a-z]{{1,2}}{_WORD_END}",
    "acronym": rf"{_WORD_START}(?<!['’])(?:[a-z](?:[./&][a-z]){{1,8}}+|x{{1,3}}[sl]"
    rf"|(?-i:[A-Z]{{1,2}}+[-/&][A-Z]{{1,2}}+)){_WORD_END}"
    # A letter that labels an item or names a variable: `(b)`, `b)`, `x = 5`.
    rf"|{_WORD_START}(?<!['’])[a-z](?=\ =\ |\)(?<=(?:\(|\A|\n|\b[a-z]\)[^()]{{0,200}}\ ).\)))",
}
_MAY_TOUCH_A_WORD = {"code", "markup", "tag", "template", "emoji"}
_CODE_LINE = "code_line"
_MAY_HOLD_AN_ADDRESS = {"tag", "template", "identifier", _CODE_LINE}
_EVERY_KIND = tuple(_PATTERNS)
_ADDRESSES = ("markup", "url", "email", "domain", "mention")

# Most messages are plain words alone, and `re` is the quicker at telling so.
_NOT_ONLY_WORDS = re.compile(
    r"""[^a-z\u0D80-\u0DFF\u200D\s,!?.'"]|\.[a-z]|\b(?:x|uwu)""", re.IGNORECASE
)
# Most of any other message is plain words. Skipping them saves trying each pattern there.
_PLAIN_WORDS = (
    r"(?<!\S)(?:(?!x|rs|uwu|[a-z]\ =|[a-z]{1,4}+\.?\ (?:[a-z]{2,3}+[ -]?)?\d)"
    r"[a-z\u0D80-\u0DFF\u200D]++[,!?.]?(?:\ ++|$))++(*SKIP)(*FAIL)"
)
_REST_OF_A_WORD = r"[a-z]++(*SKIP)(*FAIL)"
_MAY_OPEN_A_SPAN = r"""[^\s(),!?'">}]"""
# A word may also start where a colour code, which ends in a letter, has ended.
_NOT_IN_A_WORD = r"(?:(?<![a-z0-9])|\G(?<=\[[0-9;]{0,40}m))"


@cache
def _scanner(kinds: tuple[str, ...]) -> regex.Pattern[str]:
    """Compiled on first use, since that takes longer than all the rest of `--help`."""
    named = {kind: f"(?P<{kind}>{_PATTERNS[kind]})" for kind in kinds}
    anywhere = "|".join(named[kind] for kind in kinds if kind in _MAY_TOUCH_A_WORD)
    at_a_start = "|".join(named[kind] for kind in kinds if kind not in _MAY_TOUCH_A_WORD)
    alternatives = [
        _PLAIN_WORDS,
        f"(?={_MAY_OPEN_A_SPAN})(?:{anywhere}|{_NOT_IN_A_WORD}(?:{at_a_start}))",
        _REST_OF_A_WORD,
    ]
    return regex.compile("|".join(alternatives), regex.IGNORECASE)


def find_protected(text: str, known: Iterable[Span] = ()) -> list[Span]:
    """The protected spans of `text` together with those already `known`, sorted and disjoint."""
    found = _scan(_EVERY_KIND, text, 0, len(text)) if _NOT_ONLY_WORDS.search(text) else []
    if lines := [Span(start, end, _CODE_LINE) for start, end in find_code_lines(text)]:
        found = merge([*lines, *found])
    if any(span.kind in _MAY_HOLD_AN_ADDRESS for span in found):
        found = [piece for span in found for piece in _around_addresses(text, span)]
    return merge([*known, *found]) if known else found


def merge(spans: Iterable[Span]) -> list[Span]:
    """Sort spans, and make one of those that overlap, with the kind of the first."""
    merged: list[Span] = []
    for span in sorted(spans, key=attrgetter("start")):
        if merged and span.start < merged[-1].end:
            last = merged.pop()
            span = Span(last.start, max(last.end, span.end), last.kind)
        merged.append(span)
    return merged


def _scan(kinds: tuple[str, ...], text: str, start: int, end: int) -> list[Span]:
    return [
        Span(*match.span(), str(match.lastgroup))
        for match in _scanner(kinds).finditer(text, start, end)
    ]


def _around_addresses(text: str, span: Span) -> Iterator[Span]:
    """A link or a mention stays a span of its own kind, so that markup cannot hide it."""
    start = span.start
    if span.kind in _MAY_HOLD_AN_ADDRESS:
        for address in _scan(_ADDRESSES, text, span.start, span.end):
            if start < address.start:
                yield Span(start, address.start, span.kind)
            yield address
            start = address.end
    if start < span.end:
        yield Span(start, span.end, span.kind)
