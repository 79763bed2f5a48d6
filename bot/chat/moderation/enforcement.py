"""Deletes, mutes, kicks and bans, undoes them, and records each outcome in its case."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from itertools import groupby
from time import time

from nivaradi.bot.chat.context import Chat
from nivaradi.bot.chat.platform import Refusal, RefusedError, Reply, Right
from nivaradi.bot.chat.recent import RecentMessage
from nivaradi.bot.chat.store.cases import DONE, NOBODY, REMOVED, UNDONE, Case
from nivaradi.bot.chat.text import join, literal, public_name

WARN, DELETE, MUTE, KICK, BAN = "warn", "delete", "mute", "kick", "ban"
"""The keys of a case's `outcomes`."""


def case_about(message: RecentMessage, rule: str, **columns: object) -> Case:
    sender, text = message.sender, message.evidence or None
    return Case.at(
        message.place,
        message=message.id,
        user=sender.id,
        name=sender.name or None,
        text=text,
        rule=rule,
        **columns,
    )


async def outcome_of(request: Awaitable[object]) -> str:
    try:
        await request
    except RefusedError as error:
        return error.reason
    return DONE


def record(chat: Chat, case: Case, action: str, outcome: str, **effect: float) -> str:
    """`effect` enters the case only if the platform did what was asked."""
    chat.store.cases.update(case, {action: outcome}, **effect if outcome in (DONE, REMOVED) else {})
    chat.services.metrics.act(action, outcome)
    return outcome


def can_delete(chat: Chat, case: Case) -> bool:
    """Whether the case is about a message that the bot has not yet deleted."""
    if case.message is None:
        return False
    recent, cases = chat.recent.get(chat.id, case.message), chat.store.cases
    outcomes = {other.outcomes.get(DELETE) for other in cases.about(chat.id, case.message)}
    return not (recent and recent.deleted) and not outcomes & {DONE, UNDONE}


async def delete(chat: Chat, case: Case) -> str:
    assert case.message is not None
    outcome = await outcome_of(chat.platform.delete(case.place, case.message))
    if outcome in (DONE, Refusal.GONE):
        chat.recent.note_deleted(chat.id, case.message)
    return record(chat, case, DELETE, outcome)


async def delete_all(chat: Chat, cases: Sequence[Case]) -> None:
    """Delete each of the cases' messages that is still there."""
    by_message = {case.message: case for case in cases if can_delete(chat, case)}
    await asyncio.gather(*(delete(chat, case) for case in by_message.values()))


async def purge(chat: Chat, messages: Sequence[RecentMessage]) -> None:
    """Delete in bulk, with no case for each message. Raises `RefusedError`."""
    ordered = sorted(messages, key=lambda message: (message.place.channel, message.place.thread))
    for place, group in groupby(ordered, key=lambda message: message.place):
        numbers = [message.id for message in group]
        await chat.platform.delete_many(place, numbers)
        for number in numbers:
            chat.recent.note_deleted(chat.id, number)


async def mute(chat: Chat, case: Case, seconds: float) -> str:
    seconds = _clamped(seconds, chat.platform.mute_seconds)
    outcome = await outcome_of(chat.platform.mute(chat.id, case.user, seconds))
    return record(chat, case, MUTE, outcome, muted_until=time() + seconds)


async def mute_at_least(chat: Chat, case: Case, seconds: float) -> None:
    """A mute takes the place of an earlier one, so leave alone one that ends later."""
    live = chat.store.cases.live(chat.id, case.user)
    if not any(other.banned or other.muted_until > time() + seconds for other in live):
        await mute(chat, case, seconds)


async def kick(chat: Chat, case: Case) -> str:
    return record(chat, case, KICK, await outcome_of(chat.platform.kick(chat.id, case.user)))


