"""Raid detection and lockdown: the same text from many members, and bursts of joins.

A raid is one report, with a case under it for each member and message. A lockdown mutes those who
joined since just before the raid, and leaves everyone else free to write.
"""

import asyncio
from collections.abc import Sequence
from functools import partial
from time import time

from nivaradi.bot.chat.context import Chat
from nivaradi.bot.chat.moderation import detectors, enforcement
from nivaradi.bot.chat.moderation.policy import JOINS, LOCKDOWN, RAID, max_action
from nivaradi.bot.chat.moderation.report_views import send_to_log
from nivaradi.bot.chat.platform import MemberJoined, Place, Reply
from nivaradi.bot.chat.preferences import MINUTE, RuleAction
from nivaradi.bot.chat.recent import RecentMessage
from nivaradi.bot.chat.similarity import SHORTEST_NEAR_COPY, links, similarity
from nivaradi.bot.chat.store.cases import NOBODY, UNDONE, Case
from nivaradi.processors import Flag
from nivaradi.processors.flags import SPAM, may_act

RAID_MEMBERS, RAID_SECONDS = 5, 10 * MINUTE
BURST_JOINS, BURST_SECONDS = 10, MINUTE
LOCKDOWN_SECONDS = 30 * MINUTE

# These bound the comparisons that one message costs.
_MESSAGES_COMPARED, _LETTERS_COMPARED = 300, 400


def suspicion(
    chat: Chat, message: RecentMessage, flags: Sequence[Flag], from_newcomer: bool
) -> bool | None:
    """What many copies of the message would mean. See `RecentMessage.suspicious`.

    Being copied is no offence: everyone wishes a happy birthday, and forwards an appeal.
    """
    text, sensitivity = message.evidence, chat.preferences.sensitivity
    grounds = [
        f for f in detectors.enabled(chat, flags) if f.kind == SPAM or may_act(f, sensitivity)
    ]
    has_link = detectors.has_link(chat, text, flags)
    if not (grounds or has_link or len(message.letters) >= SHORTEST_NEAR_COPY):
        return None
    if not from_newcomer:
        return any(flag.kind == SPAM and may_act(flag, sensitivity) for flag in grounds)
    return bool(grounds or has_link or detectors.outside_contacts(chat, text) - links(text))


async def inspect_message(chat: Chat, message: RecentMessage) -> None:
    """If enough members have sent the message's text, report it once, and act if the rule says."""
    action = max_action(chat.preferences, RAID)
    if action is RuleAction.OFF or message.suspicious is None:
        return
    if not _is_raid(copies := _copies(chat, message)):
        return
    # Copies arrive at once, and each must be filed once, under the same report.
    async with chat.services.raid_locks.setdefault(chat.id, asyncio.Lock()):
        for copy in copies:
            is_unfiled = not copy.report and copy.suspicious is not None
            if is_unfiled and not await detectors.is_bound(chat, copy.sender.id):
                copy.suspicious = None
        if not _is_raid(copies := [copy for copy in copies if copy.suspicious is not None]):
            return
        report = _report_for(chat, copies)
        cases = [_file(chat, report, copy) for copy in copies if not copy.report]
    if message.suspicious and action >= RuleAction.DELETE:
        await enforcement.delete_all(chat, cases)
    if message.suspicious and action >= RuleAction.MUTE and not chat.is_stale(message.time):
        seconds, members = chat.preferences.mute_seconds, {c.user: c for c in cases}.values()
        await asyncio.gather(*(enforcement.mute_at_least(chat, c, seconds) for c in members))
        await _lock_down_once(chat, report)
    send_to_log(chat, report)


async def inspect_join(chat: Chat, event: MemberJoined) -> None:
    """Hold the member during a lockdown, or else report a burst of joins."""
    cases, action = chat.store.cases, max_action(chat.preferences, JOINS)
    if report := cases.lockdown(chat.id):
        if event.time > report.time - RAID_SECONDS:
            await _hold(chat, report, event.user.id)
            send_to_log(chat, report)
        return
    burst = chat.store.newcomers.since(chat.id, event.time - BURST_SECONDS)
    burst = [newcomer for newcomer in burst if newcomer.joined <= event.time]
    if action is RuleAction.OFF or len(burst) < BURST_JOINS:
        return
    earlier = _latest_burst(chat, BURST_SECONDS)
    report = earlier or open_report(chat, event.place, JOINS)
    for user in [event.user.id] if earlier else [newcomer.user for newcomer in burst]:
        _file_join(chat, report, user)
    if action >= RuleAction.MUTE and not chat.is_stale(event.time):
        await _lock_down_once(chat, report)
    send_to_log(chat, report)


