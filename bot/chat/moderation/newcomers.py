"""New members: noting their join, the join check, and the stricter rule for first messages."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from time import time

from nivaradi.bot.chat.context import ButtonContext, Chat, JoinPrompt
from nivaradi.bot.chat.moderation import detectors, enforcement, raids
from nivaradi.bot.chat.moderation.policy import NEWCOMER
from nivaradi.bot.chat.platform import IncomingMessage, MemberJoined, Place, RefusedError, Reply
from nivaradi.bot.chat.preferences import DAY, HOUR, MINUTE
from nivaradi.bot.chat.store.cases import DONE, REMOVED
from nivaradi.bot.chat.store.newcomers import Newcomer
from nivaradi.processors import Flag
from nivaradi.processors.flags import Sensitivity, is_model_score, may_act

FIRST_MESSAGES = 3

# Both platforms can report one join in two ways.
_SAME_JOIN_SECONDS = 5


async def admit(chat: Chat, event: MemberJoined) -> bool:
    """Note a join and react to it. Return whether the member is to be treated as new."""
    store, user = chat.store.newcomers, event.user.id
    invited = event.added_by is not None and not await detectors.is_bound(chat, event.added_by)
    if await _remove_if_banned(chat, event, invited):
        return False
    known = store.get(chat.id, user)
    is_repeat = known and abs(known.joined - event.time) < _SAME_JOIN_SECONDS
    if invited or is_repeat or not detectors.is_watched(chat):
        return False
    unverified = chat.preferences.join_check
    store.add(chat.id, Newcomer(user, event.time, unverified=unverified))
    if unverified and not chat.is_stale(event.time):
        _prompt(chat, event.place)
    await raids.inspect_join(chat, event)
    return True


async def look_up(chat: Chat, message: IncomingMessage) -> Newcomer | None:
    """The sender's record, if they joined lately. A join that was missed is noted now."""
    store, user = chat.store.newcomers, message.sender
    newcomer = store.get(chat.id, user.id)
    if not newcomer and message.joined and time() - message.joined < DAY:
        await admit(chat, MemberJoined(message.place, user, message.joined))
        newcomer = store.get(chat.id, user.id)
    return newcomer


def is_new(newcomer: Newcomer | None) -> bool:
    return bool(newcomer and (newcomer.messages < FIRST_MESSAGES or time() - newcomer.joined < DAY))


async def delete_if_unverified(chat: Chat, message: IncomingMessage, newcomer: Newcomer) -> bool:
    """The join check deletes instead of muting, since on Discord a muted member has no buttons."""
    if not (newcomer.unverified and chat.preferences.join_check) or chat.is_stale(message.time):
        return False
    if not await detectors.is_bound(chat, newcomer.user):
        return False
    outcome = await enforcement.outcome_of(chat.platform.delete(message.place, message.id))
    chat.services.metrics.act(enforcement.DELETE, outcome)
    if outcome == DONE:
        chat.recent.note_deleted(chat.id, message.id)
        _prompt(chat, message.place)
    return outcome == DONE


async def verify(ctx: ButtonContext) -> None:
    """The join check's button. One serves every newcomer, so a burst of joins needs one message."""
    chat, store = ctx.chat, ctx.chat.store.newcomers
    passed = store.verify(chat.id, ctx.query.sender.id)
    await ctx.query.notify(Reply(chat.say("join.passed" if passed else "join.needless")))
    if passed and not any(other.unverified for other in store.since(chat.id, time() - HOUR)):
        chat.services.outbox.submit(chat.id, "join check", partial(_remove_prompt, chat))


def first_message_flags(chat: Chat, message: IncomingMessage, flags: Sequence[Flag]) -> list[Flag]:
    """What breaks the stricter rule, given the message's other flags."""
    scored = (flag for flag in detectors.enabled(chat, flags) if is_model_score(flag))
    if detectors.has_link(chat, message.evidence, flags):
        reason = "a link"
    elif message.forward:
        reason = "a forward"
    elif likely := next((flag for flag in scored if may_act(flag, Sensitivity.HIGH)), None):
        reason = f"likely {likely.kind}"
    else:
        return []
    return [Flag(NEWCOMER, 1, 0, len(message.text), f"{reason} in a member's first messages")]


async def _remove_if_banned(chat: Chat, event: MemberJoined, invited: bool) -> bool:
    """Where the platform keeps no bans, the bot keeps them. Any other join shows that one ended."""
    for case in chat.store.cases.live(chat.id, event.user.id):
        if not case.banned or 0 < case.banned_until <= time():
            continue
        if case.outcomes.get(enforcement.BAN) == REMOVED and not invited:
            await chat.platform.kick(chat.id, case.user)
            return True
        if invited or event.time > case.time:
            enforcement.note_lifted(chat, [case], enforcement.BAN)
    return False


def _prompt(chat: Chat, place: Place) -> None:
    chat.services.outbox.submit(chat.id, "join check", partial(_post_prompt, chat, place))


async def _post_prompt(chat: Chat, place: Place) -> None:
    """A chat has one prompt at a time, which moves down at most once a minute."""
    shown = chat.services.join_prompts.get(chat.id)
    if shown and shown.place == place and time() - shown.time < MINUTE:
        return
    if chat.services.rate_limits.notices.allows(chat.id):
        reply = Reply(chat.say("join.prompt"), [[chat.button(chat.say("join.button"), "verify")]])
        posted = await chat.platform.send(place, reply)
        await _remove_prompt(chat)
        chat.services.join_prompts[chat.id] = JoinPrompt(place, posted, time())


async def _remove_prompt(chat: Chat) -> None:
    if shown := chat.services.join_prompts.pop(chat.id, None):
        with suppress(RefusedError):
            await chat.platform.delete(shown.place, shown.message, own=True)
