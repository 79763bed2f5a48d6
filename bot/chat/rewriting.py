"""The commands that rewrite text, automatic replies and inline queries."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from nivaradi.bot.chat import readings
from nivaradi.bot.chat.context import ButtonContext, Chat, CommandContext, RecentRewrite
from nivaradi.bot.chat.explanations import explanation
from nivaradi.bot.chat.moderation.screening import would_stop
from nivaradi.bot.chat.platform import (
    ChatMessage,
    IncomingMessage,
    InlineQuery,
    InlineResult,
    RefusedError,
    Reply,
)
from nivaradi.bot.chat.preferences import EnglishWords, ListName
from nivaradi.bot.chat.store.answers import Answer
from nivaradi.bot.chat.store.database import StorageError
from nivaradi.bot.chat.text import Text, join, literal
from nivaradi.bot.stages import producing
from nivaradi.processors import Language, Output, Result

FIX, TRANSLATE, CORRECT, EXPLAIN = "fix", "translate", "correct", "explain"
AUTOMATIC = "(automatic)"
"""A fix that nobody asked for. No typed command can have this name."""
COMMANDS = FIX, TRANSLATE, CORRECT, EXPLAIN, AUTOMATIC


async def rewrite(ctx: CommandContext) -> None:
    chat, message = ctx.chat, ctx.message
    is_single = ctx.command in (TRANSLATE, CORRECT)
    if is_single and chat.stages_for(ctx.command) & chat.preferences.stages_off:
        raise chat.error("rewrite.switched_off")
    source = source_of(ctx)
    if not source or not source.text.strip():
        if source and not chat.private and not await chat.platform.can_read_all_messages(chat.id):
            raise chat.error("privacy.hidden_text")
        raise ctx.usage_error()
    can_post = bool(message.reply_ephemeral) and not chat.private
    recent = RecentRewrite(message.id, message.sender.id, source, can_post=can_post)
    reply = await _reply(chat, ctx.command, recent)
    if chat.private or message.reply_ephemeral:
        chat.services.rewrites[chat.id, "latest", message.sender.id] = recent
    if chat.private and message.forward:
        report = chat.button(chat.say("forward.button"), "forward", message.id)
        reply = replace(reply, buttons=[*reply.buttons, [report]])
    if message.reply_ephemeral:
        await chat.send_privately(message, reply)
    else:
        await _show(chat, message, _answer_to(ctx, source), reply, recent)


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
    source = ChatMessage(message.id, message.sender, ctx.argument)
    recent = RecentRewrite(message.id, message.sender.id, source)
    await _show(chat, message, _answer_to(ctx, message), _fixed(chat, recent, result), recent)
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
    """For a recent answer of the bot's, the text that it answered. Any other is itself."""
    recent = chat.services.rewrites.get((chat.id, replied_to.id))
    return recent.source if recent else replied_to


async def follow_edit(chat: Chat, message: IncomingMessage, answer: Answer) -> None:
    """Bring the answer to someone's request up to date with the message that they asked about."""
    earlier = chat.services.rewrites.get((chat.id, "request", answer.request))
    recent = RecentRewrite(answer.request, earlier.asker if earlier else message.sender.id, message)
    reply = await _reply(chat, answer.command, recent) if message.text else None
    await _show(chat, message, answer, reply, recent)


async def withdraw(chat: Chat, message: IncomingMessage, answer: Answer) -> None:
    await _show(chat, message, answer, None, None)


async def post(ctx: ButtonContext, request: str) -> None:
    """Show everyone an ephemeral answer, unless the group's rules would have stopped its text."""
    chat, query = ctx.chat, ctx.query
    key = chat.id, "request", int(request)
    recent = chat.services.rewrites.get(key)
    if not recent or not recent.can_post or recent.asker != query.sender.id:
        raise chat.error("button.expired")
    name, source = literal(query.sender.name), recent.source.text
    signed = join([name, source], "\n")
    if not query.publish or await would_stop(chat, query.place, query.sender, signed):
        raise chat.error("rewrite.not_posted")
    if not chat.services.rate_limits.may_post(chat.id, query.sender.id):
        raise chat.error("limit.slow_down")
    chat.services.rewrites.pop(key, None)
    text = join([name, source.edited(readings.chosen_edits(recent))], "\n")
    for piece in chat.split_reply(Reply(text)):
        await query.publish(piece)
    await ctx.show(Reply(chat.say("rewrite.posted")))


