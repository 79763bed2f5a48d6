"""Applies admins' verdicts to near-duplicates: allows false positives, deletes spam or abuse."""

from collections.abc import Sequence

from nivaradi.bot.chat.context import Chat
from nivaradi.bot.chat.moderation import detectors, enforcement, report_views
from nivaradi.bot.chat.moderation.policy import COPY
from nivaradi.bot.chat.recent import RecentMessage
from nivaradi.bot.chat.similarity import (
    SHORTEST_COPY,
    SHORTEST_NEAR_COPY,
    comparable,
    contacts,
    digest,
    similarity,
)
from nivaradi.bot.chat.store.cases import Case, Mark, MarkedText
from nivaradi.bot.chat.text import Text
from nivaradi.processors.flags import may_act

# One word turns a short insult into praise, as in "the worst teacher" and "the best teacher".
_SHORTEST_UNFLAGGED_ABUSE = 2 * SHORTEST_NEAR_COPY


def give(chat: Chat, cases: Sequence[Case], mark: Mark) -> None:
    """Mark a report, in place of any earlier verdict on the same text."""
    store, shown = chat.store.cases, report_views.sample(cases)
    withdraw(chat, cases)
    store.update(cases[0], mark=mark)
    if shown:
        hashed = digest(comparable(shown.text or ""))
        for earlier in store.marked(chat.id):
            if earlier.digest == hashed and earlier.case.mark != mark:
                store.update(earlier.case, mark=None, digest=None)
        store.update(shown, mark=mark, digest=hashed)


def withdraw(chat: Chat, cases: Sequence[Case]) -> None:
    for case in cases:
        if case.mark:
            chat.store.cases.update(case, mark=None, digest=None)


async def find(chat: Chat, message: RecentMessage) -> Case | None:
    """The marked case whose verdict holds for the message, if there is one."""
    if not (closest := _closest(message, chat.store.cases.marked(chat.id))):
        return None
    if closest.case.mark is Mark.WRONG and await _adds_harm(chat, message, closest):
        return None
    return closest.case


async def delete_copies(chat: Chat, cases: Sequence[Case]) -> None:
    """Delete the recent copies of a report's text, and file them under the report."""
    store, numbers = chat.store.cases, {case.id for case in cases}
    own, copies = [other for other in store.marked(chat.id) if other.case.id in numbers], []
    for message in chat.recent.of(chat.id):
        # Few messages resemble this text, and only those need comparing with every marked one.
        resembles = not message.deleted and _closest(message, own)
        closest = _closest(message, store.marked(chat.id)) if resembles else None
        if (
            closest
            and closest.case.id in numbers
            and detectors.is_watched(chat, message.place)
            and await detectors.is_bound(chat, message.sender.id)
        ):
            copies.append(message)
    filed = {case.message for case in cases}
    opened = [
        store.open(enforcement.case_about(message, COPY, parent=cases[0].report_id))
        for message in copies
        if message.id not in filed
    ]
    await enforcement.delete_all(chat, opened)


def _closest(message: RecentMessage, marked: Sequence[MarkedText]) -> MarkedText | None:
    """The most similar text decides, since a scam may imitate an innocent text that is marked."""
    if not marked or not message.letters:
        return None
    hashed = digest(message.letters)
    scores = [100 if other.digest == hashed else _near(message, other) for other in marked]
    closest = marked[scores.index(max(scores))]
    if not max(scores):
        return None
    is_telling = len(message.letters) >= SHORTEST_COPY or message.flagged
    is_same_sender = message.sender.id == closest.case.user
    return closest if closest.case.mark is Mark.WRONG or is_telling or is_same_sender else None


def _near(message: RecentMessage, other: MarkedText) -> float:
    if other.case.mark is Mark.WRONG or message.flagged:
        shortest = SHORTEST_COPY
    elif other.case.mark is Mark.ABUSE and other.letters not in message.letters:
        shortest = _SHORTEST_UNFLAGGED_ABUSE
    else:
        shortest = SHORTEST_NEAR_COPY
    return similarity(message.letters, other.letters, shortest)


async def _adds_harm(chat: Chat, message: RecentMessage, innocent: MarkedText) -> bool:
    """Whether a copy of an innocent text has a new link or number, or new, flagged words."""
    if not (original := innocent.case.text):
        return False
    if detectors.outside_contacts(chat, message.evidence) - contacts(original):
        return True
    known = {comparable(word) for word in original.split()}
    if not (added := [word for word in message.evidence.split() if comparable(word) not in known]):
        return False
    flags = (await detectors.detect(chat, Text(" ".join(added)))).flags
    return any(may_act(f, chat.preferences.sensitivity) for f in detectors.enabled(chat, flags))
