"""Screens each group message: gathers its flags, asks the policy, and acts on the decision."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import time

from cachetools import TTLCache

from nivaradi.bot.chat.context import Chat
from nivaradi.bot.chat.moderation import detectors, enforcement, newcomers, raids, verdicts
from nivaradi.bot.chat.moderation.flood import FloodDetector
from nivaradi.bot.chat.moderation.names import NameScreener
from nivaradi.bot.chat.moderation.policy import (
    COPY,
    FLOOD,
    NAME,
    RAID,
    REPEAT,
    REPORT,
    Decision,
    can_ban,
    decide,
)
from nivaradi.bot.chat.moderation.report_views import outcome_text, send_to_log
from nivaradi.bot.chat.platform import (
    IncomingMessage,
    MemberJoined,
    Place,
    Refusal,
    RefusedError,
    Reply,
    User,
)
from nivaradi.bot.chat.preferences import MINUTE, RuleAction
from nivaradi.bot.chat.rate_limits import RateLimiter
from nivaradi.bot.chat.recent import RecentMessage
from nivaradi.bot.chat.store.cases import DONE, PENDING, REMOVED, Case, Mark
from nivaradi.bot.chat.text import Text, join, public_name
from nivaradi.processors import Flag
from nivaradi.processors.flags import is_model_score

_BURST_SECONDS = 30
# Past this many, `/report` would be a way to insult someone in public.
_QUOTING_REPORTS, _QUOTING_SECONDS = 5, 10 * MINUTE


class Screener:
    def __init__(self) -> None:
        self._floods = FloodDetector()
        self._names = NameScreener()
        self._bursts: TTLCache[tuple[int, int], float] = TTLCache(50_000, _BURST_SECONDS)
        self._quoting_reports = RateLimiter(_QUOTING_REPORTS, _QUOTING_SECONDS)

    async def inspect_join(self, chat: Chat, event: MemberJoined) -> None:
        if await newcomers.admit(chat, event):
            await self._names.report(chat, event)

    async def inspect(
        self, chat: Chat, message: IncomingMessage, recent: RecentMessage, is_report: bool
    ) -> RuleAction:
        """Screen the message and act on it. Return the action that it earned, `OFF` for none.

        Args:
            chat: A group.
            message: A message or its edit.
            recent: The message's entry among the chat's recent ones.
            is_report: It is a `/report`, whose words may quote what its sender suffered.
        """
        if not detectors.is_watched(chat, message.place):
            return RuleAction.OFF
        newcomer = await newcomers.look_up(chat, message)
        if newcomer and (
            await raids.delete_if_held(chat, recent)
            or await newcomers.delete_if_unverified(chat, message, newcomer)
        ):
            return RuleAction.DELETE
        sender_flags = self._floods.flags(message) + await self._names.flags(chat, message.sender)
        flags, marked = await text_flags(chat, message.content, recent)
        if is_report and flags and self._may_quote(chat, message, flags):
            flags, marked = [], None
        is_first = bool(newcomer and newcomer.messages < newcomers.FIRST_MESSAGES)
        if not (marked and marked.mark is Mark.WRONG):
            if is_first:
                sender_flags += newcomers.first_message_flags(chat, message, flags)
            if not (is_report or marked):
                recent.suspicious = raids.suspicion(chat, recent, flags, newcomers.is_new(newcomer))
                await raids.inspect_message(chat, recent)
        action = await self._enforce(chat, message, recent, flags + sender_flags, is_report)
        if marked and marked.mark is not Mark.WRONG:
            await _delete_copy(chat, recent, marked)
        if recent.deleted:
            return max(action, RuleAction.DELETE)
        if is_first and not message.edited:
            chat.store.newcomers.count_message(chat.id, message.sender.id)
        return action

    def _may_quote(self, chat: Chat, message: IncomingMessage, flags: list[Flag]) -> bool:
        """A scam's link is never left in public, and an edit files no report for admins to see."""
        if message.edited or detectors.has_link(chat, message.evidence, flags):
            return False
        return self._quoting_reports.allows((chat.id, message.sender.id))

    async def _enforce(
        self,
        chat: Chat,
        message: IncomingMessage,
        recent: RecentMessage,
        flags: list[Flag],
        is_report: bool,
    ) -> RuleAction:
        if not (decision := _decide(chat, message.sender, flags)):
            return RuleAction.OFF
        try:
            if await detectors.is_exempt(chat, message.sender.id):
                return RuleAction.OFF
        except RefusedError:
            # The sender may be an admin, for all that is known.
            decision = replace(decision, action=RuleAction.RECORD)
        rule, cases = decision.flag.kind, chat.store.cases
        earlier = [c for c in cases.about(chat.id, message.id) if c.rule not in (REPORT, RAID)]
        if any(case.rule == rule and (case.text or "") == recent.evidence for case in earlier):
            return decision.action
        if rule == NAME and not decision.actions and self._names.is_reported(chat, message.sender):
            return RuleAction.OFF
        in_burst = self._continues_burst(message, rule)
        strikes = not (
            in_burst
            or (is_report and rule not in (FLOOD, REPEAT))
            # Someone who wrote while the bot was down has had no warning to heed.
            or chat.is_stale(message.time)
            or any(case.outcomes for case in earlier)
        )
        await _act(chat, recent, decision, strikes, silently=in_burst)
        return decision.action

    def _continues_burst(self, message: IncomingMessage, rule: str) -> bool:
        """One flood earns one strike, however many messages it is made of."""
        if rule not in (FLOOD, REPEAT):
            return False
        key = message.place.chat, message.sender.id
        began = self._bursts.get(key)
        if began and message.time - began < _BURST_SECONDS:
            return True
        self._bursts[key] = message.time
        return False


