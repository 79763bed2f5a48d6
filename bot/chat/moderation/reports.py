"""The `/reports` command, and the handlers of the buttons on a report."""

import asyncio

from nivaradi.bot.chat.context import ButtonContext, Chat, CommandContext
from nivaradi.bot.chat.moderation import arguments, enforcement, raids, report_views, verdicts
from nivaradi.bot.chat.moderation.policy import right_for
from nivaradi.bot.chat.platform import Reply, Right
from nivaradi.bot.chat.preferences import RuleAction
from nivaradi.bot.chat.store.cases import NOBODY, Case, CaseFilter, Mark
from nivaradi.bot.chat.text import join
from nivaradi.bot.chat.wording import LANGUAGES, phrases

_PAGE = 5
_OPEN = "open"


async def list_reports(ctx: CommandContext) -> None:
    chat, wanted = ctx.chat, _read_filter(ctx)
    retry = chat.button(chat.say("private.retry"), "reports", 0, wanted)
    await ctx.send_privately(_list(chat, 0, wanted), retry)


async def turn_page(ctx: ButtonContext, skip: str, wanted: str = "") -> None:
    await ctx.show_privately(_list(ctx.chat, max(int(skip), 0), wanted))


async def show_case(ctx: ButtonContext, number: str) -> None:
    await ctx.show_privately(report_views.page(ctx.chat, _find(ctx, number)[0]))


async def undo(ctx: ButtonContext, number: str) -> None:
    cases = _find(ctx, number)
    await ctx.chat.require(ctx.query.sender, enforcement.right_to_undo(cases))
    verdicts.withdraw(ctx.chat, cases)
    await enforcement.undo(ctx.chat, cases)
    await _refresh(ctx, cases)


async def mark(ctx: ButtonContext, number: str, verdict: str) -> None:
    chat, cases = ctx.chat, _find(ctx, number)
    if Mark(verdict) is Mark.WRONG:
        await chat.require(ctx.query.sender, enforcement.right_to_undo(cases))
        verdicts.give(chat, cases, Mark.WRONG)
        await enforcement.undo(chat, cases)
    else:
        await chat.require(ctx.query.sender, Right.DELETE)
        verdicts.give(chat, cases, Mark(verdict))
        await enforcement.delete_all(chat, report_views.offenders(cases))
        await verdicts.delete_copies(chat, cases)
    await _refresh(ctx, cases)


async def act(ctx: ButtonContext, number: str, name: str) -> None:
    """Delete, Mute or Ban. As under the rules, a mute or a ban takes the message too."""
    chat, cases, action = ctx.chat, _find(ctx, number), RuleAction[name.upper()]
    if action < RuleAction.DELETE:
        raise chat.error("button.expired")
    own = await chat.require(ctx.query.sender, right_for(action))
    accused = report_views.offenders(cases)
    if action > RuleAction.DELETE:
        members = list({c.user: c for c in reversed(accused) if c.user != NOBODY}.values())
        theirs = await asyncio.gather(*(chat.permissions_of(case.user) for case in members))
        members = [case for case, held in zip(members, theirs, strict=True) if own.outranks(held)]
        if not members:
            raise chat.error("manual.protected")
        await asyncio.gather(*(_punish(chat, case, action) for case in members))
        accused = [case for case in accused if case.user in {member.user for member in members}]
    if Right.DELETE in own.rights:
        await enforcement.delete_all(chat, accused)
    await _refresh(ctx, cases)


async def lock_down(ctx: ButtonContext, number: str) -> None:
    cases = _find(ctx, number)
    if report_views.can_lock_down(ctx.chat, cases[0]):
        await raids.lock_down(ctx.chat, cases[0])
    await _refresh(ctx, cases)


async def delete_recent(ctx: ButtonContext, number: str, in_report: str) -> None:
    """Delete what a banned member wrote lately."""
    chat, cases = ctx.chat, _find(ctx, number)
    if not cases[0].banned:
        raise chat.error("button.expired")
    messages = chat.recent.from_member(chat.id, cases[0].user)
    await enforcement.purge(chat, messages)
    if in_report == "1":
        await _refresh(ctx, cases)
    else:
        await ctx.show(Reply(chat.say("count.delete", count=len(messages))))


async def _punish(chat: Chat, case: Case, action: RuleAction) -> None:
    if action is RuleAction.BAN:
        await enforcement.ban(chat, case)
    else:
        await enforcement.mute_at_least(chat, case, chat.preferences.mute_seconds)


def _find(ctx: ButtonContext, number: str) -> list[Case]:
    """The case, and those under it."""
    if not (case := ctx.chat.store.cases.get(ctx.chat.id, int(number))):
        raise ctx.chat.error("case.gone")
    return ctx.chat.store.cases.with_children(case)


async def _refresh(ctx: ButtonContext, cases: list[Case]) -> None:
    await ctx.show(report_views.page(ctx.chat, cases[0]))


def _read_filter(ctx: CommandContext) -> str:
    """As a button carries it: `open` or a rule's key, a comma, and a member's id."""
    kinds = {"": "", _OPEN: _OPEN}
    for language in LANGUAGES:
        for key, label in phrases(language).items():
            if key.startswith("rule."):
                rule = key.removeprefix("rule.")
                kinds |= {rule: rule, label.casefold(): rule}
    user, words, replied_to = "", ctx.words, ctx.message.replied_to
    if words.casefold() not in kinds or (
        replied_to and replied_to.sender.id != ctx.chat.platform.me.id
    ):
        member, words = arguments.target(ctx)
        user = str(member.id)
    if words.casefold() not in kinds:
        raise ctx.usage_error()
    return f"{kinds[words.casefold()]},{user}".rstrip(",")


def _list(chat: Chat, skip: int, wanted: str) -> Reply:
    kind, _, user = wanted.partition(",")
    chosen = CaseFilter(None if kind == _OPEN else kind, int(user) if user else None, kind == _OPEN)
    say, cases = chat.say, chat.store.cases.reports(chat.id, chosen, _PAGE + 1, skip)
    if not cases:
        return Reply(chat.titled(say("case.none_such" if wanted else "case.none")))
    moves = [chat.button("‹", "reports", max(skip - _PAGE, 0), wanted)] if skip else []
    if len(cases) > _PAGE:
        moves.append(chat.button("›", "reports", skip + _PAGE, wanted))
    openers = [chat.button(f"#{case.id}", "case", case.id) for case in cases[:_PAGE]]
    entries = (report_views.excerpt(chat, case) for case in cases[:_PAGE])
    text = join([chat.titled(say("case.list")), *entries], "\n\n")
    return Reply(text, [row for row in (openers, moves) if row])
