"""Inflects the Sinhala word that replaces an English one.

English words take no Sinhala endings, so a following "carrier" word holds them: `eka` for a noun,
`karanawa` for a verb. The translation takes the ending over: `song ekak` is සින්දුවක්.
"""

import re
from collections.abc import Sequence

from nivaradi.models.singlish.glossary import GlossaryEntry

_CARRIER = re.compile("එක(?:|[ේෙකටතදමනවය].*)")
_PLURAL = re.compile("ලා?(|ට.*|ගේ|ගෙන්|ව|ත්|ම)")
_SOMEONE = re.compile("කෙනෙ(ක.*)")
_TO_DO = re.compile(
    "කර(?P<present>න.*|ප.*|ද්දී?.*|මු.*|යි.*|ග.*)|කර(?P<perfect>ල.*)|(?:කළ|කර)(?P<past>[ාේෙො].*|ත්)"
)
_NOT_A_CARRIER = re.compile("එක(?:තු|ම$|ෙක|ෙන[ො]|මුතු)")


def with_following(entry: GlossaryEntry, following: str) -> list[str]:
    """The ways to say an English word and the Sinhala after it as one, if it is a carrier."""
    people = [noun for noun in entry.noun if is_person(noun)]
    if is_carrier(following):
        # එක is itself a noun in -a, so its ending fits any other.
        return [noun + following[2:] for noun in entry.noun if "ක" <= noun[-1] <= "ෆ"]
    if match := _PLURAL.fullmatch(following):
        if match[1]:
            return [_plural(noun, oblique=True) + match[1] for noun in entry.noun]
        return [_plural(noun, oblique=noun.endswith("වරයා")) for noun in entry.noun]
    if match := _SOMEONE.fullmatch(following):
        return [f"{noun[:-1]}ෙ{match[1]}" for noun in people] or [n + match[1] for n in entry.noun]
    if entry.verb and (match := _TO_DO.fullmatch(following)):
        return [_conjugate(entry.verb, match)]
    return []


def is_carrier(word: str) -> bool:
    return bool(_CARRIER.fullmatch(word)) and not _NOT_A_CARRIER.match(word)


def plurals(entry: GlossaryEntry) -> Sequence[str]:
    """A thing's plain form is its plural. People have their own."""
    people = [noun for noun in entry.noun if is_person(noun)]
    return [_plural(noun, oblique) for noun in people for oblique in (False, True)] or entry.plain


def is_person(noun: str) -> bool:
    return noun.endswith("ා") and not noun.endswith("යානා")


def _plural(noun: str, oblique: bool) -> str:
    stem = noun.removesuffix("ා")
    if stem.endswith("වරය"):
        return stem[:-1] + ("ුන්" if oblique else "ු")
    return stem + ("න්" if oblique else "ෝ")


def _conjugate(stems: Sequence[str], form: re.Match[str]) -> str:
    present, past, perfect = stems
    if form["past"]:
        return past + form["past"]
    if form["perfect"]:
        return perfect + form["perfect"]
    # ගන් and the ending න්න share their න්.
    return (present + form["present"]).replace("න්න්න", "න්න")