async def text_flags(
    chat: Chat, text: Text, recent: RecentMessage
) -> tuple[list[Flag], Case | None]:
    """The text's flags as admins' verdicts amend them, and the marked case that it copies."""
    if not text:
        return [], None
    flags = list((await detectors.detect(chat, text)).flags)
    recent.flagged = bool(detectors.enabled(chat, flags))
    if not (marked := await verdicts.find(chat, recent)) or not marked.mark:
        return flags, None
    if marked.mark is Mark.WRONG:
        return [], marked
    return [
        Flag(marked.mark.value, 1, 0, len(text), f"a copy of #{marked.report_id}"),
        *flags,
    ], marked


async def would_stop(chat: Chat, place: Place, user: User, text: Text) -> bool:
    """Whether the text would be deleted, or earn a warning, if the user sent it themselves."""
    if not detectors.is_watched(chat, place) or not await detectors.is_bound(chat, user.id):
        return False
    unsent = RecentMessage(0, place, user, time(), text.with_links_shown())
    flags, marked = await text_flags(chat, text, unsent)
    if newcomer := chat.store.newcomers.get(chat.id, user.id):
        if newcomer.unverified and chat.preferences.join_check:
            return True
        if newcomer.messages < newcomers.FIRST_MESSAGES:
            message = IncomingMessage(0, user, text, place=place, time=time())
            flags += newcomers.first_message_flags(chat, message, flags)
    decision = _decide(chat, user, flags)
    is_condemned = marked is not None and marked.mark is not Mark.WRONG
    return is_condemned or bool(decision and decision.action >= RuleAction.WARN)


def _decide(chat: Chat, user: User, flags: list[Flag]) -> Decision | None:
    if not flags:
        return None
    return decide(flags, chat.preferences, chat.store.cases.strikes(chat.id, user.id))


async def _act(
    chat: Chat, message: RecentMessage, decision: Decision, strikes: bool, silently: bool
) -> None:
    flag, preferences = decision.flag, chat.preferences
    actions = [
        action
        for action in decision.actions
        if (not message.deleted if action is RuleAction.DELETE else strikes)
    ]
    if silently and not actions:
        return
    # The strike is on disk before anything is done, so that no crash can lose or double it.
    case = enforcement.case_about(
        message,
        flag.kind,
        parent=message.report,
        reason=flag.reason,
        score=flag.score if is_model_score(flag) else None,
        counts_towards_ban=can_ban(flag.kind),
        outcomes={action.key: PENDING for action in actions},
        strike_until=time() + preferences.strike_seconds if actions and strikes else 0,
    )
    case = chat.store.cases.open(case)
    if RuleAction.DELETE in actions:
        await enforcement.delete(chat, case)
    if RuleAction.MUTE in actions:
        await enforcement.mute(chat, case, preferences.mute_seconds)
    if RuleAction.BAN in actions:
        await enforcement.ban(chat, case)
    if not silently:
        job = partial(_announce, chat, case, actions if strikes else [])
        chat.services.outbox.submit(chat.id, "notices", job)


async def _delete_copy(chat: Chat, message: RecentMessage, marked: Case) -> None:
    """An admin has judged this text, so it goes even where its rule only records."""
    if not message.deleted and await detectors.is_bound(chat, message.sender.id):
        cases = chat.store.cases
        recorded = (c for c in cases.about(chat.id, message.id) if not (c.actor or c.outcomes))
        case = next(recorded, None) or cases.open(enforcement.case_about(message, COPY))
        cases.update(case, parent=marked.report_id)
        await enforcement.delete(chat, case)
        send_to_log(chat, marked)


async def _announce(chat: Chat, case: Case, actions: list[RuleAction]) -> None:
    case = chat.store.cases.reread(case)
    if RuleAction.WARN in actions:
        outcome = await enforcement.outcome_of(_notify(chat, case))
        enforcement.record(chat, case, enforcement.WARN, outcome)
    elif actions:
        with suppress(RefusedError):
            await _notify(chat, case)
    send_to_log(chat, case)


async def _notify(chat: Chat, case: Case) -> None:
    """Tell the group. The notice repeats no evidence, and claims only what has been done."""
    # In a raid, a notice for each message would be a second flood.
    if case.parent or not chat.services.rate_limits.notices.allows(chat.id):
        raise RefusedError(Refusal.BUSY)
    say, name = chat.say, public_name(case.user, case.name)
    key = f"notice.{case.rule}"
    lines = [say(key if key in say else "notice.rule", name=name, rule=say.name("rule", case.rule))]
    done = {action: what for action, what in case.outcomes.items() if what in (DONE, REMOVED)}
    lines += (outcome_text(chat, case, *item) for item in done.items())
    if enforcement.BAN not in done:
        lines.append(say("notice.strikes", count=len(chat.store.cases.strikes(chat.id, case.user))))
    reply_to = None if enforcement.DELETE in done else case.message
    await chat.send(case.place, Reply(join(lines, " ")), reply_to)
