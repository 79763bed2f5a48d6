"""What admins do by hand, and what members report."""

from time import time

import regex

from nivaradi.bot.chat.context import CommandContext
from nivaradi.bot.chat.moderation import enforcement
from nivaradi.bot.chat.moderation.policy import decide
from nivaradi.bot.chat.moderation.reports import outcome_text, send_to_log, summary
from nivaradi.bot.chat.moderation.screening import detect, is_watched
from nivaradi.bot.chat.platform import ChatMessage, Place, RefusedError, Reply, Right, User
from nivaradi.bot.chat.preferences import DAY, HOUR, MINUTE, RuleAction
from nivaradi.bot.chat.rewriting import source_of
from nivaradi.bot.chat.store.cases import DONE, PENDING, Case
from nivaradi.bot.chat.text import Text, join, literal
from nivaradi.processors.flags import is_model_score, may_act

_UNITS = {
    "s|secs?|seconds?": 1,
    "m|mins?|minutes?": MINUTE,
    "h|hrs?|hours?": HOUR,
    "d|days?": DAY,
    "w|weeks?": 7 * DAY,
    "mo|months?": 30 * DAY,
    "y|years?": 365 * DAY,
}
_AMOUNT = rf"([0-9]{{1,12}}(?:\.[0-9]+)?) ?(?:{'|'.join(f'({unit})' for unit in _UNITS)})(?![a-z])"
_DURATION = regex.compile(rf"(?:{_AMOUNT} ?){{1,4}}(?<!\S(?=\S))|[0-9]{{1,12}}(?!\S)", regex.I)
_USER_ID = regex.compile(r"-?[0-9]{4,19}(?!\S)")
_MOST_FLAGS_SHOWN = 10


async def warn(ctx: CommandContext) -> None:
    chat = ctx.chat
    person, reason = await _punishable(ctx)
    strike_until = time() + chat.preferences.strike_seconds
    case = _open(ctx, person, reason, RuleAction.WARN, strike_until)
    count = len(chat.store.cases.strikes(chat.id, person.id))
    name = literal(person.name)
    text = join(
        [chat.say("manual.warned", name=name, count=count), literal(reason, 200)], " "
    ).strip()
    request = chat.send(ctx.message.place, Reply(text))
    outcome = await enforcement.take(chat, case, RuleAction.WARN, request)
    send_to_log(chat, case)
    if ctx.message.reply_ephemeral:
        await ctx.answer(
            text if outcome == DONE else outcome_text(chat, case, RuleAction.WARN, outcome)
        )


async def mute(ctx: CommandContext) -> None:
    person, rest = await _punishable(ctx)
    seconds, reason = _duration(rest)
    if seconds is None and rest[:1].isdigit():
        raise ctx.usage_error()
    case = _open(ctx, person, reason, RuleAction.MUTE)
    length = ctx.chat.preferences.mute_seconds if seconds is None else seconds
    await _conclude(ctx, case, RuleAction.MUTE, await enforcement.mute(ctx.chat, case, length))


async def ban(ctx: CommandContext) -> None:
    person, reason = await _punishable(ctx)
    # Read as a reason, "1d" would turn a day's ban into one for ever.
    if _duration(reason)[0] is not None:
        raise ctx.chat.error("manual.ban_has_no_end")
    case = _open(ctx, person, reason, RuleAction.BAN)
    await _conclude(ctx, case, RuleAction.BAN, await enforcement.ban(ctx.chat, case))


async def lift(ctx: CommandContext) -> None:
    """`/unmute` and `/unban`."""
    chat = ctx.chat
    person, reason = _target(ctx)
    action = RuleAction.BAN if ctx.command == "unban" else RuleAction.MUTE
    request = chat.platform.unban if action is RuleAction.BAN else chat.platform.unmute
    if (outcome := await enforcement.outcome_of(request(chat.id, person.id))) != DONE:
        raise chat.error("refusal.any", reason=chat.say(f"refusal.{outcome}"))
    live = chat.store.cases.live(chat.id, person.id)
    enforcement.note_lifted(chat, live, action)
    # With the old strikes, the next slip would bring the ban straight back.
    for case in live if action is RuleAction.BAN else ():
        chat.store.cases.update(case, strike_until=0)
    send_to_log(chat, _open(ctx, person, reason))
    await ctx.answer(chat.say(f"manual.{ctx.command}", name=literal(person.name)))


async def list_strikes(ctx: CommandContext) -> None:
    chat, person = ctx.chat, ctx.message.sender
    if (ctx.words or ctx.message.replied_to) and (other := _target(ctx)[0]).id != person.id:
        await chat.require(person, Right.STAFF)
        person = other
    strikes = chat.store.cases.strikes(chat.id, person.id)
    head = chat.say("manual.strikes", name=literal(person.name), count=len(strikes))
    lines = (
        join([summary(chat, c), chat.say("case.strike", left=chat.say.duration(left))], ". ")
        for c in strikes[:_MOST_FLAGS_SHOWN]
        for left in [c.strike_until - time()]
    )
    await ctx.answer(join([head, *lines], "\n"))


async def report(ctx: CommandContext) -> None:
    chat = ctx.chat
    person, reason = _target(ctx)
    replied_to = _evidence(ctx, person)
    earlier = chat.store.cases.about(chat.id, replied_to.id) if replied_to else []
    if not any(case.rule == ctx.command for case in earlier):
        send_to_log(chat, _open(ctx, person, reason))
    await ctx.answer(chat.say("manual.reported"))


