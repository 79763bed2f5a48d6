"""Fixing a text for someone: on request, automatically, or before they send it."""

import asyncio
from contextlib import suppress
from itertools import zip_longest

from nivaradi.bot.chat.moderation.screening import would_stop
from nivaradi.bot.chat.platform import Incoming, Post, RefusedError, Reply, Suggestion, Typing
from nivaradi.bot.chat.preferences import WordList
from nivaradi.bot.chat.room import Call, Click, Exchange, Room
from nivaradi.bot.chat.store.answers import Answer
from nivaradi.bot.chat.text import Text, join, literal
from nivaradi.processors import Edit, Language, Result

FIX, TRANSLATE, CORRECT, EXPLAIN = "fix", "translate", "correct", "explain"
AUTOMATIC = "(automatic)"
"""A fix that nobody asked for. No typed command can have this name."""
COMMANDS = FIX, TRANSLATE, CORRECT, EXPLAIN, AUTOMATIC

_MOST_EXPLAINED = 40


async def rewrite(call: Call) -> None:
    room, message = call.room, call.message
    if call.command in room.preferences.stages_off:
        raise room.declined("rewrite.switched_off")
    source = source_of(call)
    if not source or not source.text.strip():
        raise call.misused()
    reply = await _reply(room, call.command, source.text)
    exchange = Exchange(message.sender.id, source, call.command)
    exchanges = room.services.exchanges
    if room.private or message.whisper:
        exchanges.set((room.id, "latest", message.sender.id), exchange)
    if not message.whisper:
        await _show(room, message, _answer_to(call, source), reply, source)
    elif reply.for_copying and not room.private:
        exchanges.set((room.id, message.id), exchange)
        await call.answer(reply.text, [[room.button(room.say("rewrite.post"), "post", message.id)]])
    else:
        await room.confide(message, reply)


async def volunteer(call: Call) -> bool:
    """Offer a fix that nobody asked for, if there is one worth offering."""
    room, message = call.room, call.message
    result = await _process(room, FIX, call.argument)
    if result.errors or _letters(result.text) == _letters(result.original):
        await withdraw(room, message, _answer_to(call, message))
        return False
    if not room.services.quotas.may_post(room.id, message.sender.id):
        room.services.meters.drop("limited")
        return False
    reply = Reply(call.argument.marked(result.edits))
    await _show(room, message, _answer_to(call, message), reply, message)
    return True


def source_of(call: Call) -> Post | None:
    """The text after the command, or else the message that it replies to."""
    room, message = call.room, call.message
    if call.argument:
        return Post(message.id, message.sender, call.argument)
    if message.quoted:
        return behind(room, message.quoted)
    latest = room.services.exchanges.get((room.id, "latest", message.sender.id))
    return latest.source if latest and call.command == EXPLAIN else None


def behind(room: Room, quoted: Post) -> Post:
    """For a recent answer of the bot's, the text that it answered. Any other post is itself."""
    exchange = room.services.exchanges.get((room.id, quoted.id))
    return exchange.source if exchange else quoted


async def follow_edit(room: Room, message: Incoming, answer: Answer) -> None:
    """Bring the answer to someone's request up to date with the message that they asked about."""
    reply = await _reply(room, answer.command, message.text) if message.text else None
    await _show(room, message, answer, reply, message)


async def withdraw(room: Room, message: Incoming, answer: Answer) -> None:
    await _show(room, message, answer, None, message)


async def post(click: Click, request: str) -> None:
    """Show everyone a private answer, unless the group's rules would have stopped its text."""
    room, press = click.room, click.press
    key = room.id, int(request)
    exchange = room.services.exchanges.get(key)
    if not exchange or exchange.asker != press.sender.id:
        raise room.declined("button.expired")
    if not press.publish or await would_stop(room, press.place, press.sender, exchange.source.text):
        raise room.declined("rewrite.not_posted")
    if not room.services.quotas.may_post(room.id, press.sender.id):
        raise room.declined("limit.slow_down")
    room.services.exchanges.discard(key)
    result = await _process(room, exchange.command, exchange.source.text)
    text = exchange.source.text.edited(result.edits)
    for piece in room.pieces(Reply(join([literal(press.sender.name), text], "\n"))):
        await press.publish(piece)
    await click.show(Reply(room.say("rewrite.posted")))


