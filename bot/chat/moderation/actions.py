"""Carries out a case's steps, and records what the platform made of each."""

from collections.abc import Awaitable, Sequence
from time import time

from nivaradi.bot.chat.platform import RefusedError
from nivaradi.bot.chat.preferences import Step
from nivaradi.bot.chat.room import Room
from nivaradi.bot.chat.store.cases import DONE, UNDONE, Case


def clamped(room: Room, seconds: float) -> int:
    shortest, longest = room.platform.mute_seconds
    return round(min(max(seconds, shortest), longest))


async def outcome_of(request: Awaitable[object]) -> str:
    try:
        await request
    except RefusedError as error:
        return error.why
    return DONE


async def take(
    room: Room, case: Case, step: Step, request: Awaitable[object], **effect: float
) -> str:
    """Make the request. `effect` enters the case only if the platform agrees."""
    outcome = await outcome_of(request)
    room.store.cases.update(case, {step.key: outcome}, **effect if outcome == DONE else {})
    room.services.meters.act(step.key, outcome)
    return outcome


async def mute(room: Room, case: Case, seconds: float) -> str:
    seconds = clamped(room, seconds)
    request = room.platform.mute(room.id, case.user, seconds)
    return await take(room, case, Step.MUTE, request, muted_until=time() + seconds)


async def ban(room: Room, case: Case) -> str:
    return await take(room, case, Step.BAN, room.platform.ban(room.id, case.user), banned=True)


def note_lifted(room: Room, cases: Sequence[Case], step: Step) -> None:
    for case in cases:
        if step is Step.MUTE and case.muted_until > time():
            room.store.cases.update(case, {step.key: UNDONE}, muted_until=0)
        elif step is Step.BAN and case.banned:
            room.store.cases.update(case, {step.key: UNDONE}, banned=False)
