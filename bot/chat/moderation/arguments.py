"""Parses the arguments of moderation commands: a member, a duration, a channel or topic."""

import regex

from nivaradi.bot.chat.context import CommandContext
from nivaradi.bot.chat.platform import ChatMessage, Place, User
from nivaradi.bot.chat.preferences import DAY, HOUR, MINUTE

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


def target(ctx: CommandContext) -> tuple[User, str]:
    """Whom the command names or replies to, and the rest of its words."""
    chat, message, words = ctx.chat, ctx.message, ctx.words
    first = "".join(words.split()[:1])
    if name := max(filter(words.startswith, message.mentions), key=len, default=None):
        user, rest = message.mentions[name], words[len(name) :]
    elif known := chat.services.usernames.get((chat.id, first.casefold())):
        user, rest = known, words[len(first) :]
    elif first.startswith(("@", "<@")):
        raise chat.error("manual.unknown_member")
    elif message.replied_to:
        user, rest = message.replied_to.sender, words
    elif _USER_ID.match(words) and 0 < abs(int(first)) < 2**63:
        user, rest = User(int(first), first), words[len(first) :]
    else:
        raise ctx.usage_error()
    if user.id == chat.platform.me.id:
        raise chat.error("manual.not_me")
    return user, rest.strip()


async def punishable_target(ctx: CommandContext) -> tuple[User, str]:
    user, rest = target(ctx)
    own = await ctx.chat.permissions_of(ctx.message.sender.id)
    if not own.outranks(await ctx.chat.permissions_of(user.id)):
        raise ctx.chat.error("manual.protected")
    return user, rest


def replied_message(ctx: CommandContext, user: User) -> ChatMessage | None:
    """The message that the command replies to, if that user wrote it."""
    replied_to = ctx.message.replied_to
    return replied_to if replied_to and replied_to.sender.id == user.id else None


def duration(words: str, bare_minutes: bool = True) -> tuple[float | None, str]:
    """The seconds that the words begin with, and the rest. A bare number may stand for minutes."""
    if not (match := _DURATION.match(words)) or (match[0].isdigit() and not bare_minutes):
        return None, words
    seconds = sum(
        float(amount[1]) * length
        for amount in regex.finditer(_AMOUNT, match[0], regex.I)
        for group, length in enumerate(_UNITS.values(), 2)
        if amount[group]
    )
    return int(match[0]) * MINUTE if match[0].isdigit() else seconds, words[match.end() :].strip()


def place(ctx: CommandContext) -> Place | None:
    if ctx.words.casefold() == "here":
        return ctx.message.place
    return ctx.chat.platform.locate(ctx.chat.id, ctx.words)
