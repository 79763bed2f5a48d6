"""The commands that rewrite text, automatic replies and inline queries."""

import asyncio
from contextlib import suppress
from itertools import zip_longest

from nivaradi.bot.chat.context import ButtonContext, Chat, CommandContext, RecentRewrite
from nivaradi.bot.chat.moderation.screening import would_stop
from nivaradi.bot.chat.platform import (
    ChatMessage,
    IncomingMessage,
    InlineQuery,
    InlineResult,
    RefusedError,
    Reply,
)
from nivaradi.bot.chat.preferences import ListName
from nivaradi.bot.chat.store.answers import Answer
from nivaradi.bot.chat.store.database import StorageError
from nivaradi.bot.chat.text import Text, join, literal
from nivaradi.bot.stages import producing
from nivaradi.processors import Edit, Language, Output, Result

FIX, TRANSLATE, CORRECT, EXPLAIN = "fix", "translate", "correct", "explain"
AUTOMATIC = "(automatic)"
"""A fix that nobody asked for. No typed command can have this name."""
COMMANDS = FIX, TRANSLATE, CORRECT, EXPLAIN, AUTOMATIC

_MOST_EXPLAINED = 40


async def rewrite(ctx: CommandContext) -> None:
    chat, message = ctx.chat, ctx.message
    if ctx.command in (TRANSLATE, CORRECT) and (
        chat.stages_for(ctx.command) & chat.preferences.stages_off
    ):
        raise chat.error("rewrite.switched_off")
    source = source_of(ctx)
    if not source or not source.text.strip():
        raise ctx.usage_error()
    reply = await _reply(chat, ctx.command, source.text)
    recent = RecentRewrite(message.sender.id, source, ctx.command)
    rewrites = chat.services.rewrites
    if chat.private or message.reply_ephemeral:
        rewrites[chat.id, "latest", message.sender.id] = recent
    if not message.reply_ephemeral:
        await _show(chat, message, _answer_to(ctx, source), reply, source)
    elif reply.for_copying and not chat.private:
        rewrites[chat.id, message.id] = recent
        await ctx.answer(reply.text, [[chat.button(chat.say("rewrite.post"), "post", message.id)]])
    else:
        await chat.send_privately(message, reply)


async def reply_automatically(ctx: CommandContext) -> bool:
    """Offer a fix that nobody asked for, if there is one worth offering."""
    chat, message = ctx.chat, ctx.message
    result = await _process(chat, FIX, ctx.argument)
    if result.errors or _letters(result.text) == _letters(result.original):
        await withdraw(chat, message, _answer_to(ctx, message))
        return False
    if not chat.services.rate_limits.may_post(chat.id, message.sender.id):
        chat.services.metrics.drop("limited")
        return False
    reply = Reply(ctx.argument.marked(result.edits))
    await _show(chat, message, _answer_to(ctx, message), reply, message)
    return True


def source_of(ctx: CommandContext) -> ChatMessage | None:
    """The text after the command, or else the message that it replies to."""
    chat, message = ctx.chat, ctx.message
    if ctx.argument:
        return ChatMessage(message.id, message.sender, ctx.argument)
    if message.replied_to:
        return original_of(chat, message.replied_to)
    latest = chat.services.rewrites.get((chat.id, "latest", message.sender.id))
    return latest.source if latest and ctx.command == EXPLAIN else None


def original_of(chat: Chat, replied_to: ChatMessage) -> ChatMessage:
    """For a recent answer of the bot's, the text that it answered. Any other post is itself."""
    recent = chat.services.rewrites.get((chat.id, replied_to.id))
    return recent.source if recent else replied_to


async def follow_edit(chat: Chat, message: IncomingMessage, answer: Answer) -> None:
    """Bring the answer to someone's request up to date with the message that they asked about."""
    reply = await _reply(chat, answer.command, message.text) if message.text else None
    await _show(chat, message, answer, reply, message)


async def withdraw(chat: Chat, message: IncomingMessage, answer: Answer) -> None:
    await _show(chat, message, answer, None, message)


