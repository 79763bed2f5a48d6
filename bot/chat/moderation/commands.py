"""What admins do by hand, and what members report."""

from time import time

import regex

from nivaradi.bot.chat.moderation import actions
from nivaradi.bot.chat.moderation.policy import decide
from nivaradi.bot.chat.moderation.reports import outcome_text, send_to_log, summary
from nivaradi.bot.chat.moderation.screening import detect, is_watched
from nivaradi.bot.chat.platform import Person, Place, Post, RefusedError, Reply, Right
from nivaradi.bot.chat.preferences import DAY, HOUR, MINUTE, Step
from nivaradi.bot.chat.rewriting import source_of
from nivaradi.bot.chat.room import Call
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


async def warn(call: Call) -> None:
    room = call.room
    person, reason = await _punishable(call)
    strike_until = time() + room.preferences.strike_seconds
    case = _open(call, person, reason, Step.WARN, strike_until)
    count = len(room.store.cases.strikes(room.id, person.id))
    name, why = literal(person.name), literal(reason, 200)
    text = join([room.say("manual.warned", name=name, count=count), why], " ").strip()
    request = room.send(call.message.place, Reply(text))
    outcome = await actions.take(room, case, Step.WARN, request)
    send_to_log(room, case)
    if call.message.whisper:
        await call.answer(text if outcome == DONE else outcome_text(room, case, Step.WARN, outcome))


async def mute(call: Call) -> None:
    person, rest = await _punishable(call)
    seconds, reason = _duration(rest)
    if seconds is None and rest[:1].isdigit():
        raise call.misused()
    case = _open(call, person, reason, Step.MUTE)
    length = call.room.preferences.mute_seconds if seconds is None else seconds
    await _conclude(call, case, Step.MUTE, await actions.mute(call.room, case, length))


async def ban(call: Call) -> None:
    person, reason = await _punishable(call)
    # Read as a reason, "1d" would turn a day's ban into one for ever.
    if _duration(reason)[0] is not None:
        raise call.room.declined("manual.ban_has_no_end")
    case = _open(call, person, reason, Step.BAN)
    await _conclude(call, case, Step.BAN, await actions.ban(call.room, case))


async def lift(call: Call) -> None:
    """`/unmute` and `/unban`."""
    room = call.room
    person, reason = _target(call)
    step = Step.BAN if call.command == "unban" else Step.MUTE
    request = room.platform.unban if step is Step.BAN else room.platform.unmute
    if (outcome := await actions.outcome_of(request(room.id, person.id))) != DONE:
        raise room.declined("refusal.any", why=room.say(f"refusal.{outcome}"))
    live = room.store.cases.live(room.id, person.id)
    actions.note_lifted(room, live, step)
    # With the old strikes, the next slip would bring the ban straight back.
    for case in live if step is Step.BAN else ():
        room.store.cases.update(case, strike_until=0)
    send_to_log(room, _open(call, person, reason))
    await call.answer(room.say(f"manual.{call.command}", name=literal(person.name)))


async def list_strikes(call: Call) -> None:
    room, person = call.room, call.message.sender
    if (call.words or call.message.quoted) and (other := _target(call)[0]).id != person.id:
        await room.require(person, Right.STAFF)
        person = other
    strikes = room.store.cases.strikes(room.id, person.id)
    head = room.say("manual.strikes", name=literal(person.name), count=len(strikes))
    lines = (
        join([summary(room, c), room.say("case.strike", left=room.say.duration(left))], ". ")
        for c in strikes[:_MOST_FLAGS_SHOWN]
        for left in [c.strike_until - time()]
    )
    await call.answer(join([head, *lines], "\n"))


async def report(call: Call) -> None:
    room = call.room
    person, reason = _target(call)
    quoted = _evidence(call, person)
    earlier = room.store.cases.about(room.id, quoted.id) if quoted else []
    if not any(case.rule == call.command for case in earlier):
        send_to_log(room, _open(call, person, reason))
    await call.answer(room.say("manual.reported"))


async def check(call: Call) -> None:
    """Say what a member with no strikes would get for the text, and do none of it."""
    room, say = call.room, call.room.say
    if not (source := source_of(call)):
        raise call.misused()
    result = await detect(room, source.text)
    if result.errors:
        raise room.declined("rewrite.failed")
    lines = []
    for flag in result.flags[:_MOST_FLAGS_SHOWN]:
        rule = say.name("rule", flag.kind) + (f" {flag.score:.0%}" if is_model_score(flag) else "")
        form = "check.flag" if may_act(flag) else "check.weak_flag"
        lines.append(say(form, rule=rule, reason=literal(flag.reason, 200)))
    verdict = decide(result.flags, room.preferences, [])
    if not lines:
        lines.append(say("check.clean"))
    elif not verdict or not is_watched(room, call.message.place):
        lines.append(say("check.ignored"))
    else:
        steps = ", ".join(say.name("step", step.key) for step in verdict.steps)
        lines.append(say("check.acted" if steps else "check.recorded", steps=steps))
    await call.answer(join(lines, "\n"))


