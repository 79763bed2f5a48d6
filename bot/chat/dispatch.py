"""Runs commands and button handlers, after applying rate limits and checking permissions."""

import logging
from contextlib import suppress

from nivaradi.bot.chat import rewriting
from nivaradi.bot.chat.commands import BUTTONS, COMMANDS
from nivaradi.bot.chat.context import ButtonContext, Chat, CommandContext, CommandError
from nivaradi.bot.chat.moderation.policy import REPORT
from nivaradi.bot.chat.platform import (
    CallbackQuery,
    IncomingMessage,
    InlineQuery,
    RefusedError,
    Reply,
)
from nivaradi.bot.chat.store.answers import Answer
from nivaradi.bot.chat.store.database import StorageError
from nivaradi.bot.engine import OverloadedError

log = logging.getLogger(__name__)


async def answer_message(ctx: CommandContext) -> bool:
    """Run the command, or tell its sender why not. Return whether it was run."""
    try:
        return await _answer_once(ctx)
    except StorageError as error:
        chat, message = ctx.chat, ctx.message
        chat.services.metrics.drop("database")
        is_awaited = ctx.command != rewriting.AUTOMATIC and not chat.is_stale(message.time)
        is_unseen = chat.private or message.reply_ephemeral
        if is_awaited and (
            is_unseen or chat.services.rate_limits.may_post(chat.id, message.sender.id)
        ):
            await ctx.answer(chat.explain(error))
        return False


async def _answer_once(ctx: CommandContext) -> bool:
    chat, message = ctx.chat, ctx.message
    if chat.store.answers.to(chat.id, message.id):
        return False
    if ctx.command in COMMANDS and ctx.command not in rewriting.COMMANDS:
        # Saved first, so that a command that is redelivered after a crash does not run twice.
        # A command that needs no storage, such as /help, still works if this fails.
        with suppress(StorageError):
            chat.store.answers.save(chat.id, Answer(message.id, message.id, ctx.command, []))
    # However old or frequent the request, it is honoured. Only its answer may be withheld.
    if ctx.command == "forget":
        chat.services.forget(message.sender.id)
    if chat.is_stale(message.time):
        chat.services.metrics.drop("stale")
        if chat.services.rate_limits.slow_down_notices.allows("stale"):
            log.info("Leaving old requests unanswered. If they are new, check this host's clock.")
        return False
    return await _run(ctx)


async def answer_edit(
    chat: Chat, message: IncomingMessage, ctx: CommandContext | None, passes: bool
) -> None:
    """Bring the answers up to date. An edit only ever runs a rewriting command."""
    answers, own = chat.store.answers, chat.store.answers.to(chat.id, message.id)
    for answer in answers.about(chat.id, message.id):
        if not passes:
            await rewriting.withdraw(chat, message, answer)
        elif chat.services.rate_limits.requests.allows(message.sender.id):
            await rewriting.follow_edit(chat, message, answer)
    if ctx and passes and ctx.command in rewriting.COMMANDS:
        if own or not (ctx.command == rewriting.AUTOMATIC or chat.is_stale(message.time)):
            await _run(ctx)
    elif own:
        await rewriting.withdraw(chat, message, own)


async def answer_callback_query(here: Chat, query: CallbackQuery) -> None:
    try:
        if not here.services.rate_limits.interactions.allows(query.sender.id):
            raise here.error("limit.slow_down")
        name, chat_id, *arguments = query.data.split(":")
        handler, right = BUTTONS[name]
        chat = here if int(chat_id) == here.id else Chat(here.services, int(chat_id))
        # A chat's pages open only in the chat itself, in its log, or in private.
        logs_here = chat.preferences.log and chat.preferences.log.chat == here.id
        if not (chat is here or here.private or logs_here):
            raise here.error("button.expired")
        await chat.require(query.sender, right)
        await handler(ButtonContext(chat, query), *arguments)
    except (CommandError, OverloadedError, RefusedError, StorageError) as error:
        await query.notify(Reply(here.explain(error)))
    except (LookupError, OverflowError, TypeError, ValueError):
        log.info("A button's data made no sense", exc_info=True)
        await query.notify(Reply(here.say("button.expired")))


async def answer_inline_query(chat: Chat, query: InlineQuery) -> None:
    if chat.services.rate_limits.interactions.allows(query.sender.id):
        await rewriting.answer_inline(chat, query)
    else:
        chat.services.metrics.drop("limited")


async def _run(ctx: CommandContext) -> bool:
    chat = ctx.chat
    if ctx.command == rewriting.AUTOMATIC:
        return await rewriting.reply_automatically(ctx)
    if not await _is_admitted(ctx):
        return False
    try:
        if not (command := COMMANDS.get(ctx.command)):
            raise chat.error("usage.unknown")
        if command.for_groups and chat.private:
            raise chat.error("usage.in_group")
        await command.run(ctx)
    except RefusedError as error:
        # A member's command asks only to send its answer, so another would be refused too.
        if not (command and command.right):
            raise
        await ctx.answer(chat.explain(error))
    except (CommandError, OverloadedError) as error:
        await ctx.answer(chat.explain(error))
    return True


async def _is_admitted(ctx: CommandContext) -> bool:
    """Apply the rate limits and check the sender's rights. Whoever fails is told, within reason."""
    chat, message, user = ctx.chat, ctx.message, ctx.message.sender.id
    rate_limits, command = chat.services.rate_limits, COMMANDS.get(ctx.command)
    in_public = not (chat.private or message.reply_ephemeral)
    # Members' requests must not crowd out an admin's command, or a report.
    is_urgent = command and (command.right or ctx.command == REPORT)
    if not rate_limits.requests.allows(user) or (
        in_public and not is_urgent and not rate_limits.may_post(chat.id, user)
    ):
        chat.services.metrics.drop("limited")
        if message.reply_ephemeral or rate_limits.slow_down_notices.allows(chat.id):
            await ctx.answer(chat.say("limit.slow_down"))
        return False
    try:
        if command:
            await chat.require(message.sender, command.right)
    except CommandError as error:
        if not in_public or rate_limits.may_post(chat.id, user):
            await ctx.answer(error.reason)
        return False
    return True