async def ban(chat: Chat, case: Case, seconds: float | None = None) -> str:
    """With no length, the ban has no end. As on the platforms, it replaces any earlier ban."""
    length = None if seconds is None else _clamped(seconds, chat.platform.ban_seconds)
    if (outcome := await outcome_of(chat.platform.ban(chat.id, case.user, length))) == DONE:
        for earlier in chat.store.cases.live(chat.id, case.user):
            chat.store.cases.update(earlier, banned=False)
        outcome = DONE if chat.platform.keeps_bans(chat.id) else REMOVED
    until = time() + length if length else 0
    return record(chat, case, BAN, outcome, banned=True, banned_until=until)


async def end_ban(chat: Chat, case: Case) -> None:
    """End a ban whose time is up. If that is refused, the ban stays due."""
    with suppress(RefusedError):
        await chat.platform.end_timed_ban(chat.id, case.user)
        chat.store.cases.update(case, banned=False)


def note_lifted(chat: Chat, cases: Sequence[Case], action: str) -> None:
    for case in cases:
        if action == MUTE and case.muted_until > time():
            chat.store.cases.update(case, {action: UNDONE}, muted_until=0)
        elif action == BAN and case.banned:
            chat.store.cases.update(case, {action: UNDONE}, banned=False)


def right_to_undo(cases: Sequence[Case]) -> Right:
    """The right for the strictest thing that is in force, or none if nothing is."""
    if any(case.banned for case in cases):
        return Right.BAN
    if any(max(case.muted_until, case.locked_until) > time() for case in cases):
        return Right.MUTE
    if any(map(_is_restorable, cases)):
        return Right.DELETE
    return Right.MUTE if any(case.strike_until > time() for case in cases) else Right.NONE


async def undo(chat: Chat, cases: Sequence[Case]) -> None:
    """End the lockdown, lift the strikes, mutes and bans, and post the deleted texts again.

    One refusal stops none of the rest, and is raised at the end.
    """
    store = chat.store.cases
    for case in cases:
        warning = {WARN: UNDONE} if case.outcomes.get(WARN) == DONE else {}
        store.update(case, warning, strike_until=0, locked_until=min(case.locked_until, time()))
    users = {case.user for case in cases} - {NOBODY}
    requests = [_release(chat, [case for case in cases if case.user == user]) for user in users]
    outcomes = await asyncio.gather(*map(outcome_of, [*requests, _restore(chat, cases)]))
    if refusal := next((outcome for outcome in outcomes if outcome != DONE), None):
        raise RefusedError(Refusal(refusal))


async def _release(chat: Chat, cases: Sequence[Case]) -> None:
    """Lift one member's ban and mute, unless a case outside these calls for it too."""
    user, numbers = cases[0].user, {case.id for case in cases}
    others = [case for case in chat.store.cases.live(chat.id, user) if case.id not in numbers]
    if any(case.banned for case in cases):
        if not any(other.banned for other in others):
            await chat.platform.unban(chat.id, user)
        note_lifted(chat, cases, BAN)
    if any(case.muted_until > time() for case in cases):
        if not any(other.banned or other.muted_until > time() for other in others):
            outcome = await outcome_of(chat.platform.unmute(chat.id, user))
            if outcome not in (DONE, Refusal.GONE):
                raise RefusedError(Refusal(outcome))
        note_lifted(chat, cases, MUTE)


async def _restore(chat: Chat, cases: Sequence[Case]) -> None:
    """Each text is posted once, however many members sent it."""
    deleted = [case for case in cases if _is_restorable(case)]
    for place in dict.fromkeys(case.place for case in deleted):
        here = [case for case in deleted if case.place == place]
        firsts = {case.text or "": case for case in reversed(here)}
        notices = (
            chat.say(
                "notice.restored",
                name=public_name(case.user, case.name),
                text=literal(text, len(text)),
            )
            for text, case in reversed(firsts.items())
        )
        await chat.send(place, Reply(join(notices, "\n\n")))
        for case in here:
            chat.store.cases.update(case, {DELETE: UNDONE})


def _is_restorable(case: Case) -> bool:
    return bool(case.text) and case.outcomes.get(DELETE) == DONE


def _clamped(seconds: float, limits: tuple[int, int]) -> int:
    return round(min(max(seconds, limits[0]), limits[1]))