async def suggest(room: Room, typing: Typing) -> None:
    """Offer the fixed text first, and then the other readings that differ from it."""
    if typing.cut_short:
        await typing.offer([], room.say("inline.too_long").plain)
        return
    text, keeps = Text(typing.text), room.preferences.keep_english
    results = await asyncio.gather(
        _process(room, FIX, text),
        _process(room, TRANSLATE, text, keep_english=not keeps),
    )
    titles = "fixed", "translated" if keeps else "kept"
    offers: dict[str, str] = {}
    for result, title in zip(results, titles, strict=True):
        if result.edits:
            offers.setdefault(result.text, title)
    offers = offers or {typing.text: "unchanged"}
    suggestions = [Suggestion(room.say(f"inline.{t}").plain, words) for words, t in offers.items()]
    await typing.offer(suggestions, None)


async def _process(room: Room, command: str, text: Text, **changes: bool) -> Result:
    settings, preferences = room.services.engine.settings, room.preferences
    command = command if command in (TRANSLATE, CORRECT) else FIX
    taught = room.store.chats.lists(room.id)[WordList.GLOSSARY]
    off = preferences.stages_off | {"moderate"}
    options = settings.options(
        command,
        stages=tuple(name for name in settings.options(command).stages if name not in off),
        glossary=settings.translation.glossary | {e.words: e.meaning for e in taught},
        **{"keep_english": preferences.keep_english} | changes,
    )
    return await room.process(text, options)


def _answer_to(call: Call, source: Post) -> Answer:
    earlier = call.room.store.answers.to(call.room.id, call.message.id)
    return Answer(call.message.id, source.id, call.command, earlier.messages if earlier else [])


async def _reply(room: Room, command: str, text: Text) -> Reply:
    result = await _process(room, command, text)
    if result.errors:
        return Reply(room.say("rewrite.failed"))
    if not result.edits:
        return Reply(room.say(f"rewrite.{_why_unchanged(room, command, result.language)}"))
    if command == EXPLAIN:
        return Reply(_explanation(room, result))
    return Reply(text.marked(result.edits), for_copying=True)


def _why_unchanged(room: Room, command: str, language: Language) -> str:
    """Only text that the corrector has read is called right."""
    corrects = command != TRANSLATE and CORRECT in {*room.stages} - room.preferences.stages_off
    if language is Language.ENGLISH and corrects:
        return "right"
    return "sinhala" if language is Language.SINHALA else "left"


async def _show(
    room: Room, message: Incoming, answer: Answer, reply: Reply | None, source: Post
) -> None:
    """Make the bot's messages say the reply, by editing those that it has sent already."""
    platform, place = room.platform, message.place
    pieces = room.pieces(reply) if reply else []
    shown = []
    try:
        for piece, sent in zip_longest(pieces, answer.messages):
            if sent is None:
                shown.append(await platform.send(place, piece, answer.request))
                continue
            # Someone may have deleted it, and then it should stay deleted.
            with suppress(RefusedError):
                if piece:
                    shown.append(sent)
                    await platform.edit(place, sent, piece)
                else:
                    await platform.delete(place, sent, own=True)
    finally:
        if shown or answer.messages:
            room.store.answers.save(room.id, answer._replace(messages=shown))
    for sent in shown:
        exchange = Exchange(message.sender.id, source, answer.command)
        room.services.exchanges.set((room.id, sent), exchange)


def _explanation(room: Room, result: Result) -> Text:
    lines = [_explain(room, result.original, edit) for edit in result.edits[:_MOST_EXPLAINED]]
    if more := len(result.edits) - len(lines):
        lines.append(room.say("explain.more", count=more))
    return join(lines, "\n")


def _explain(room: Room, original: str, edit: Edit) -> Text:
    say = room.say
    old, new = original[edit.start : edit.end], edit.replacement
    if old.strip() or new.strip():
        form = "replaced" if old.strip() and new.strip() else "removed" if old.strip() else "added"
    else:
        form = "spacing"
    reason = edit.reason or say.name("edit", edit.kind)
    line = say(f"explain.{form}", old=literal(old), new=literal(new), reason=reason)
    if not edit.alternatives:
        return line
    others = join(map(literal, edit.alternatives), ", ")
    return join([line, say("explain.alternatives", others=others)], " ")


def _letters(text: str) -> str:
    """A capital or a comma is not worth interrupting a group for."""
    return "".join(filter(str.isalnum, text.casefold()))