async def exempt(call: Call) -> None:
    """Exempt a member, a role or a channel, or end their exemption."""
    room, message = call.room, call.message
    place = _place(call) if call.words else None
    if place and place.chat == room.id:
        name, member, shown = "exempt_channels", place.channel, room.say("exempt.channel")
    elif call.words or message.quoted:
        person = _target(call)[0]
        name, member, shown = "exempt", person.id, literal(person.name)
    else:
        preferences = room.preferences
        members, channels = (
            join([literal(str(number)) for number in sorted(numbers)], ", ") or Text("–")
            for numbers in (preferences.exempt, preferences.exempt_channels)
        )
        raise room.declined("exempt.state", members=members, channels=channels)
    is_new = member not in getattr(room.preferences, name)
    room.switch(name, member, is_new)
    await call.answer(room.say("exempt.added" if is_new else "exempt.removed", name=shown))


async def set_log(call: Call) -> None:
    room, sender = call.room, call.message.sender
    if call.words.casefold() == "off":
        room.change(log=None)
        await call.answer(room.say("log.off"))
        return
    place = sender.private_chat if call.words.casefold() == "me" else _place(call)
    if not place:
        raise room.declined("usage.log", chat=literal(str(room.id)))
    try:
        # Otherwise any admin of any chat could have the bot write into this one.
        foreign = place.chat != room.id and not place.private
        if foreign and not (await room.platform.standing(place.chat, sender.id)).rights:
            raise room.declined("log.not_yours")
        await room.send(place, Reply(room.titled(room.say("log.opened"))))
    except RefusedError:
        raise room.declined("log.start_me" if place.private else "log.not_yours") from None
    room.change(log=place)
    if place != call.message.place or call.message.whisper:
        await call.answer(room.say("log.set"))


def _place(call: Call) -> Place | None:
    if call.words.casefold() == "here":
        return call.message.place
    return call.room.platform.locate(call.room.id, call.words)


def _target(call: Call) -> tuple[Person, str]:
    """Whom the command names or replies to, and the rest of its words."""
    room, message, words = call.room, call.message, call.words
    first = "".join(words.split()[:1])
    if name := max(filter(words.startswith, message.named), key=len, default=None):
        person, rest = message.named[name], words[len(name) :]
    elif known := room.services.handles.get((room.id, first.casefold())):
        person, rest = known, words[len(first) :]
    elif first.startswith(("@", "<@")):
        raise room.declined("manual.unknown_member")
    elif message.quoted:
        person, rest = message.quoted.sender, words
    elif _USER_ID.match(words) and abs(int(first)) < 2**63:
        person, rest = Person(int(first), first), words[len(first) :]
    else:
        raise call.misused()
    if person.id == room.platform.me.id:
        raise room.declined("manual.not_me")
    return person, rest.strip()


async def _punishable(call: Call) -> tuple[Person, str]:
    person, rest = _target(call)
    theirs, own = await call.room.standing(person), await call.room.standing(call.message.sender)
    if theirs.rights or theirs.rank >= max(own.rank, 1):
        raise call.room.declined("manual.protected")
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


def _evidence(call: Call, person: Person) -> Post | None:
    quoted = call.message.quoted
    return quoted if quoted and quoted.sender.id == person.id else None


def _open(
    call: Call, person: Person, reason: str, step: Step | None = None, strike_until: float = 0
) -> Case:
    room, message, quoted = call.room, call.message, _evidence(call, person)
    earlier = room.store.cases.about(room.id, quoted.id) if quoted else []
    if strike_until and any(case.strike_until > time() for case in earlier):
        raise room.declined("manual.struck_already")
    return room.store.cases.open(
        Case(
            chat=room.id,
            channel=message.place.channel,
            thread=message.place.thread,
            message=quoted.id if quoted else None,
            user=person.id,
            name=person.name,
            text=quoted.text.with_links_shown() if quoted else None,
            rule=call.command,
            reason=reason or None,
            actor=message.sender.id,
            actor_name=message.sender.name,
            outcomes={step.key: PENDING} if step else {},
            strike_until=strike_until,
        )
    )


async def _conclude(call: Call, case: Case, step: Step, outcome: str) -> None:
    room = call.room
    case = room.store.cases.get(room.id, case.id) or case
    send_to_log(room, case)
    await call.answer(
        join([literal(case.name or ""), outcome_text(room, case, step, outcome)], ": ")
    )
