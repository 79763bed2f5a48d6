"""Shows cases to admins, in `/reports` and in the log chat, and lets them undo and mark them."""

from functools import partial
from time import time

from nivaradi.bot.chat.context import ButtonContext, Chat, CommandContext
from nivaradi.bot.chat.moderation import enforcement
from nivaradi.bot.chat.platform import Button, Reply, Right
from nivaradi.bot.chat.preferences import RuleAction
from nivaradi.bot.chat.store.cases import DONE, PENDING, UNDONE, Case, Mark
from nivaradi.bot.chat.text import Text, join, literal

_PAGE = 5
_LONGEST_EVIDENCE, _LONGEST_EXCERPT, _LONGEST_REASON = 800, 120, 200


async def list_reports(ctx: CommandContext) -> None:
    chat = ctx.chat
    await ctx.send_privately(_page(chat, 0), chat.button(chat.say("private.retry"), "reports", 0))


async def turn_page(ctx: ButtonContext, skip: str) -> None:
    await ctx.show_privately(_page(ctx.chat, max(int(skip), 0)))


async def show_case(ctx: ButtonContext, number: str) -> None:
    await ctx.show_privately(_view(ctx.chat, _find(ctx, number)))


async def undo(ctx: ButtonContext, number: str) -> None:
    await _take_back(ctx, _find(ctx, number))
    await ctx.show(_view(ctx.chat, _find(ctx, number)))


async def mark(ctx: ButtonContext, number: str, decision: str) -> None:
    case = _find(ctx, number)
    if Mark(decision) is Mark.WRONG:
        await _take_back(ctx, case)
    if _find(ctx, number).text:
        ctx.chat.store.cases.update(case, mark=decision)
    await ctx.show(_view(ctx.chat, _find(ctx, number)))


def send_to_log(chat: Chat, case: Case) -> None:
    if chat.preferences.log:
        chat.services.outbox.submit(chat.id, "log", partial(_log, chat, case.id))


def announcement(chat: Chat, case: Case) -> Text:
    """What the group is told. It names no evidence, and claims only what has been done."""
    say = chat.say
    done = {action for action, outcome in case.outcomes.items() if outcome == DONE}
    lines = [say("notice.rule", name=_name(case), rule=say.name("rule", case.rule))]
    lines += (_done(chat, case, action) for action in RuleAction if action.key in done)
    if RuleAction.BAN.key not in done:
        lines.append(say("notice.strikes", count=len(chat.store.cases.strikes(chat.id, case.user))))
    return join(lines, " ")


def summary(chat: Chat, case: Case) -> Text:
    say = chat.say
    rule = say.name("rule", case.rule) + (f" {case.score:.0%}" if case.score else "")
    age = say.duration(time() - case.time)
    return say("case.summary", number=case.id or 0, rule=rule, name=_name(case), age=age)


def outcome_text(chat: Chat, case: Case, action: RuleAction, outcome: str) -> Text:
    say = chat.say
    if outcome == DONE:
        return _done(chat, case, action)
    if outcome in (PENDING, UNDONE):
        return say(f"case.{outcome}", action=say.name("action", action.key))
    return say(
        "case.refused", action=say.name("action", action.key), reason=say(f"refusal.{outcome}")
    )


async def _log(chat: Chat, number: int | None) -> None:
    place, case = chat.preferences.log, chat.store.cases.get(chat.id, number)
    if not place or not case:
        return
    # An admin who had the log sent to themselves may be an admin no more.
    if place.private and not (await chat.platform.permissions_of(chat.id, place.chat)).rights:
        chat.change(log=None)
    else:
        await chat.send(place, _view(chat, case))


def _find(ctx: ButtonContext, number: str) -> Case:
    if not (case := ctx.chat.store.cases.get(ctx.chat.id, int(number))):
        raise ctx.chat.error("case.gone")
    return case


