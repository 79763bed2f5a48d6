"""Carries out a case's steps, and records what the platform made of each."""

from collections.abc import Awaitable, Sequence
from time import time

from nivaradi.bot.chat.context import Chat
from nivaradi.bot.chat.platform import RefusedError
from nivaradi.bot.chat.preferences import RuleAction
from nivaradi.bot.chat.store.cases import DONE, UNDONE, Case


def clamped(chat: Chat, seconds: float) -> int:
    shortest, longest = chat.platform.mute_seconds
    return round(min(max(seconds, shortest), longest))


async def outcome_of(request: Awaitable[object]) -> str:
    try:
        await request
    except RefusedError as error:
        return error.reason
    return DONE


async def take(
    chat: Chat, case: Case, action: RuleAction, request: Awaitable[object], **effect: float
) -> str:
    """Make the request. `effect` enters the case only if the platform agrees."""
    outcome = await outcome_of(request)
    chat.store.cases.update(case, {action.key: outcome}, **effect if outcome == DONE else {})
    chat.services.metrics.act(action.key, outcome)
    return outcome


async def mute(chat: Chat, case: Case, seconds: float) -> str:
    seconds = clamped(chat, seconds)
    request = chat.platform.mute(chat.id, case.user, seconds)
    return await take(chat, case, RuleAction.MUTE, request, muted_until=time() + seconds)


async def ban(chat: Chat, case: Case) -> str:
    return await take(
        chat, case, RuleAction.BAN, chat.platform.ban(chat.id, case.user), banned=True
    )


def note_lifted(chat: Chat, cases: Sequence[Case], action: RuleAction) -> None:
    for case in cases:
        if action is RuleAction.MUTE and case.muted_until > time():
            chat.store.cases.update(case, {action.key: UNDONE}, muted_until=0)
        elif action is RuleAction.BAN and case.banned:
            chat.store.cases.update(case, {action.key: UNDONE}, banned=False)
