"""Looks at each message of a group, and does what the policy decides."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import time

from cachetools import TTLCache

from nivaradi.bot.chat.context import Chat
from nivaradi.bot.chat.moderation import enforcement
from nivaradi.bot.chat.moderation.flood import FloodDetector
from nivaradi.bot.chat.moderation.policy import FLOOD, REPEAT, Decision, decide
from nivaradi.bot.chat.moderation.reports import announcement, send_to_log
from nivaradi.bot.chat.platform import (
    IncomingMessage,
    MemberPermissions,
    Place,
    Refusal,
    RefusedError,
    Reply,
    User,
)
from nivaradi.bot.chat.preferences import ListName, RuleAction
from nivaradi.bot.chat.rate_limits import RateLimiter
from nivaradi.bot.chat.store.cases import DONE, PENDING, Case
from nivaradi.bot.chat.text import Text
from nivaradi.bot.settings import Command
from nivaradi.bot.stages import producing
from nivaradi.processors import Flag, Output, Result
from nivaradi.processors.flags import is_model_score

_BURST_SECONDS = 30
_NOTICES_A_MINUTE = 10
# Long enough that a flood costs one look-up, and too short to miss a promotion.
_PERMISSIONS_SECONDS = 5


class Screener:
    def __init__(self) -> None:
        self._floods = FloodDetector()
        self._bursts: TTLCache[tuple[int, int], float] = TTLCache(50_000, _BURST_SECONDS)
        self._permissions: TTLCache[tuple[int, int], MemberPermissions] = TTLCache(
            50_000, _PERMISSIONS_SECONDS
        )
        self._notices = RateLimiter(_NOTICES_A_MINUTE)

    async def inspect(self, chat: Chat, message: IncomingMessage) -> RuleAction:
        """Judge the message and act on it. Return the step that it earned, `OFF` for none."""
        if not is_watched(chat, message.place):
            return RuleAction.OFF
        flags = self._floods.flags(message)
        if message.text:
            flags += (await detect(chat, message.text)).flags
        decision = judge(chat, message.sender, flags)
        if not decision:
            return RuleAction.OFF
        try:
            if is_exempt(chat, message.sender, await self._permissions_of(chat, message.sender)):
                return RuleAction.OFF
        except RefusedError:
            # The sender may be an admin, for all that is known.
            decision = replace(decision, action=RuleAction.RECORD)
        await self._act(chat, message, decision)
        return decision.action

    async def _act(self, chat: Chat, message: IncomingMessage, decision: Decision) -> None:
        evidence = message.text.with_links_shown()
        earlier = [c for c in chat.store.cases.about(chat.id, message.id) if c.rule != "report"]
        if any(case.text == evidence and case.rule == decision.flag.kind for case in earlier):
            return
        in_burst = self._continues_burst(message, decision.flag)
        # Someone who wrote while the bot was down has had no warning to heed.
        strikes = not (
            in_burst or chat.is_stale(message.time) or any(case.outcomes for case in earlier)
        )
        actions = [action for action in decision.actions if strikes or action is RuleAction.DELETE]
        if in_burst and not actions:
            return
        # The strike is on disk before anything is done, so that no crash can lose or double it.
        case = chat.store.cases.open(_case(chat, message, decision.flag, actions, strikes))
        if RuleAction.DELETE in actions:
            request = chat.platform.delete(message.place, message.id)
            await enforcement.take(chat, case, RuleAction.DELETE, request)
        if RuleAction.MUTE in actions:
            await enforcement.mute(chat, case, chat.preferences.mute_seconds)
        if RuleAction.BAN in actions:
            await enforcement.ban(chat, case)
        if not in_burst:
            job = partial(self._announce, chat, message, case, actions if strikes else [])
            chat.services.outbox.submit(chat.id, "notices", job)

    async def _announce(
        self, chat: Chat, message: IncomingMessage, case: Case, actions: list[RuleAction]
    ) -> None:
        if actions and (case := chat.store.cases.get(chat.id, case.id) or case):
            notice = self._notify(chat, message, case)
            if RuleAction.WARN in actions:
                await enforcement.take(chat, case, RuleAction.WARN, notice)
            else:
                with suppress(RefusedError):
                    await notice
        send_to_log(chat, case)

    async def _notify(self, chat: Chat, message: IncomingMessage, case: Case) -> None:
        if not self._notices.allows(chat.id):
            raise RefusedError(Refusal.BUSY)
        reply_to = None if case.outcomes.get(RuleAction.DELETE.key) == DONE else message.id
        await chat.send(message.place, Reply(announcement(chat, case)), reply_to)

    def _continues_burst(self, message: IncomingMessage, flag: Flag) -> bool:
        """One flood earns one strike, however many messages it is made of."""
        if flag.kind not in (FLOOD, REPEAT):
            return False
        key = message.place.chat, message.sender.id
        began = self._bursts.get(key)
        if began and message.time - began < _BURST_SECONDS:
            return True
        self._bursts[key] = message.time
        return False

    async def _permissions_of(self, chat: Chat, person: User) -> MemberPermissions:
        key = chat.id, person.id
        if not (permissions := self._permissions.get(key)):
            permissions = self._permissions[key] = await chat.platform.permissions_of(*key)
        return permissions


def is_watched(chat: Chat, place: Place) -> bool:
    detectors = producing(Output.FLAGS, chat.stages_for(Command.MODERATE))
    is_on = {*detectors} <= {*chat.enabled_stages}
    return is_on and place.channel not in chat.preferences.exempt_channels


def is_exempt(chat: Chat, person: User, permissions_of: MemberPermissions) -> bool:
    return bool(
        permissions_of.rights or chat.preferences.exempt & {person.id, *permissions_of.roles}
    )


async def detect(chat: Chat, text: Text) -> Result:
    """Run the detectors with the chat's own lists on top of the operator's."""
    settings = chat.services.engine.settings
    base = settings.options(Command.MODERATE)
    lists = {
        name.value: (*getattr(base, name), *(entry.words for entry in entries))
        for name, entries in chat.store.chats.lists(chat.id).items()
        if name is not ListName.GLOSSARY
    }
    added = producing(Output.FLAGS, (n for n in chat.enabled_stages if n not in base.stages))
    options = settings.options(Command.MODERATE, stages=(*base.stages, *added), **lists)
    return await chat.process(text, options)


def judge(chat: Chat, person: User, flags: list[Flag]) -> Decision | None:
    if not flags:
        return None
    return decide(flags, chat.preferences, chat.store.cases.strikes(chat.id, person.id))


async def would_stop(chat: Chat, place: Place, person: User, text: Text) -> bool:
    """Whether the person would be warned, or worse, for sending the text themselves."""
    if not is_watched(chat, place):
        return False
    decision = judge(chat, person, list((await detect(chat, text)).flags))
    if not decision or decision.action < RuleAction.WARN:
        return False
    return not is_exempt(chat, person, await chat.permissions_of(person))


def _case(
    chat: Chat, message: IncomingMessage, flag: Flag, actions: list[RuleAction], strikes: bool
) -> Case:
    return Case(
        chat=chat.id,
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
        outcomes={action.key: PENDING for action in actions},
        strike_until=time() + chat.preferences.strike_seconds if actions and strikes else 0,
    )