def open_report(chat: Chat, place: Place, rule: str, **columns: object) -> Case:
    return chat.store.cases.open(Case.at(place, user=NOBODY, rule=rule, **columns))


async def lock_down(chat: Chat, report: Case, seconds: float = LOCKDOWN_SECONDS) -> None:
    """The mutes end by themselves, so a lockdown ends on time even if the bot is down."""
    chat.store.cases.update(report, locked_until=time() + seconds)
    report = chat.store.cases.reread(report)
    notice = Reply(chat.say("notice.lockdown", length=chat.say.duration(seconds)))
    chat.services.outbox.submit(chat.id, "notices", partial(chat.send, report.place, notice))
    newcomers = chat.store.newcomers.since(chat.id, report.time - RAID_SECONDS)
    await asyncio.gather(*(_hold(chat, report, newcomer.user) for newcomer in newcomers))


async def end_lockdown(chat: Chat, report: Case) -> None:
    """Release those who were only held. What was done about the raid's own messages stands."""
    cases = chat.store.cases.with_children(report)
    await enforcement.undo(chat, [cases[0], *(c for c in cases[1:] if c.rule == JOINS)])


async def delete_if_held(chat: Chat, message: RecentMessage) -> bool:
    """A held member can still write where muting failed, or just before it took effect."""
    if not (report := chat.store.cases.lockdown(chat.id)):
        return False
    held = _join_case(chat, report, message.sender.id)
    if not held or held.outcomes.get(enforcement.MUTE) in (None, UNDONE):
        return False
    case = chat.store.cases.open(enforcement.case_about(message, LOCKDOWN, parent=report.id))
    await enforcement.delete(chat, case)
    send_to_log(chat, report)
    return message.deleted


def _copies(chat: Chat, message: RecentMessage) -> list[RecentMessage]:
    """The message and its copies. Innocent ones are kept apart from suspicious ones."""
    letters = message.letters[:_LETTERS_COMPARED]
    copies = [
        other
        for other in chat.recent.of(chat.id)[-_MESSAGES_COMPARED:]
        if other.suspicious == message.suspicious
        and abs(other.time - message.time) < RAID_SECONDS
        and similarity(other.letters[:_LETTERS_COMPARED], letters)
    ]
    if message.flagged or not _is_raid(copies):
        return copies
    # A class that fills in one form of words gives many phone numbers, and a raid gives one.
    return [other for other in copies if other.contacts == message.contacts]


def _is_raid(copies: Sequence[RecentMessage]) -> bool:
    return len({copy.sender.id for copy in copies}) >= RAID_MEMBERS


def _report_for(chat: Chat, copies: Sequence[RecentMessage]) -> Case:
    cases = chat.store.cases
    number = next((copy.report for copy in copies if copy.report), None)
    if number and (report := cases.get(chat.id, number)):
        return report
    burst = _latest_burst(chat, RAID_SECONDS) if copies[0].suspicious else None
    if burst and burst.rule == JOINS:
        cases.update(burst, rule=RAID)
        return burst
    return open_report(chat, copies[-1].place, RAID)


def _file(chat: Chat, report: Case, message: RecentMessage) -> Case:
    """Put the message under the report, with whatever other rules have made of it."""
    message.report = report.id
    for earlier in chat.store.cases.about(chat.id, message.id):
        if not (earlier.actor or earlier.parent or earlier.mark):
            chat.store.cases.update(earlier, parent=report.id)
    return chat.store.cases.open(enforcement.case_about(message, RAID, parent=report.id))


def _latest_burst(chat: Chat, seconds: float) -> Case | None:
    """The report that a join was filed under in the last `seconds`."""
    last = chat.store.cases.last(chat.id, JOINS, time() - seconds)
    return chat.store.cases.get(chat.id, last.report_id) if last else None


async def _lock_down_once(chat: Chat, report: Case) -> None:
    """A lockdown that an admin has undone stays undone."""
    cases = chat.store.cases
    if not cases.reread(report).locked_until and not cases.lockdown(chat.id):
        await lock_down(chat, report)


async def _hold(chat: Chat, report: Case, user: int) -> None:
    if await detectors.is_bound(chat, user):
        case = _file_join(chat, report, user)
        if (left := chat.store.cases.reread(report).locked_until - time()) > 0:
            await enforcement.mute_at_least(chat, case, left)


def _join_case(chat: Chat, report: Case, user: int) -> Case | None:
    cases = chat.store.cases.of(chat.id, user, JOINS)
    return next((case for case in cases if case.parent == report.id), None)


def _file_join(chat: Chat, report: Case, user: int) -> Case:
    case = Case.at(report.place, user=user, name=str(user), rule=JOINS, parent=report.id)
    return _join_case(chat, report, user) or chat.store.cases.open(case)
