"""Replaces phone, identity card and payment card numbers and e-mail addresses with placeholders."""

from collections.abc import Iterator, Sequence

import phonenumbers
import regex
from stdnum import luhn

from nivaradi.processors.draft import Draft, Findings
from nivaradi.processors.edits import apply_edits, resolve_overlaps
from nivaradi.processors.message import Edit

MASK = "mask"

_REGION = "LK"
_MAY_HAVE_DETAILS = regex.compile(r"\d(?:\D{0,7}+\d){8}|@|%40")
_USER = r"(?P<user>[\p{Latin}\u0300-\u036F\d_.+%'-]{0,63}[\p{Latin}\d_])"
_EMAIL = regex.compile(
    rf"(?:@|%40)(?<={_USER}(?:@|%40))(?:[\w-]{{1,63}}+\.){{1,8}}"
    r"(?!png|jpe?g|svg|webp)\p{Latin}{2,24}+"
    # With a provider's name, an address is plain to see however it is spaced.
    rf"|@(?<={_USER}\ ?@)\ ?(?:gmail|yahoo|hotmail|outlook|icloud)\ ?[.,]\ ?com",
    regex.IGNORECASE,
)
_DIGITS = regex.compile(r"\d++")
_SEPARATOR = regex.compile(r"(?:[\s\p{Pd}\p{Cf}\p{M}()*_]|</?[a-z]>){1,4}|[.,/]")
_DATE = regex.compile(r"\d\d[./-]\d\d[./-](?:19|20)\d\d\b")
# With no zero or country code, only the usual groups tell a mobile number from other figures.
_BARE_MOBILE = regex.compile(
    r"(?<!\d[.,]|(?:rs|lkr)\.? ?)\d\d[ -]?\d{3}[ -]?\d{4}", regex.IGNORECASE
)
# The year and the day of birth, a serial number, and then a check digit or a letter.
_NIC = regex.compile(r"(?:19\d|20[01])\d(\d{3})\d{5}|\d\d(\d{3})\d{4}[vx]", regex.IGNORECASE)
_NIC_LETTER = regex.compile(r"[ -]?[vx](?![a-z])|[vx]", regex.IGNORECASE)
_DAYS_ADDED_FOR_WOMEN = 500
_CARD_LENGTHS = range(13, 20)
_CARD_NETWORKS = regex.compile("4|5[0-8]|2[2-7]|3[04-8]|6")
_PHONE = regex.compile(r"(?:(?:00)?940?|0|(?=7))(\d{9})")


class Mask:
    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        return [Findings(find_details(draft.text)) for draft in drafts]


def mask_text(text: str) -> str:
    """For text that does not go through the pipeline, such as a record's other fields."""
    return apply_edits(text, find_details(text))


def detail_key(detail: str) -> str:
    """The same for each way of writing one detail, such as `077 123 4567` and `+94771234567`."""
    if "@" in detail:
        return "".join(detail.lower().split())
    return "".join(str(int(digit)) for digit in detail if digit.isdecimal())[-9:]


def find_details(text: str) -> list[Edit]:
    """An edit for each personal detail, sorted and disjoint."""
    if not _MAY_HAVE_DETAILS.search(text):
        return []
    emails = (_edit(found.start("user"), found.end(), "EMAIL") for found in _EMAIL.finditer(text))
    # Of an address that begins with a phone number, the whole is masked.
    addresses = resolve_overlaps(text, emails, ())
    return resolve_overlaps(
        text, [*addresses, *resolve_overlaps(text, _numbers(text), addresses)], ()
    )


def _numbers(text: str) -> Iterator[Edit]:
    """People group digits as they please, so each run of neighbouring groups is tried."""
    groups = list(_DIGITS.finditer(text))
    values = ["".join(str(int(digit)) for digit in group[0]) for group in groups]
    masked_to = 0
    for first, group in enumerate(groups):
        # Only a leading zero is ever set apart by itself, and not by a decimal point.
        is_stray = len(group[0]) == 1 and (
            values[first] != "0" or text.startswith(".", group.end())
        )
        if is_stray or group.start() < masked_to or _DATE.match(text, group.start()):
            continue
        digits, longest = "", None
        for last in range(first, len(groups)):
            start, end = groups[last].span()
            if len(digits) + end - start > _CARD_LENGTHS[-1]:
                break
            if digits and not _SEPARATOR.fullmatch(text, groups[last - 1].end(), start):
                break
            digits += values[last]
            is_grouped_as_a_card = last == first or len(group[0]) == 4
            longest = _identify(text, group.start(), end, digits, is_grouped_as_a_card) or longest
        if longest:
            masked_to = longest.end
            yield longest


def _identify(text: str, start: int, end: int, digits: str, may_be_card: bool) -> Edit | None:
    if len(digits) < 9:
        return None
    letter = _NIC_LETTER.match(text, end) if len(digits) == 9 else None
    if letter and _is_nic(digits + letter[0][-1]):
        return _edit(start, letter.end(), "NIC")
    if _is_phone(digits) and (len(digits) > 9 or _BARE_MOBILE.fullmatch(text, start, end)):
        opens_bracket = text[start - 1 : start] == "(" and ")" in text[start:end]
        start -= 2 if text[max(start - 2, 0) : start] == "(+" and ")" in text[start:end] else 0
        return _edit(start - (opens_bracket or text[start - 1 : start] == "+"), end, "PHONE")
    if may_be_card and _is_nic(digits):
        return _edit(start, end, "NIC")
    is_card = len(digits) in _CARD_LENGTHS and _CARD_NETWORKS.match(digits)
    return _edit(start, end, "CARD") if may_be_card and is_card and luhn.is_valid(digits) else None


def _is_phone(digits: str) -> bool:
    match = _PHONE.fullmatch(digits)
    return bool(match and phonenumbers.is_valid_number(phonenumbers.parse(match[1], _REGION)))


def _is_nic(number: str) -> bool:
    match = _NIC.fullmatch(number)
    return bool(match and 1 <= int(match[1] or match[2]) % _DAYS_ADDED_FOR_WOMEN <= 366)


def _edit(start: int, end: int, name: str) -> Edit:
    return Edit(start, end, f"[{name}]", MASK)
