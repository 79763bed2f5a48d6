"""Renders reports for admins, with their buttons, and posts them to the log chat."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from time import time

from nivaradi.bot.chat.context import Chat
from nivaradi.bot.chat.moderation.enforcement import BAN, DELETE, MUTE, can_delete, right_to_undo
from nivaradi.bot.chat.moderation.policy import JOINS, LOCKDOWN, NAME, RAID
from nivaradi.bot.chat.platform import Button, Reply
from nivaradi.bot.chat.preferences import HOUR
from nivaradi.bot.chat.store.cases import DONE, NOBODY, PENDING, REMOVED, UNDONE, Case, Mark
from nivaradi.bot.chat.text import Text, join, literal

_LONGEST_EVIDENCE, _LONGEST_EXCERPT, _LONGEST_REASON = 800, 120, 400


def offenders(cases: Sequence[Case]) -> list[Case]:
    """Those of a report's cases that its buttons act on.

    Members who only joined or wrote during a raid are left out, unless the report has no others.
    """
    about_someone = [case for case in cases if case.user != NOBODY or case.text]
    return [c for c in about_someone if c.rule not in (JOINS, LOCKDOWN)] or about_someone


def sample(cases: Sequence[Case]) -> Case | None:
    """The case whose text stands for the whole report."""
    return next((case for case in cases if case.text and case.rule not in (LOCKDOWN, NAME)), None)


def can_lock_down(chat: Chat, case: Case) -> bool:
    is_raid = case.rule in (RAID, JOINS) and case.user == NOBODY
    return is_raid and time() - case.time < HOUR and not chat.store.cases.lockdown(chat.id)


def send_to_log(chat: Chat, case: Case) -> None:
    """Post the case's report, or bring it up to date if it has been posted."""
    key = chat.id, case.report_id
    # A raid changes its report many times a second, and one waiting job shows all the changes.
    if chat.preferences.log and key not in chat.services.waiting_for_log:
        chat.services.waiting_for_log[key] = True
        chat.services.outbox.submit(chat.id, "log", partial(_log, chat, case.report_id))


def page(chat: Chat, case: Case) -> Reply:
    say, cases = chat.say, chat.store.cases.with_children(case)
    case = cases[0]
    lines = [chat.titled(_title(chat, cases)), _evidence(chat, cases, _LONGEST_EVIDENCE)]
    if case.reason:
        lines.append(say("case.reason", reason=literal(case.reason, _LONGEST_REASON)))
    if case.actor_name:
        lines.append(say("case.actor", name=literal(case.actor_name)))
    lines.append(_outcomes(chat, cases))
    if case.user != NOBODY:
        lines.append(say("case.user", user=literal(str(case.user))))
    return Reply(join(filter(None, lines), "\n"), _buttons(chat, cases))


def excerpt(chat: Chat, case: Case) -> Text:
    """A report's entry in the list of reports."""
    cases = chat.store.cases.with_children(case)
    lines = _title(chat, cases), _evidence(chat, cases, _LONGEST_EXCERPT), _outcomes(chat, cases)
    return join(filter(None, lines), "\n")


def summary(chat: Chat, case: Case, name: Text) -> Text:
    say = chat.say
    rule = say.name("rule", case.rule) + (f" {case.score:.0%}" if case.score else "")
    age = say.duration(time() - case.time)
    return say("case.summary", number=case.id, rule=rule, name=name, age=age)


def outcome_text(chat: Chat, case: Case, action: str, outcome: str) -> Text:
    say = chat.say
    if outcome == REMOVED:
        return say("done.removed")
    if outcome != DONE:
        return _not_done(chat, action, outcome)
    until = case.banned_until if action == BAN else case.muted_until
    key = "timed_ban" if action == BAN and until else action
    return say(f"done.{key}", length=say.duration(until - case.time))


def delete_recent_button(chat: Chat, case: Case, in_report: bool) -> list[Button]:
    """For a banned member who has other recent messages."""
    if not case.banned or not (count := len(chat.recent.from_member(chat.id, case.user))):
        return []
    label = chat.say("button.delete_recent", count=count)
    return [chat.button(label, "recent", case.id, int(in_report))]


