"""The commands with which admins warn, mute, kick, ban, delete and lock down, and `/strikes`."""

from contextlib import suppress
from functools import partial
from time import time

import regex

from nivaradi.bot.chat.context import CommandContext
from nivaradi.bot.chat.moderation import arguments, enforcement, raids, report_views
from nivaradi.bot.chat.moderation.enforcement import BAN, KICK, MUTE, WARN
from nivaradi.bot.chat.moderation.policy import LOCKDOWN
from nivaradi.bot.chat.platform import ChatMessage, RefusedError, Reply, Right, User
from nivaradi.bot.chat.preferences import DAY, MINUTE
from nivaradi.bot.chat.recent import RecentMessage
from nivaradi.bot.chat.store.cases import DONE, NOBODY, PENDING, Case
from nivaradi.bot.chat.text import join, literal, public_name

_MOST_STRIKES_SHOWN = 10
_COUNT = regex.compile(r"[0-9]{1,4}")
_MESSAGE_LINK = regex.compile(r"(?:\S*/)?([0-9]{1,19})")


async def warn(ctx: CommandContext) -> None:
    chat = ctx.chat
    user, reason = await arguments.punishable_target(ctx)
    evidence = arguments.replied_message(ctx, user)
    earlier = chat.store.cases.about(chat.id, evidence.id) if evidence else []
    if any(case.strike_until > time() for case in earlier):
        raise chat.error("manual.struck_already")
    case = _open(ctx, user, reason, WARN, strike_until=time() + chat.preferences.strike_seconds)
    count = len(chat.store.cases.strikes(chat.id, user.id))
    warning = chat.say("manual.warned", name=public_name(user.id, user.name), count=count)
    text = join([warning, literal(reason, 200)], " ").strip()
    request = chat.send(ctx.message.place, Reply(text), case.message)
    outcome = enforcement.record(chat, case, WARN, await enforcement.outcome_of(request))
    report_views.send_to_log(chat, case)
    if ctx.message.reply_ephemeral:
        refused = report_views.outcome_text(chat, case, WARN, outcome)
        await ctx.answer(text if outcome == DONE else refused)


async def mute(ctx: CommandContext) -> None:
    user, rest = await arguments.punishable_target(ctx)
    seconds, reason = arguments.duration(rest)
    if seconds is None and rest[:1].isdigit():
        raise ctx.usage_error()
    case = _open(ctx, user, reason, MUTE)
    length = ctx.chat.preferences.mute_seconds if seconds is None else seconds
    await enforcement.mute(ctx.chat, case, length)
    await _conclude(ctx, case)


async def kick(ctx: CommandContext) -> None:
    user, reason = await arguments.punishable_target(ctx)
    case = _open(ctx, user, reason, KICK)
    await enforcement.kick(ctx.chat, case)
    await _conclude(ctx, case)


async def ban(ctx: CommandContext) -> None:
    chat = ctx.chat
    user, rest = await arguments.punishable_target(ctx)
    # "/ban 3 strikes" gives a reason, not three minutes.
    seconds, reason = arguments.duration(rest, bare_minutes=False)
    may_delete = Right.DELETE in (await chat.permissions_of(ctx.message.sender.id)).rights
    case = _open(ctx, user, reason, BAN)
    await enforcement.ban(chat, case, seconds)
    if may_delete:
        await enforcement.delete_all(chat, [case])
    await _conclude(ctx, case)


async def lift(ctx: CommandContext) -> None:
    """`/unmute` and `/unban`."""
    chat = ctx.chat
    user, reason = arguments.target(ctx)
    action = BAN if ctx.command == "unban" else MUTE
    await (chat.platform.unban if action == BAN else chat.platform.unmute)(chat.id, user.id)
    live = chat.store.cases.live(chat.id, user.id)
    enforcement.note_lifted(chat, live, action)
    # With the old strikes, the next offence would bring the ban straight back.
    for case in live if action == BAN else ():
        chat.store.cases.update(case, strike_until=0)
    report_views.send_to_log(chat, _open(ctx, user, reason))
    await ctx.answer(chat.say(f"manual.{ctx.command}", name=ctx.name_of(user)))


async def delete(ctx: CommandContext) -> None:
    """`/del`. It takes its own message away too, and answers in public only if it fails."""
    chat, message = ctx.chat, ctx.message
    if linked := _linked_message(ctx):
        case = enforcement.case_about(linked, ctx.command, **_actor(ctx))
    elif target := message.replied_to:
        case = _case(ctx, target.sender, target, reason=ctx.words or None)
    else:
        raise ctx.usage_error()
    case = chat.store.cases.open(case)
    if await enforcement.delete(chat, case) != DONE or message.reply_ephemeral:
        await _conclude(ctx, case)
        return
    report_views.send_to_log(chat, case)
    with suppress(RefusedError):
        await chat.platform.delete(message.place, message.id)
        chat.recent.note_deleted(chat.id, message.id)


