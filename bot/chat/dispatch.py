"""Decides whether a request deserves an answer, checks its sender's rights, and runs it."""

import logging

from nivaradi.bot.chat import member, rewriting
from nivaradi.bot.chat.commands import BUTTONS, COMMANDS
from nivaradi.bot.chat.platform import Incoming, Press, RefusedError, Reply, Typing
from nivaradi.bot.chat.room import Call, Click, DeclinedError, Room
from nivaradi.bot.chat.store.answers import Answer
from nivaradi.bot.engine import OverloadedError

log = logging.getLogger(__name__)


async def answer_message(call: Call) -> bool:
    """Whether the request was taken up."""
    room, message = call.room, call.message
    if room.store.answers.to(room.id, message.id):
        return False
    if call.command in COMMANDS and call.command not in rewriting.COMMANDS:
        # Noted first, so that an order that is delivered again after a crash is not obeyed twice.
        room.store.answers.save(room.id, Answer(message.id, message.id, call.command, []))
    # However old or frequent the request, it is honoured. Only its answer may be withheld.
    if call.command == "forget":
        member.erase(call)
    if room.is_stale(message.time):
        room.services.meters.drop("stale")
        if room.services.quotas.cautions.allows("stale"):
            log.info("Leaving old requests unanswered. If they are new, check this host's clock.")
        return False
    return await _run(call)


async def answer_edit(room: Room, message: Incoming, call: Call | None, passes: bool) -> None:
    """Bring the answers up to date. An edit never gives an order, nor draws an unasked reply."""
    answers, own = room.store.answers, room.store.answers.to(room.id, message.id)
    for answer in answers.about(room.id, message.id):
        if not passes:
            await rewriting.withdraw(room, message, answer)
        elif room.services.quotas.requests.allows(message.sender.id):
            await rewriting.follow_edit(room, message, answer)
    if call and passes and call.command in rewriting.COMMANDS:
        if own or not (call.command == rewriting.AUTOMATIC or room.is_stale(message.time)):
            await _run(call)
    elif own:
        await rewriting.withdraw(room, message, own)


async def answer_press(here: Room, press: Press) -> None:
    try:
        if not here.services.quotas.touches.allows(press.sender.id):
            raise here.declined("limit.slow_down")
        action, chat, *arguments = press.data.split(":")
        handle, right = BUTTONS[action]
        room = here if int(chat) == here.id else Room(here.services, int(chat))
        # A chat's pages open only in the chat itself, in its log, or in private.
        logs_here = room.preferences.log and room.preferences.log.chat == here.id
        if not (room is here or here.private or logs_here):
            raise here.declined("button.expired")
        await room.require(press.sender, right)
        await handle(Click(room, press), *arguments)
    except (DeclinedError, OverloadedError, RefusedError) as error:
        await press.notify(Reply(here.explain(error)))
    except (LookupError, OverflowError, TypeError, ValueError):
        log.info("A button's data made no sense", exc_info=True)
        await press.notify(Reply(here.say("button.expired")))


async def answer_typing(room: Room, typing: Typing) -> None:
    if room.services.quotas.touches.allows(typing.sender.id):
        await rewriting.suggest(room, typing)
    else:
        room.services.meters.drop("limited")


async def _run(call: Call) -> bool:
    room = call.room
    if call.command == rewriting.AUTOMATIC:
        return await rewriting.volunteer(call)
    if not await _is_admitted(call):
        return False
    try:
        if not (command := COMMANDS.get(call.command)):
            raise room.declined("usage.unknown")
        if command.for_groups and room.private:
            raise room.declined("usage.in_group")
        await command.run(call)
    except (DeclinedError, OverloadedError) as error:
        await call.answer(room.explain(error))
    return True


async def _is_admitted(call: Call) -> bool:
    """Apply the quotas and check the sender's rights. Whoever fails is told, within reason."""
    room, message, user = call.room, call.message, call.message.sender.id
    quotas, command = room.services.quotas, COMMANDS.get(call.command)
    in_public = not (room.private or message.whisper)
    is_order = command and command.right
    # Members' requests must not crowd out an admin's order.
    if not quotas.requests.allows(user) or (
        in_public and not is_order and not quotas.may_post(room.id, user)
    ):
        room.services.meters.drop("limited")
        if message.whisper or quotas.cautions.allows(room.id):
            await call.answer(room.say("limit.slow_down"))
        return False
    try:
        if command:
            await room.require(message.sender, command.right)
    except DeclinedError as declined:
        if not in_public or quotas.may_post(room.id, user):
            await call.answer(declined.why)
        return False
    return True
