"""Joins case endings and clitics to the word before them, as Sinhala spelling does."""

import re

from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.symbols import NUMBER

_AFTER = "(?:ත්|ම|ද|යි|නේ|වත්)?"
_CASE = f"(?:ට|ගේ|ගෙ|ගෙන්|ක්|කට|කින්|කුත්|ව|ලා(?:ට|ගේ|ව)?|වල(?:ට|ින්|දී)?){_AFTER}|ත්|ම|යි"
_DETACHED = re.compile(_CASE)
_CLITIC = re.compile(f"{_CASE}|ද|නේ|කෝ|ලු|වත්|දී|කොට|කම.*|ග(?:න්න|ත්ත|නි|ෙන).*")
_TOWNS = frozenset(
    "කොළඹ මහනුවර නුවර ගාල්ල මාතර යාපනය මීගමුව කුරුණෑගල කළුතර ගම්පහ අනුරාධපුර රත්නපුර බදුල්ල "
    "ත්‍රිකුණාමලය මඩකලපුව හලාවත කෑගල්ල පානදුර මහරගම".split()
)
_AFTER_A_TOWN = {"වල": "", "වලට": "ට", "වලින්": "ෙන්", "වලදී": "දී"}

TYPED_ENDINGS = frozenset(
    """ta t tath tama wata yata yatath kata ge geh gen geth nge wa va ma la lata lage k th yi i
    di""".split()
)
"""What a detached ending looks like as typed: `amma ta`, `police yata`."""


def takes_ending(word: str, following: str, is_formal: bool) -> bool:
    """Whether `following` joins `word`, even when a space was typed between them."""
    if following.startswith("වල") and (is_formal or not is_sinhala(word[-1:])):
        return False
    is_house = following == "ගේ" and word.endswith("ේ")
    return bool(_DETACHED.fullmatch(following)) and _can_inflect(word) and not is_house


def attach(word: str, ending: str) -> str:
    """After a town, `walata` is no plural: it only carries the case."""
    return word + (_AFTER_A_TOWN.get(ending, ending) if word in _TOWNS else ending)


def join(parts: list[str], is_formal: bool = False) -> str:
    """Write out the parts of one typed word. Only words that were run together are parted.

    A formal writer's word breaks are taken as meant.
    """
    text = parts[0]
    for part in parts[1:]:
        is_clitic = is_formal or _CLITIC.fullmatch(part)
        bound = text[-1].isdigit() or (is_sinhala(text[-1]) and is_sinhala(part) and is_clitic)
        text += part if bound else f" {part}"
    return text


def _can_inflect(word: str) -> bool:
    return is_sinhala(word[-1:]) or word[-1:].isdigit() or word.endswith(NUMBER)