async def purge(ctx: CommandContext) -> None:
    """Delete from the replied message on, or a number of messages, or one member's recent ones."""
    chat, message = ctx.chat, ctx.message
    here = [m for m in chat.recent.of(chat.id) if m.place == message.place and not m.deleted]
    before, user = [m for m in here if m.id < message.id], None
    if _COUNT.fullmatch(ctx.words):
        chosen = before[max(len(before) - int(ctx.words), 0) :]
    elif ctx.words:
        user = arguments.target(ctx)[0]
        chosen = [m for m in chat.recent.from_member(chat.id, user.id) if m.id != message.id]
    elif not (first := message.replied_to):
        raise ctx.usage_error()
    elif not chat.recent.get(chat.id, first.id) and first.sender.id != chat.platform.me.id:
        raise chat.error("manual.too_old_to_purge")
    else:
        chosen = [m for m in before if m.id >= first.id]
    await enforcement.purge(chat, [*chosen, *(m for m in here if m.id == message.id)])
    done = chat.say("count.delete", count=len(chosen))
    case = _case(ctx, user or User(NOBODY, ""), None, reason=done.plain)
    report_views.send_to_log(chat, chat.store.cases.open(case))
    await ctx.answer(done)


async def lock_down(ctx: CommandContext) -> None:
    chat, cases = ctx.chat, ctx.chat.store.cases
    report = cases.lockdown(chat.id)
    if ctx.words.casefold() == "off":
        if report:
            await raids.end_lockdown(chat, report)
        await ctx.answer(chat.say("case.unlocked" if report else "manual.not_locked"))
    else:
        seconds, rest = arguments.duration(ctx.words)
        if rest:
            raise ctx.usage_error()
        seconds = raids.LOCKDOWN_SECONDS if seconds is None else min(max(seconds, MINUTE), DAY)
        report = report or raids.open_report(chat, ctx.message.place, LOCKDOWN, **_actor(ctx))
        await raids.lock_down(chat, report, seconds)
        if ctx.message.reply_ephemeral:
            await ctx.answer(chat.say("case.locked", left=chat.say.duration(seconds)))
    if report:
        report_views.send_to_log(chat, report)


async def list_strikes(ctx: CommandContext) -> None:
    chat, user = ctx.chat, ctx.message.sender
    if (ctx.words or ctx.message.replied_to) and (other := arguments.target(ctx)[0]).id != user.id:
        await chat.require(user, Right.STAFF)
        user = other
    say, name, strikes = chat.say, ctx.name_of(user), chat.store.cases.strikes(chat.id, user.id)
    summary = partial(report_views.summary, chat, name=name)
    lines = (
        join([summary(case), say("case.strike", left=say.duration(left))], ". ")
        for case in strikes[:_MOST_STRIKES_SHOWN]
        for left in [case.strike_until - time()]
    )
    await ctx.answer(join([say("manual.strikes", name=name, count=len(strikes)), *lines], "\n"))


def _linked_message(ctx: CommandContext) -> RecentMessage | None:
    """A slash command cannot be a reply, so it names a message by its link or its id."""
    link = None if ctx.message.replied_to else _MESSAGE_LINK.fullmatch(ctx.words)
    return ctx.chat.recent.get(ctx.chat.id, int(link[1])) if link else None


def _actor(ctx: CommandContext) -> dict[str, object]:
    return {"actor": ctx.message.sender.id, "actor_name": ctx.message.sender.name}


def _case(ctx: CommandContext, user: User, about: ChatMessage | None, **columns: object) -> Case:
    return Case.at(
        ctx.message.place,
        message=about.id if about else None,
        text=about.evidence if about else None,
        user=user.id,
        name=user.name or None,
        rule=ctx.command,
        **_actor(ctx) | columns,
    )


def _open(
    ctx: CommandContext, user: User, reason: str, action: str | None = None, **columns: object
) -> Case:
    columns |= {"reason": reason or None, "outcomes": {action: PENDING} if action else {}}
    return ctx.chat.store.cases.open(
        _case(ctx, user, arguments.replied_message(ctx, user), **columns)
    )


async def _conclude(ctx: CommandContext, case: Case) -> None:
    """Log the case, and tell the admin what became of each of its actions."""
    chat = ctx.chat
    case = chat.store.cases.reread(case)
    report_views.send_to_log(chat, case)
    outcomes = (report_views.outcome_text(chat, case, *item) for item in case.outcomes.items())
    text = join([ctx.name_of(User(case.user, case.name or "")), join(outcomes, " ")], ": ")
    button = report_views.delete_recent_button(chat, case, in_report=False)
    await ctx.answer(text, [button] if button else [])