async def _log(chat: Chat, number: int) -> None:
    services, cases = chat.services, chat.store.cases
    services.waiting_for_log.pop((chat.id, number), None)
    place, case = chat.preferences.log, cases.get(chat.id, number)
    # A case that has since been put under a raid is shown by the raid's report.
    if not place or not case or case.parent:
        return
    # An admin who had the log sent to themselves may be an admin no more.
    if place.private and not (await chat.platform.permissions_of(chat.id, place.chat)).rights:
        chat.change(log=None)
    elif posted := services.logged.get((place, number)):
        await chat.platform.edit(place, posted, chat.fitted(page(chat, case)))
    else:
        posted = await chat.platform.send(place, chat.fitted(page(chat, case)))
        services.logged[place, number] = posted


def _title(chat: Chat, cases: Sequence[Case]) -> Text:
    case = cases[0]
    if case.user != NOBODY:
        name = literal(case.name or str(case.user))
    elif case.rule in (RAID, JOINS, LOCKDOWN):
        name = chat.say("case.members", count=len({c.user for c in offenders(cases)}))
    else:
        name = literal(case.name) if case.name else chat.say("case.unknown_member")
    return summary(chat, case, name)


def _evidence(chat: Chat, cases: Sequence[Case], longest: int) -> Text:
    if shown := (cases[0] if cases[0].text else sample(cases)):
        return literal(shown.text or "", longest)
    if cases[0].user == NOBODY:
        return Text()
    return chat.say("case.no_text" if cases[0].name else "case.erased")


def _outcomes(chat: Chat, cases: Sequence[Case]) -> Text:
    say, (case, *children) = chat.say, cases
    lines = [outcome_text(chat, case, action, what) for action, what in case.outcomes.items()]
    for action in (DELETE, MUTE, BAN):
        counts = Counter(child.outcomes[action] for child in children if action in child.outcomes)
        if done := counts.pop(DONE, 0) + counts.pop(REMOVED, 0):
            lines.append(say(f"count.{action}", count=done))
        lines += (join([_not_done(chat, action, o), f" (×{n})"]) for o, n in counts.items())
    if (left := case.locked_until - time()) > 0:
        lines.append(say("case.locked", left=say.duration(left)))
    elif case.locked_until:
        lines.append(say("case.unlocked"))
    lines = lines or [say("case.recorded")]
    if (left := case.strike_until - time()) > 0:
        lines.append(say("case.strike", left=say.duration(left)))
    if case.mark:
        lines.append(say("case.marked", mark=say(f"mark.{case.mark}")))
    return join(lines, " ")


def _not_done(chat: Chat, action: str, outcome: str) -> Text:
    say, name = chat.say, chat.say.name("action", action)
    if outcome in (PENDING, UNDONE):
        return say(f"case.{outcome}", action=name)
    return say("case.refused", action=name, reason=say(f"refusal.{outcome}"))


def _buttons(chat: Chat, cases: Sequence[Case]) -> list[list[Button]]:
    say, case, accused = chat.say, cases[0], offenders(cases)
    possible = [Mark.WRONG] if case.rule == NAME else list(Mark) if sample(cases) else []
    marks = [chat.button(say(f"mark.{m}"), "mark", case.id, m) for m in possible if m != case.mark]
    free = {c.user for c in accused} - {NOBODY} - {c.user for c in cases if c.banned}
    offered = {
        DELETE: any(can_delete(chat, c) for c in accused),
        MUTE: bool(free - {c.user for c in cases if c.muted_until > time()}),
        BAN: bool(free),
    }
    table = "action" if len({c.user for c in accused}) == 1 else "action_for_all"
    actions = [
        chat.button(say(f"{table}.{action}"), "act", case.id, action)
        for action, is_offered in offered.items()
        if is_offered
    ]
    if can_lock_down(chat, case):
        actions.append(chat.button(say("button.lock_down"), "lock", case.id))
    moves = [chat.button(say("case.list"), "reports", 0)]
    if case.mark or right_to_undo(cases):
        moves.insert(0, chat.button(say("button.undo"), "undo", case.id))
    rows = marks, actions, delete_recent_button(chat, case, in_report=True), moves
    return [row for row in rows if row]
