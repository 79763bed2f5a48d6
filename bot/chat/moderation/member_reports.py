"""The `/report` command: in a group as a reply, or in private by forwarding the message."""

import asyncio
from dataclasses import replace

from nivaradi.bot.chat.context import ButtonContext, Chat, CommandContext, CommandError
from nivaradi.bot.chat.moderation import arguments, enforcement
from nivaradi.bot.chat.moderation.policy import REPORT
from nivaradi.bot.chat.moderation.report_views import send_to_log
from nivaradi.bot.chat.platform import IncomingMessage, Place, RefusedError, Reply, User
from nivaradi.bot.chat.recent import RecentMessage
from nivaradi.bot.chat.similarity import comparable
from nivaradi.bot.chat.store.cases import NOBODY, Case

# Each costs a request to the platform, to learn whether the reporter is a member.
_MOST_GROUPS_TRIED = 20


async def report(ctx: CommandContext) -> None:
    chat, message = ctx.chat, ctx.message
    if chat.private:
        number = message.replied_to.id if message.replied_to else None
        if not (forward := chat.services.forwards.get((message.sender.id, number))):
            raise chat.error("usage.report_in_private")
        key = message.sender.id, forward.message.id
        chat.services.forwards[key] = replace(forward, reason=ctx.words)
        reply = await _file_or_ask(chat, forward.message, ctx.words)
        await ctx.answer(reply.text, reply.buttons)
        return
    try:
        user, reason = arguments.target(ctx)
    except CommandError:
        if not ctx.words:
            raise
        # Words that name nobody are still a report.
        user, reason = User(NOBODY, ""), ctx.words
    about = arguments.replied_message(ctx, user)
    case = Case.at(
        message.place,
        message=about.id if about else None,
        text=about.evidence if about else None,
        user=user.id,
        name=user.name or None,
        rule=REPORT,
        **_reporter(message.sender, reason),
    )
    _file(chat, case)
    # However busy the group, the report is filed. Only the thanks may be withheld.
    if message.reply_ephemeral or chat.services.rate_limits.may_post(chat.id, message.sender.id):
        await ctx.answer(chat.say("manual.reported"))


async def report_forward(ctx: ButtonContext, number: str, group: str | None = None) -> None:
    """The button under the answer to a forward, and those that then choose a group."""
    chat, user = ctx.chat, ctx.query.sender
    if not (forward := chat.services.forwards.get((user.id, int(number)))):
        raise chat.error("usage.report_in_private")
    if not chat.services.rate_limits.requests.allows(user.id):
        raise chat.error("limit.slow_down")
    chosen = None if group is None else int(group)
    await ctx.show(await _file_or_ask(chat, forward.message, forward.reason, chosen))


async def _file_or_ask(
    private: Chat, forward: IncomingMessage, reason: str, chosen: int | None = None
) -> Reply:
    """File the report if its group is certain, and otherwise ask which group it is for."""
    say, services = private.say, private.services
    originals = _originals(private, forward)
    numbers = [chosen] if chosen else list(originals) or _likely_groups(private, forward)
    groups = [Chat(services, number) for number in numbers[:_MOST_GROUPS_TRIED]]
    belongs = await asyncio.gather(*(_is_member(group, forward.sender) for group in groups))
    if not (groups := [group for group, is_in in zip(groups, belongs, strict=True) if is_in]):
        return Reply(say("forward.no_group"))
    if len(groups) > 1 or not (chosen or originals):
        rows = [
            [
                private.button(
                    group.preferences.title or str(group.id), "forward", forward.id, group.id
                )
            ]
            for group in groups
        ]
        return Reply(say("forward.which_group"), rows)
    (group,) = groups
    columns = _reporter(forward.sender, reason)
    if original := originals.get(group.id):
        _file(group, enforcement.case_about(original, REPORT, **columns))
    else:
        assert forward.forward
        author = forward.forward.sender or User(NOBODY, forward.forward.sender_name)
        columns |= {"user": author.id, "name": author.name or None, "text": forward.evidence}
        _file(group, Case.at(Place(group.id), rule=REPORT, **columns))
    return Reply(group.titled(say("forward.filed")))


def _originals(private: Chat, forward: IncomingMessage) -> dict[int, RecentMessage]:
    """By group, the recent message that was forwarded. Telegram does not say which that was."""
    origin, letters = forward.forward, comparable(forward.evidence)
    assert origin

    def matches(message: RecentMessage) -> bool:
        if origin.message:
            return message.id == origin.message
        if origin.sender:
            is_theirs = message.sender.id == origin.sender.id
        else:
            is_theirs = message.sender.name == origin.sender_name
        return is_theirs and message.time == origin.time and message.letters == letters

    originals = {}
    for group in [origin.chat] if origin.chat else private.recent.chats():
        found = [message for message in private.recent.of(group) if matches(message)]
        # With a hidden sender, the wrong one of two members must not be named.
        if len({message.sender.id for message in found}) == 1:
            originals[group] = found[-1]
    return originals


def _likely_groups(private: Chat, forward: IncomingMessage) -> list[int]:
    """The forward's own group, or else those in which either member was seen, and then any."""
    origin, recent = forward.forward, private.recent
    assert origin
    if origin.chat:
        return [origin.chat]
    users = {forward.sender.id, origin.sender.id if origin.sender else NOBODY}
    seen = [g for g in recent.chats() if any(m.sender.id in users for m in recent.of(g))]
    return list(dict.fromkeys([*seen, *private.store.chats.groups(_MOST_GROUPS_TRIED)]))


async def _is_member(group: Chat, user: User) -> bool:
    """Otherwise anyone could fill any group's reports, or learn which groups the bot is in."""
    try:
        is_member = (await group.platform.permissions_of(group.id, user.id)).is_member
    except RefusedError:
        return False
    if is_member is None:
        return any(message.sender.id == user.id for message in group.recent.of(group.id))
    return is_member


def _reporter(user: User, reason: str) -> dict[str, object]:
    return {"actor": user.id, "actor_name": user.name, "reason": reason or None}


def _file(chat: Chat, case: Case) -> None:
    """A message is reported once, unless a later report has something new to say."""
    cases = chat.store.cases
    if case.message is None:
        earlier = [c for c in cases.of(chat.id, case.user, REPORT) if c.actor == case.actor]
        earlier = [c for c in earlier if c.text == case.text and (c.text or c.reason)]
    else:
        earlier = [c for c in cases.about(chat.id, case.message) if c.rule == REPORT]
    if not any(case.reason in (None, other.reason) for other in earlier):
        send_to_log(chat, cases.open(case))
