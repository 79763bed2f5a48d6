"""Looks at each message of a group, and does what the policy decides."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import time

from nivaradi.bot.chat.limits import Expiring, Rate
from nivaradi.bot.chat.moderation import actions
from nivaradi.bot.chat.moderation.history import History
from nivaradi.bot.chat.moderation.policy import FLOOD, REPEAT, Verdict, decide
from nivaradi.bot.chat.moderation.reports import announcement, send_to_log
from nivaradi.bot.chat.platform import (
    Incoming,
    Person,
    Place,
    Refusal,
    RefusedError,
    Reply,
    Standing,
)
from nivaradi.bot.chat.preferences import Step, WordList
from nivaradi.bot.chat.room import Room
from nivaradi.bot.chat.store.cases import DONE, PENDING, Case
from nivaradi.bot.chat.text import Text
from nivaradi.processors import Flag, Result
from nivaradi.processors.flags import is_model_score

_BURST_SECONDS = 30
_NOTICES_A_MINUTE = 10
# Long enough that a flood costs one look-up, and too short to miss a promotion.
_STANDING_SECONDS = 5


class Screen:
    def __init__(self) -> None:
        self._history = History()
        self._bursts: Expiring[float] = Expiring(_BURST_SECONDS)
        self._standings: Expiring[Standing] = Expiring(_STANDING_SECONDS)
        self._notices = Rate(_NOTICES_A_MINUTE)

    async def inspect(self, room: Room, message: Incoming) -> Step:
        """Judge the message and act on it. Return the step that it earned, `OFF` for none."""
        if not is_watched(room, message.place):
            return Step.OFF
        flags = self._history.flags(message)
        if message.text:
            flags += (await detect(room, message.text)).flags
        verdict = judge(room, message.sender, flags)
        if not verdict:
            return Step.OFF
        try:
            if is_exempt(room, message.sender, await self._standing(room, message.sender)):
                return Step.OFF
        except RefusedError:
            # The sender may be an admin, for all that is known.
            verdict = replace(verdict, step=Step.RECORD)
        await self._act(room, message, verdict)
        return verdict.step

    async def _act(self, room: Room, message: Incoming, verdict: Verdict) -> None:
        evidence = message.text.with_links_shown()
        earlier = [c for c in room.store.cases.about(room.id, message.id) if c.rule != "report"]
        if any(case.text == evidence and case.rule == verdict.flag.kind for case in earlier):
            return
        in_burst = self._continues_burst(message, verdict.flag)
        # Someone who wrote while the bot was down has had no warning to heed.
        strikes = not (
            in_burst or room.is_stale(message.time) or any(case.outcomes for case in earlier)
        )
        steps = [step for step in verdict.steps if strikes or step is Step.DELETE]
        if in_burst and not steps:
            return
        # The strike is on disk before anything is done, so that no crash can lose or double it.
        case = room.store.cases.open(_case(room, message, verdict.flag, steps, strikes))
        if Step.DELETE in steps:
            request = room.platform.delete(message.place, message.id)
            await actions.take(room, case, Step.DELETE, request)
        if Step.MUTE in steps:
            await actions.mute(room, case, room.preferences.mute_seconds)
        if Step.BAN in steps:
            await actions.ban(room, case)
        if not in_burst:
            job = partial(self._announce, room, message, case, steps if strikes else [])
            room.services.outbox.submit(room.id, "notices", job)

    async def _announce(self, room: Room, message: Incoming, case: Case, steps: list[Step]) -> None:
        if steps and (case := room.store.cases.get(room.id, case.id) or case):
            notice = self._notify(room, message, case)
            if Step.WARN in steps:
                await actions.take(room, case, Step.WARN, notice)
            else:
                with suppress(RefusedError):
                    await notice
        send_to_log(room, case)

    async def _notify(self, room: Room, message: Incoming, case: Case) -> None:
        if not self._notices.allows(room.id):
            raise RefusedError(Refusal.BUSY)
        reply_to = None if case.outcomes.get(Step.DELETE.key) == DONE else message.id
        await room.send(message.place, Reply(announcement(room, case)), reply_to)

    def _continues_burst(self, message: Incoming, flag: Flag) -> bool:
        """One flood earns one strike, however many messages it is made of."""
        if flag.kind not in (FLOOD, REPEAT):
            return False
        key = message.place.chat, message.sender.id
        began = self._bursts.get(key)
        if began and message.time - began < _BURST_SECONDS:
            return True
        self._bursts.set(key, message.time)
        return False

    async def _standing(self, room: Room, person: Person) -> Standing:
        key = room.id, person.id
        return self._standings.get(key) or self._standings.set(
            key, await room.platform.standing(*key)
        )


def is_watched(room: Room, place: Place) -> bool:
    preferences = room.preferences
    return (
        "moderate" in room.stages
        and "moderate" not in preferences.stages_off
        and place.channel not in preferences.exempt_channels
    )


def is_exempt(room: Room, person: Person, standing: Standing) -> bool:
    return bool(standing.rights or room.preferences.exempt & {person.id, *standing.roles})


async def detect(room: Room, text: Text) -> Result:
    """Run the detectors with the chat's own lists on top of the operator's."""
    settings = room.services.engine.settings
    base = settings.options("moderate")
    lists = {
        name.value: (*getattr(base, name), *(entry.words for entry in entries))
        for name, entries in room.store.chats.lists(room.id).items()
        if name is not WordList.GLOSSARY
    }
    added = (name for name in room.stages if name not in (*base.stages, "correct"))
    options = settings.options("moderate", stages=(*base.stages, *added), **lists)
    return await room.process(text, options)


def judge(room: Room, person: Person, flags: list[Flag]) -> Verdict | None:
    if not flags:
        return None
    return decide(flags, room.preferences, room.store.cases.strikes(room.id, person.id))


async def would_stop(room: Room, place: Place, person: Person, text: Text) -> bool:
    """Whether the person would be warned, or worse, for sending the text themselves."""
    if not is_watched(room, place):
        return False
    verdict = judge(room, person, list((await detect(room, text)).flags))
    if not verdict or verdict.step < Step.WARN:
        return False
    return not is_exempt(room, person, await room.standing(person))


def _case(room: Room, message: Incoming, flag: Flag, steps: list[Step], strikes: bool) -> Case:
    return Case(
        chat=room.id,
        channel=message.place.channel,
        thread=message.place.thread,
        message=message.id,
        user=message.sender.id,
        name=message.sender.name,
        text=message.text.with_links_shown(),
        rule=flag.kind,
        reason=flag.reason,
        score=flag.score if is_model_score(flag) else None,
        firm=not is_model_score(flag),
        outcomes={step.key: PENDING for step in steps},
        strike_until=time() + room.preferences.strike_seconds if steps and strikes else 0,
    )
