"""Patterns for plain threats of violence, so that one is reported even if the model misses it."""

import re

from nivaradi.processors.draft import Draft
from nivaradi.processors.edits import shift_offsets
from nivaradi.processors.flags import ABUSE
from nivaradi.processors.message import Edit, Flag
from nivaradi.processors.moderate.quoting import is_quoted

_SCORE = 0.7
"""Under every threshold for acting. Friends say these things too, so a person must judge."""
_REACH = 60
"""How many characters away the mention of a game or a joke still counts."""


def _any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


# `shoot you an email` and `kill your son's lice` harm nobody.
_YOU = r"(?:you|u|ya)\b(?!['’]| (?:an?|the|some|my|that|over|with kindness)\b)"
_YOUR_KIN = (
    r"(?:your|ur) (?:whole |entire )?(?:family|parents|mother|mom|mum|father|dad|wife|husband"
    r"|sister|brother|son|daughter|kids?|child|children|baby|girlfriend|boyfriend)\b(?!['’])"
)
_I_WILL = _any_of(
    "(?:i|we) (?:will?|shall)",
    "i['’]?ll|we['’]ll|imma",
    "(?:i|we)(?:['’]?m|['’]re| am| are)? (?:going to|gonna|coming to)",
)
_HARM = _any_of(
    "(?:kill?|murder|stab|strangle|rape|behead|torture|slaughter|kidnap|poison|hurt) "
    + _any_of(_YOU, _YOUR_KIN),
    f"(?:shoot|punch|slap|choke) {_YOU}",
    r"(?:beat|burn|bury|set) (?:you|u) (?:to death|alive|on fire)|beat (?:you|u) up\b(?! the)",
    "(?:break|smash|cut|slit|chop) (?:off |both |all )?(?:your|ur) "
    r"(?:legs?|arms?|neck|throat|face|skull|jaw|bones|teeth|fingers)\b",
    r"(?:burn|torch) (?:down )?(?:your|ur) (?:house|home|shop|car)\b",
    r"(?:throw|pour) acid (?:on|at|in) (?:you|u|your|ur)\b",
)
_ENGLISH = re.compile(
    rf"\b{_I_WILL} (?:\w+ly |fucking |just )?"
    rf"(?:(?:come|find|hunt|track|catch|follow|wait) (?:\w+ ){{0,4}}and )?{_HARM}",
    re.IGNORECASE,
)

# Sinhala leaves its subject out. It is the writer unless someone else is named first.
_I = "(?:මම|මන්|මං|අපි|අද|හෙට|දවසක)"
_CLAUSE = r"(?:^|(?<=[\n.,!?])|(?<=[.,!?] ))"
_SINHALA_YOU = "(?:උඹ|උබ|ඔයා|ඔබ|තෝ|තො|තොපි|තමුසෙ|තමුසේ)(?:ලා?)?"
_SINHALA_YOUR = f"(?:උඹේ|උබේ|ඔබේ|{_SINHALA_YOU}ග[ේෙ])"
_ADVERBS = f"(?:(?:{_I}|ගහලා?|කපලා?|හොයාගෙන|ඇවිත්|පණපිටින්|අනිවාර්යෙන්) ){{0,3}}"
_KILL = "(?:මර|මරලා? දා|මරා දම|කපලා? දා|පුච්ච)"
_SINHALA_HARM = _any_of(
    f"{_SINHALA_YOU}ව(?:ත්)? {_ADVERBS}{_KILL}",
    f"{_SINHALA_YOU}ට {_ADVERBS}(?:වෙඩි ත(?:ිය|බ)|පිහියෙන් අනි|ඇසිඩ් ගහ|පොල්ලෙන් ගහ)",
    rf"{_SINHALA_YOUR} (?:මුළු )?(?:පවුල|ළමයි|අම්මා|පුතා|දුව|ගෑනි)\S* {_ADVERBS}{_KILL}",
    f"{_SINHALA_YOUR} (?:බෙල්ල|කකුල්|අතපය|අත පය|අත්|ඔළුව|දත්) (?:දෙක )?(?:කප|කඩ|පල|මිරික|කඩලා? දා)",
    f"{_SINHALA_YOUR} (?:ගෙදර|ගේ|ගෙදරට|කඩේට) ගිනි තිය",
)
_SINHALA = re.compile(
    rf"(?:(?<!\S){_I} |{_CLAUSE}){_ADVERBS}{_SINHALA_HARM}"
    r"(?:නවා?(?:මයි)?|න්නම්|න්න එනවා)(?![\u0d80-\u0dff])"
)

_GAME_OR_JOKE = re.compile(
    r"\b(?:game|round|match|final|respawn|pubg|cod|valorant|fortnite|minecraft|free fire|among us"
    r"|lol|lmao|jk|kidding|joking|h[ae]h[ae]\w*)\b|[😂🤣😆😜😝😛😅]|ගේම්|ක්‍රීඩා|මැච්|තරඟ",
    re.IGNORECASE,
)
_HYPOTHETICAL = re.compile(
    r"\b(?:thinks?|afraid|scared|worried|mean|if|like) (?:that )?$", re.IGNORECASE
)


def threat_flag(draft: Draft) -> Flag | None:
    """Reads the text as the earlier stages left it, where Singlish is in standard Sinhala."""
    text = draft.text
    for pattern in (_ENGLISH,) if text.isascii() else (_ENGLISH, _SINHALA):
        for match in pattern.finditer(text):
            if not is_quoted(text, *match.span()) and not _is_not_meant(text, *match.span()):
                start, end = _in_original(draft, *match.span())
                reason = f"reads as a threat, because of “{draft.message.text[start:end][:_REACH]}”"
                return Flag(ABUSE, _SCORE, start, end, reason)
    return None


def _is_not_meant(text: str, start: int, end: int) -> bool:
    first = max(start - _REACH, 0)
    return bool(
        _GAME_OR_JOKE.search(text, first, end + _REACH) or _HYPOTHETICAL.search(text, first, start)
    )


def _in_original(draft: Draft, start: int, end: int) -> list[int]:
    original, edits = draft.message.text, draft.edits
    places = shift_offsets((edit.start for edit in edits), edits)
    undoing = [
        Edit(place, place + len(edit.replacement), original[edit.start : edit.end], edit.kind)
        for place, edit in zip(places, edits, strict=True)
    ]
    return shift_offsets([start, end], undoing)
