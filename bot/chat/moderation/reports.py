"""Shows cases to admins, in `/reports` and in the log chat, and lets them undo and mark them."""

from functools import partial
from time import time

from nivaradi.bot.chat.moderation import actions
from nivaradi.bot.chat.platform import Button, Reply, Right
from nivaradi.bot.chat.preferences import Step
from nivaradi.bot.chat.room import Call, Click, Room
from nivaradi.bot.chat.store.cases import DONE, PENDING, UNDONE, Case, Mark
from nivaradi.bot.chat.text import Text, join, literal

_PAGE = 5
_LONGEST_EVIDENCE, _LONGEST_EXCERPT, _LONGEST_REASON = 800, 120, 200


async def list_reports(call: Call) -> None:
    room = call.room
    await call.confide(_page(room, 0), room.button(room.say("private.retry"), "reports", 0))


async def turn_page(click: Click, skip: str) -> None:
    await click.show_privately(_page(click.room, max(int(skip), 0)))


async def show_case(click: Click, number: str) -> None:
    await click.show_privately(_view(click.room, _find(click, number)))


async def undo(click: Click, number: str) -> None:
    await _take_back(click, _find(click, number))
    await click.show(_view(click.room, _find(click, number)))


async def mark(click: Click, number: str, verdict: str) -> None:
    case = _find(click, number)
    if Mark(verdict) is Mark.WRONG:
        await _take_back(click, case)
    if _find(click, number).text:
        click.room.store.cases.update(case, mark=verdict)
    await click.show(_view(click.room, _find(click, number)))


def send_to_log(room: Room, case: Case) -> None:
    if room.preferences.log:
        room.services.outbox.submit(room.id, "log", partial(_log, room, case.id))


def announcement(room: Room, case: Case) -> Text:
    """What the group is told. It names no evidence, and claims only what has been done."""
    say = room.say
    done = {step for step, outcome in case.outcomes.items() if outcome == DONE}
    lines = [say("notice.rule", name=_name(case), rule=say.name("rule", case.rule))]
    lines += (_done(room, case, step) for step in Step if step.key in done)
    if Step.BAN.key not in done:
        lines.append(say("notice.strikes", count=len(room.store.cases.strikes(room.id, case.user))))
    return join(lines, " ")


def summary(room: Room, case: Case) -> Text:
    say = room.say
    rule = say.name("rule", case.rule) + (f" {case.score:.0%}" if case.score else "")
    age = say.duration(time() - case.time)
    return say("case.summary", number=case.id or 0, rule=rule, name=_name(case), age=age)


def outcome_text(room: Room, case: Case, step: Step, outcome: str) -> Text:
    say = room.say
    if outcome == DONE:
        return _done(room, case, step)
    if outcome in (PENDING, UNDONE):
        return say(f"case.{outcome}", step=say.name("step", step.key))
    return say("case.refused", step=say.name("step", step.key), why=say(f"refusal.{outcome}"))


async def _log(room: Room, number: int | None) -> None:
    place, case = room.preferences.log, room.store.cases.get(room.id, number)
    if not place or not case:
        return
    # An admin who had the log sent to themselves may be an admin no more.
    if place.private and not (await room.platform.standing(room.id, place.chat)).rights:
        room.change(log=None)
    else:
        await room.send(place, _view(room, case))


def _find(click: Click, number: str) -> Case:
    if not (case := click.room.store.cases.get(click.room.id, int(number))):
        raise click.room.declined("case.gone")
    return case


async def _take_back(click: Click, case: Case) -> None:
    """Lift the strike and the sanction, unless another case calls for it, and restore the text."""
    room, cases, platform = click.room, click.room.store.cases, click.room.platform
    muted, deleted = case.muted_until > time(), case.outcomes.get(Step.DELETE.key) == DONE
    if case.banned or muted or deleted or case.strike_until > time():
        right = Right.BAN if case.banned else Right.DELETE if deleted and not muted else Right.MUTE
        await room.require(click.press.sender, right)
    others = [other for other in cases.live(room.id, case.user) if other.id != case.id]
    if case.banned:
        if not any(other.banned for other in others):
            await platform.unban(room.id, case.user)
        actions.note_lifted(room, [case], Step.BAN)
    if muted:
        if not any(other.banned or other.muted_until > time() for other in others):
            await platform.unmute(room.id, case.user)
        actions.note_lifted(room, [case], Step.MUTE)
    warned = case.outcomes.get(Step.WARN.key) == DONE
    cases.update(case, {Step.WARN.key: UNDONE} if warned else {}, strike_until=0)
    if deleted and case.text:
        text = literal(case.text, len(case.text))
        await room.send(case.place, Reply(room.say("notice.restored", name=_name(case), text=text)))
        cases.update(case, {Step.DELETE.key: UNDONE})


def _page(room: Room, skip: int) -> Reply:
    say = room.say
    cases = room.store.cases.latest(room.id, _PAGE + 1, skip)
    if not cases:
        return Reply(room.titled(say("case.none")))
    entries = (
        join([summary(room, c), _evidence(room, c, _LONGEST_EXCERPT), _outcomes(room, c)], "\n")
        for c in cases[:_PAGE]
    )
    moves = [room.button("‹", "reports", max(skip - _PAGE, 0))] if skip else []
    if len(cases) > _PAGE:
        moves.append(room.button("›", "reports", skip + _PAGE))
    openers = [room.button(f"#{case.id}", "case", case.id) for case in cases[:_PAGE]]
    text = join([room.titled(say("case.list")), *entries], "\n\n")
    return Reply(text, [row for row in (openers, moves) if row])


def _view(room: Room, case: Case) -> Reply:
    say = room.say
    lines = [room.titled(summary(room, case)), _evidence(room, case, _LONGEST_EVIDENCE)]
    if case.reason:
        lines.append(say("case.reason", reason=literal(case.reason, _LONGEST_REASON)))
    if case.actor_name:
        lines.append(say("case.actor", name=literal(case.actor_name)))
    lines += _outcomes(room, case), say("case.user", user=literal(str(case.user)))
    return Reply(join(lines, "\n"), _buttons(room, case))


def _buttons(room: Room, case: Case) -> list[list[Button]]:
    say = room.say
    restorable = case.text and case.outcomes.get(Step.DELETE.key) == DONE
    undoable = restorable or case.banned or max(case.strike_until, case.muted_until) > time()
    marks = [room.button(say(f"mark.{m}"), "mark", case.id, m) for m in Mark if m is not case.mark]
    moves = [room.button(say("button.undo"), "undo", case.id)] if undoable else []
    moves.append(room.button(say("case.list"), "reports", 0))
    return [marks, moves] if case.text else [moves]


def _outcomes(room: Room, case: Case) -> Text:
    say = room.say
    lines = [outcome_text(room, case, Step[s.upper()], what) for s, what in case.outcomes.items()]
    lines = lines or [say("case.recorded")]
    if (left := case.strike_until - time()) > 0:
        lines.append(say("case.strike", left=say.duration(left)))
    if case.mark:
        lines.append(say("case.marked", mark=say(f"mark.{case.mark}")))
    return join(lines, " ")


def _done(room: Room, case: Case, step: Step) -> Text:
    return room.say(f"done.{step.key}", length=room.say.duration(case.muted_until - case.time))


def _evidence(room: Room, case: Case, longest: int) -> Text:
    return literal(case.text or "", longest) or room.say(
        "case.no_text" if case.name else "case.erased"
    )


def _name(case: Case) -> Text:
    return literal(case.name or str(case.user))