async def post(ctx: ButtonContext, request: str) -> None:
    """Show everyone a private answer, unless the group's rules would have stopped its text."""
    chat, query = ctx.chat, ctx.query
    key = chat.id, int(request)
    recent = chat.services.rewrites.get(key)
    if not recent or recent.asker != query.sender.id:
        raise chat.error("button.expired")
    if not query.publish or await would_stop(chat, query.place, query.sender, recent.source.text):
        raise chat.error("rewrite.not_posted")
    if not chat.services.rate_limits.may_post(chat.id, query.sender.id):
        raise chat.error("limit.slow_down")
    chat.services.rewrites.pop(key, None)
    result = await _process(chat, recent.command, recent.source.text)
    text = recent.source.text.edited(result.edits)
    for piece in chat.split_reply(Reply(join([literal(query.sender.name), text], "\n"))):
        await query.publish(piece)
    await ctx.show(Reply(chat.say("rewrite.posted")))


async def answer_inline(chat: Chat, query: InlineQuery) -> None:
    """Offer the fixed text first, and then the other readings that differ from it."""
    if query.truncated:
        await query.answer([], chat.say("inline.too_long").plain)
        return
    text, keeps = Text(query.text), chat.preferences.keep_english
    results = await asyncio.gather(
        _process(chat, FIX, text),
        _process(chat, TRANSLATE, text, keep_english=not keeps),
    )
    titles = "fixed", "translated" if keeps else "kept"
    offers: dict[str, str] = {}
    for result, title in zip(results, titles, strict=True):
        if result.edits:
            offers.setdefault(result.text, title)
    offers = offers or {query.text: "unchanged"}
    suggestions = [
        InlineResult(chat.say(f"inline.{t}").plain, words) for words, t in offers.items()
    ]
    await query.answer(suggestions, None)


async def _process(chat: Chat, command: str, text: Text, **changes: bool) -> Result:
    settings, preferences = chat.services.engine.settings, chat.preferences
    command = command if command in (TRANSLATE, CORRECT) else FIX
    taught = chat.store.chats.lists(chat.id)[ListName.GLOSSARY]
    stages = settings.options(command).stages
    only_flagging = {*producing(Output.FLAGS, stages)} - {*producing(Output.EDITS, stages)}
    off = preferences.stages_off | only_flagging
    options = settings.options(
        command,
        stages=tuple(name for name in stages if name not in off),
        glossary=settings.translation.glossary | {e.words: e.meaning for e in taught},
        **{"keep_english": preferences.keep_english} | changes,
    )
    return await chat.process(text, options)


def _answer_to(ctx: CommandContext, source: ChatMessage) -> Answer:
    earlier = ctx.chat.store.answers.to(ctx.chat.id, ctx.message.id)
    return Answer(ctx.message.id, source.id, ctx.command, earlier.messages if earlier else [])


async def _reply(chat: Chat, command: str, text: Text) -> Reply:
    result = await _process(chat, command, text)
    if result.errors:
        return Reply(chat.say("rewrite.failed"))
    if not result.edits:
        return Reply(chat.say(f"rewrite.{_why_unchanged(chat, command, result.language)}"))
    if command == EXPLAIN:
        return Reply(_explanation(chat, result))
    return Reply(text.marked(result.edits), for_copying=True)


def _why_unchanged(chat: Chat, command: str, language: Language) -> str:
    """Only text that the corrector has read is called right."""
    corrects = command != TRANSLATE and chat.stages_for(CORRECT) <= {*chat.enabled_stages}
    if language is Language.ENGLISH and corrects:
        return "right"
    return "sinhala" if language is Language.SINHALA else "left"


async def _show(
    chat: Chat, message: IncomingMessage, answer: Answer, reply: Reply | None, source: ChatMessage
) -> None:
    """Make the bot's messages say the reply, by editing those that it has sent already."""
    platform, place = chat.platform, message.place
    pieces = chat.split_reply(reply) if reply else []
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
        # If this fails, the reply has still been given. It only will not follow an edit.
        with suppress(StorageError):
            if shown or answer.messages:
                chat.store.answers.save(chat.id, answer._replace(messages=shown))
    for sent in shown:
        recent = RecentRewrite(message.sender.id, source, answer.command)
        chat.services.rewrites[chat.id, sent] = recent


def _explanation(chat: Chat, result: Result) -> Text:
    lines = [_explain(chat, result.original, edit) for edit in result.edits[:_MOST_EXPLAINED]]
    if more := len(result.edits) - len(lines):
        lines.append(chat.say("explain.more", count=more))
    return join(lines, "\n")


def _explain(chat: Chat, original: str, edit: Edit) -> Text:
    say = chat.say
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