async def answer_inline(chat: Chat, query: InlineQuery) -> None:
    """Offer the fixed text first, and then each other treatment of English that differs from it."""
    if query.truncated:
        await query.answer([], chat.say("inline.too_long").plain)
        return
    text = Text(query.text)
    others = [english for english in EnglishWords if english is not chat.preferences.english]
    results = await asyncio.gather(
        _process(chat, FIX, text), *(_process(chat, TRANSLATE, text, english) for english in others)
    )
    titles: dict[str, str] = {}
    for result, title in zip(results, ["fixed", *others], strict=True):
        if result.edits:
            titles.setdefault(result.text, title)
    titles = titles or {query.text: "unchanged"}
    offered = [InlineResult(chat.say(f"inline.{t}").plain, words) for words, t in titles.items()]
    await query.answer(offered, None)


async def _process(
    chat: Chat, command: str, text: Text, english: EnglishWords | None = None
) -> Result:
    settings, preferences = chat.services.engine.settings, chat.preferences
    command = command if command in (TRANSLATE, CORRECT) else FIX
    taught = chat.store.chats.lists(chat.id)[ListName.GLOSSARY]
    stages = settings.options(command, mask=False).stages
    only_flagging = {*producing(Output.FLAGS, stages)} - {*producing(Output.EDITS, stages)}
    off, english = preferences.stages_off | only_flagging, english or preferences.english
    return await chat.process(
        text,
        command,
        stages=tuple(name for name in stages if name not in off),
        glossary=settings.translation.glossary | {e.words: e.meaning for e in taught},
        keep_english=english is EnglishWords.KEEP,
        spell_english=english is EnglishWords.SPELL,
    )


def _answer_to(ctx: CommandContext, source: ChatMessage) -> Answer:
    earlier = ctx.chat.store.answers.to(ctx.chat.id, ctx.message.id)
    return Answer(ctx.message.id, source.id, ctx.command, earlier.messages if earlier else [])


async def _reply(chat: Chat, command: str, recent: RecentRewrite) -> Reply:
    result = await _process(chat, command, recent.source.text)
    if result.errors:
        return Reply(chat.say("rewrite.failed"))
    if command == EXPLAIN and (result.edits or result.suggestions):
        return Reply(explanation(chat.say, result))
    if result.edits:
        return _fixed(chat, recent, result)
    if result.suggestions:
        return Reply(chat.say("rewrite.only_suggestions"))
    return Reply(chat.say(f"rewrite.{_why_unchanged(chat, command, result.language)}"))


def _fixed(chat: Chat, recent: RecentRewrite, result: Result) -> Reply:
    recent = replace(recent, edits=result.edits)
    chat.services.rewrites[chat.id, "request", recent.request] = recent
    return readings.reply(chat, recent)


def _why_unchanged(chat: Chat, command: str, language: Language) -> str:
    """Only text that the corrector has read is called right."""
    corrects = command != TRANSLATE and chat.stages_for(CORRECT) <= {*chat.enabled_stages}
    if language is Language.ENGLISH and corrects:
        return "right"
    return "sinhala" if language is Language.SINHALA else "left"


async def _show(
    chat: Chat,
    message: IncomingMessage,
    answer: Answer,
    reply: Reply | None,
    recent: RecentRewrite | None,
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
    if recent:
        chat.services.rewrites.update({(chat.id, sent): recent for sent in shown})


def _letters(text: str) -> str:
    """A capital or a comma is not worth interrupting a group for."""
    return "".join(filter(str.isalnum, text.casefold()))
