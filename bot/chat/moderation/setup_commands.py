"""The commands that set moderation up: `/check`, `/exempt` and `/log`."""

from time import time

from nivaradi.bot.chat.context import CommandContext
from nivaradi.bot.chat.moderation import arguments, detectors, verdicts
from nivaradi.bot.chat.moderation.policy import decide
from nivaradi.bot.chat.platform import RefusedError, Reply
from nivaradi.bot.chat.recent import RecentMessage
from nivaradi.bot.chat.rewriting import source_of
from nivaradi.bot.chat.store.cases import Mark
from nivaradi.bot.chat.text import Text, join, literal
from nivaradi.processors.flags import is_model_score, may_act

_MOST_FLAGS_SHOWN = 10


async def check(ctx: CommandContext) -> None:
    """Say what a member with no strikes would get for the text, and do none of it."""
    chat, say, place = ctx.chat, ctx.chat.say, ctx.message.place
    if not (source := source_of(ctx)):
        raise ctx.usage_error()
    result = await detectors.detect(chat, source.content)
    if result.errors:
        raise chat.error("rewrite.failed")
    lines = []
    for flag in result.flags[:_MOST_FLAGS_SHOWN]:
        rule = say.name("rule", flag.kind) + (f" {flag.score:.0%}" if is_model_score(flag) else "")
        form = "check.flag" if may_act(flag, chat.preferences.sensitivity) else "check.weak_flag"
        lines.append(say(form, rule=rule, reason=literal(flag.reason, 200)))
    flagged = bool(detectors.enabled(chat, result.flags))
    unsent = RecentMessage(0, place, source.sender, time(), source.evidence, flagged=flagged)
    is_watched = detectors.is_watched(chat, place)
    decision = decide(result.flags, chat.preferences, [])
    if is_watched and (marked := await verdicts.find(chat, unsent)):
        form = "check.cleared" if marked.mark is Mark.WRONG else "check.copy"
        lines.append(say(form, number=marked.report_id))
    elif not lines:
        lines.append(say("check.clean"))
    elif not decision or not is_watched:
        lines.append(say("check.ignored"))
    else:
        actions = ", ".join(say.name("action", action.key) for action in decision.actions)
        lines.append(say("check.acted" if actions else "check.recorded", actions=actions))
    await ctx.answer(join(lines, "\n"))


async def exempt(ctx: CommandContext) -> None:
    """Exempt a member, a role or a channel, or end their exemption."""
    chat, message = ctx.chat, ctx.message
    place = arguments.place(ctx) if ctx.words else None
    if place and place.chat == chat.id:
        name, member, shown = "exempt_channels", place.channel, chat.say("exempt.channel")
    elif ctx.words or message.replied_to:
        user = arguments.target(ctx)[0]
        name, member, shown = "exempt", user.id, ctx.name_of(user)
    else:
        preferences = chat.preferences
        members, channels = (
            join([literal(str(number)) for number in sorted(numbers)], ", ") or Text("–")
            for numbers in (preferences.exempt, preferences.exempt_channels)
        )
        raise chat.error("exempt.state", members=members, channels=channels)
    is_new = member not in getattr(chat.preferences, name)
    chat.set_membership(name, member, is_new)
    await ctx.answer(chat.say("exempt.added" if is_new else "exempt.removed", name=shown))


async def set_log(ctx: CommandContext) -> None:
    chat, sender = ctx.chat, ctx.message.sender
    if ctx.words.casefold() == "off":
        chat.change(log=None)
        await ctx.answer(chat.say("log.off"))
        return
    place = sender.private_chat if ctx.words.casefold() == "me" else arguments.place(ctx)
    if not place:
        raise chat.error("usage.log", chat=literal(str(chat.id)))
    try:
        # Otherwise any admin of any chat could have the bot write into this one.
        foreign = place.chat != chat.id and not place.private
        if foreign and not (await chat.platform.permissions_of(place.chat, sender.id)).rights:
            raise chat.error("log.not_yours")
        await chat.send(place, Reply(chat.titled(chat.say("log.opened"))))
    except RefusedError:
        raise chat.error("log.start_me" if place.private else "log.not_yours") from None
    chat.change(log=place)
    if place != ctx.message.place or ctx.message.reply_ephemeral:
        await ctx.answer(chat.say("log.set"))