async def check(ctx: CommandContext) -> None:
    """Say what a member with no strikes would get for the text, and do none of it."""
    chat, say = ctx.chat, ctx.chat.say
    if not (source := source_of(ctx)):
        raise ctx.usage_error()
    result = await detect(chat, source.text)
    if result.errors:
        raise chat.error("rewrite.failed")
    lines = []
    for flag in result.flags[:_MOST_FLAGS_SHOWN]:
        rule = say.name("rule", flag.kind) + (f" {flag.score:.0%}" if is_model_score(flag) else "")
        form = "check.flag" if may_act(flag) else "check.weak_flag"
        lines.append(say(form, rule=rule, reason=literal(flag.reason, 200)))
    decision = decide(result.flags, chat.preferences, [])
    if not lines:
        lines.append(say("check.clean"))
    elif not decision or not is_watched(chat, ctx.message.place):
        lines.append(say("check.ignored"))
    else:
        actions = ", ".join(say.name("action", action.key) for action in decision.actions)
        lines.append(say("check.acted" if actions else "check.recorded", actions=actions))
    await ctx.answer(join(lines, "\n"))


async def exempt(ctx: CommandContext) -> None:
    """Exempt a member, a role or a channel, or end their exemption."""
    chat, message = ctx.chat, ctx.message
    place = _place(ctx) if ctx.words else None
    if place and place.chat == chat.id:
        name, member, shown = "exempt_channels", place.channel, chat.say("exempt.channel")
    elif ctx.words or message.replied_to:
        person = _target(ctx)[0]
        name, member, shown = "exempt", person.id, literal(person.name)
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
    place = sender.private_chat if ctx.words.casefold() == "me" else _place(ctx)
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


def _place(ctx: CommandContext) -> Place | None:
    if ctx.words.casefold() == "here":
        return ctx.message.place
    return ctx.chat.platform.locate(ctx.chat.id, ctx.words)


def _target(ctx: CommandContext) -> tuple[User, str]:
    """Whom the command names or replies to, and the rest of its words."""
    chat, message, words = ctx.chat, ctx.message, ctx.words
    first = "".join(words.split()[:1])
    if name := max(filter(words.startswith, message.mentions), key=len, default=None):
        person, rest = message.mentions[name], words[len(name) :]
    elif known := chat.services.usernames.get((chat.id, first.casefold())):
        person, rest = known, words[len(first) :]
    elif first.startswith(("@", "<@")):
        raise chat.error("manual.unknown_member")
    elif message.replied_to:
        person, rest = message.replied_to.sender, words
    elif _USER_ID.match(words) and abs(int(first)) < 2**63:
        person, rest = User(int(first), first), words[len(first) :]
    else:
        raise ctx.usage_error()
    if person.id == chat.platform.me.id:
        raise chat.error("manual.not_me")
    return person, rest.strip()


async def _punishable(ctx: CommandContext) -> tuple[User, str]:
    person, rest = _target(ctx)
    theirs, own = (
        await ctx.chat.permissions_of(person),
        await ctx.chat.permissions_of(ctx.message.sender),
    )
    if theirs.rights or theirs.rank >= max(own.rank, 1):
        raise ctx.chat.error("manual.protected")
    return person, rest


def _duration(words: str) -> tuple[float | None, str]:
    """The length of time that the words begin with, and the rest. A bare number is minutes."""
    if not (match := _DURATION.match(words)):
        return None, words
    seconds = sum(
        float(amount[1]) * length
        for amount in regex.finditer(_AMOUNT, match[0], regex.I)
        for group, length in enumerate(_UNITS.values(), 2)
        if amount[group]
    )
    return int(match[0]) * MINUTE if match[0].isdigit() else seconds, words[match.end() :].strip()


def _evidence(ctx: CommandContext, person: User) -> ChatMessage | None:
    replied_to = ctx.message.replied_to
    return replied_to if replied_to and replied_to.sender.id == person.id else None


def _open(
    ctx: CommandContext,
    person: User,
    reason: str,
    action: RuleAction | None = None,
    strike_until: float = 0,
) -> Case:
    chat, message, replied_to = ctx.chat, ctx.message, _evidence(ctx, person)
    earlier = chat.store.cases.about(chat.id, replied_to.id) if replied_to else []
    if strike_until and any(case.strike_until > time() for case in earlier):
        raise chat.error("manual.struck_already")
    return chat.store.cases.open(
        Case(
            chat=chat.id,
            channel=message.place.channel,
            thread=message.place.thread,
            message=replied_to.id if replied_to else None,
            user=person.id,
            name=person.name,
            text=replied_to.text.with_links_shown() if replied_to else None,
            rule=ctx.command,
            reason=reason or None,
            actor=message.sender.id,
            actor_name=message.sender.name,
            outcomes={action.key: PENDING} if action else {},
            strike_until=strike_until,
        )
    )


async def _conclude(ctx: CommandContext, case: Case, action: RuleAction, outcome: str) -> None:
    chat = ctx.chat
    case = chat.store.cases.get(chat.id, case.id) or case
    send_to_log(chat, case)
    await ctx.answer(
        join([literal(case.name or ""), outcome_text(chat, case, action, outcome)], ": ")
    )