async def _take_back(ctx: ButtonContext, case: Case) -> None:
    """Lift the strike and the sanction, unless another case calls for it, and restore the text."""
    chat, cases, platform = ctx.chat, ctx.chat.store.cases, ctx.chat.platform
    muted, deleted = case.muted_until > time(), case.outcomes.get(RuleAction.DELETE.key) == DONE
    if case.banned or muted or deleted or case.strike_until > time():
        right = Right.BAN if case.banned else Right.DELETE if deleted and not muted else Right.MUTE
        await chat.require(ctx.query.sender, right)
    others = [other for other in cases.live(chat.id, case.user) if other.id != case.id]
    if case.banned:
        if not any(other.banned for other in others):
            await platform.unban(chat.id, case.user)
        enforcement.note_lifted(chat, [case], RuleAction.BAN)
    if muted:
        if not any(other.banned or other.muted_until > time() for other in others):
            await platform.unmute(chat.id, case.user)
        enforcement.note_lifted(chat, [case], RuleAction.MUTE)
    warned = case.outcomes.get(RuleAction.WARN.key) == DONE
    cases.update(case, {RuleAction.WARN.key: UNDONE} if warned else {}, strike_until=0)
    if deleted and case.text:
        text = literal(case.text, len(case.text))
        await chat.send(case.place, Reply(chat.say("notice.restored", name=_name(case), text=text)))
        cases.update(case, {RuleAction.DELETE.key: UNDONE})


def _page(chat: Chat, skip: int) -> Reply:
    say = chat.say
    cases = chat.store.cases.latest(chat.id, _PAGE + 1, skip)
    if not cases:
        return Reply(chat.titled(say("case.none")))
    entries = (
        join([summary(chat, c), _evidence(chat, c, _LONGEST_EXCERPT), _outcomes(chat, c)], "\n")
        for c in cases[:_PAGE]
    )
    moves = [chat.button("‹", "reports", max(skip - _PAGE, 0))] if skip else []
    if len(cases) > _PAGE:
        moves.append(chat.button("›", "reports", skip + _PAGE))
    openers = [chat.button(f"#{case.id}", "case", case.id) for case in cases[:_PAGE]]
    text = join([chat.titled(say("case.list")), *entries], "\n\n")
    return Reply(text, [row for row in (openers, moves) if row])


def _view(chat: Chat, case: Case) -> Reply:
    say = chat.say
    lines = [chat.titled(summary(chat, case)), _evidence(chat, case, _LONGEST_EVIDENCE)]
    if case.reason:
        lines.append(say("case.reason", reason=literal(case.reason, _LONGEST_REASON)))
    if case.actor_name:
        lines.append(say("case.actor", name=literal(case.actor_name)))
    lines += _outcomes(chat, case), say("case.user", user=literal(str(case.user)))
    return Reply(join(lines, "\n"), _buttons(chat, case))


def _buttons(chat: Chat, case: Case) -> list[list[Button]]:
    say = chat.say
    restorable = case.text and case.outcomes.get(RuleAction.DELETE.key) == DONE
    undoable = restorable or case.banned or max(case.strike_until, case.muted_until) > time()
    marks = [chat.button(say(f"mark.{m}"), "mark", case.id, m) for m in Mark if m is not case.mark]
    moves = [chat.button(say("button.undo"), "undo", case.id)] if undoable else []
    moves.append(chat.button(say("case.list"), "reports", 0))
    return [marks, moves] if case.text else [moves]


def _outcomes(chat: Chat, case: Case) -> Text:
    say = chat.say
    lines = [
        outcome_text(chat, case, RuleAction[s.upper()], what) for s, what in case.outcomes.items()
    ]
    lines = lines or [say("case.recorded")]
    if (left := case.strike_until - time()) > 0:
        lines.append(say("case.strike", left=say.duration(left)))
    if case.mark:
        lines.append(say("case.marked", mark=say(f"mark.{case.mark}")))
    return join(lines, " ")


def _done(chat: Chat, case: Case, action: RuleAction) -> Text:
    return chat.say(f"done.{action.key}", length=chat.say.duration(case.muted_until - case.time))


def _evidence(chat: Chat, case: Case, longest: int) -> Text:
    return literal(case.text or "", longest) or chat.say(
        "case.no_text" if case.name else "case.erased"
    )


def _name(case: Case) -> Text:
    return literal(case.name or str(case.user))
