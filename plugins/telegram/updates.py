"""Turns Telegram's updates into the bot's events."""

from collections.abc import Sequence
from contextlib import suppress

import telegram
from telegram import ChatMember, InlineQueryResultArticle, InputTextMessageContent
from telegram.constants import CallbackQueryLimit, InlineQueryLimit

from nivaradi.bot.chat.platform import (
    BotAdded,
    CallbackQuery,
    ChatMessage,
    Event,
    IncomingMessage,
    InlineQuery,
    InlineResult,
    Place,
    RefusedError,
    Reply,
    User,
)
from nivaradi.bot.chat.text import Text, clip
from nivaradi.plugins.telegram.formatting import read_text
from nivaradi.plugins.telegram.platform import TelegramPlatform
from nivaradi.processors.edits import utf16_length

WANTED = ("message", "edited_message", "callback_query", "inline_query", "my_chat_member")


def read_update(platform: TelegramPlatform, update: telegram.Update) -> Event | None:
    if message := update.message or update.edited_message:
        if message.migrate_to_chat_id:
            platform.on_migrate(message.chat_id, message.migrate_to_chat_id)
        elif message.migrate_from_chat_id:
            platform.on_migrate(message.migrate_from_chat_id, message.chat_id)
        return _incoming(message, edited=update.message is None)
    if update.callback_query:
        return _callback_query(platform, update.callback_query)
    if update.inline_query and update.inline_query.query.strip():
        return _inline_query(platform, update.inline_query)
    if (change := update.my_chat_member) and change.chat.type in ("group", "supergroup"):
        absent = ChatMember.LEFT, ChatMember.BANNED
        if change.old_chat_member.status in absent and change.new_chat_member.status not in absent:
            return BotAdded(Place(change.chat.id), change.date.timestamp())
    return None


def _incoming(message: telegram.Message, edited: bool) -> IncomingMessage | None:
    # Anonymous admins and channels come with a placeholder for a user, which is marked as a bot.
    from_bot = not message.sender_chat and (not message.from_user or message.from_user.is_bot)
    is_service = not (message.text or message.caption or message.effective_attachment)
    # A linked channel's post is its admins' own.
    if from_bot or is_service or message.is_automatic_forward:
        return None
    replied_to = message.reply_to_message
    # In a topic, a message that replies to nothing is given as a reply to the topic's creation.
    if replied_to and replied_to.forum_topic_created:
        replied_to = None
    sent = message.edit_date or message.date
    mentions = message.parse_entities(["text_mention"]) if message.text else {}
    return IncomingMessage(
        message.message_id,
        _sender(message),
        _text(message),
        place=_place(message),
        time=sent.timestamp(),
        title=message.chat.title or "",
        edited=edited,
        forwarded=bool(message.forward_origin),
        # Messages that were picked and forwarded together bear the same time.
        batch=str(sent) if message.forward_origin else message.media_group_id,
        replied_to=ChatMessage(replied_to.message_id, _sender(replied_to), _text(replied_to))
        if replied_to
        else None,
        mentions={words: _person(entity.user) for entity, words in mentions.items() if entity.user},
    )


def _callback_query(
    platform: TelegramPlatform, query: telegram.CallbackQuery
) -> CallbackQuery | None:
    if not (message := query.message) or not query.data:
        return None
    place = _place(message)

    async def notify(reply: Reply) -> None:
        note = clip(reply.text.plain, CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH)
        await platform.answer(lambda: query.answer(note, show_alert=True))

    async def replace(reply: Reply) -> None:
        # The button spins until the query is answered, but the page matters more.
        with suppress(RefusedError):
            await platform.answer(query.answer)
        await platform.edit(place, message.message_id, reply)

    sender = _person(query.from_user)
    return CallbackQuery(
        place=place, sender=sender, data=query.data, notify=notify, replace=replace
    )


def _inline_query(platform: TelegramPlatform, query: telegram.InlineQuery) -> InlineQuery:
    async def answer(suggestions: Sequence[InlineResult], note: str | None) -> None:
        results = [
            InlineQueryResultArticle(
                str(number), s.title, InputTextMessageContent(s.text), description=s.text
            )
            for number, s in enumerate(suggestions)
        ]
        button = telegram.InlineQueryResultsButton(note, start_parameter="long") if note else None
        # Answers follow the person's own glossary, so Telegram must not show them to others.
        await platform.answer(
            lambda: query.answer(results, cache_time=0, is_personal=True, button=button)
        )

    # Telegram cuts a longer query without a word, and the rest of the message would be lost.
    truncated = utf16_length(query.query) >= InlineQueryLimit.MAX_QUERY_LENGTH
    return InlineQuery(_person(query.from_user), query.query, answer, truncated)


def _place(message: telegram.MaybeInaccessibleMessage) -> Place:
    # A chain of replies has a thread id as well, but only a topic's can be sent to.
    in_topic = isinstance(message, telegram.Message) and message.is_topic_message
    topic = getattr(message, "message_thread_id", None) if in_topic else None
    return Place(message.chat.id, topic or 0, private=message.chat.type == "private")


def _sender(message: telegram.Message) -> User:
    if message.from_user and not message.sender_chat:
        return _person(message.from_user)
    chat = message.sender_chat or message.chat
    return User(chat.id, chat.title or str(chat.id), chat.username and f"@{chat.username}")


def _person(user: telegram.User) -> User:
    return User(user.id, user.full_name, user.username and f"@{user.username}")


def _text(message: telegram.Message) -> Text:
    if message.text:
        return read_text(message.text, message.entities)
    return read_text(message.caption or "", message.caption_entities)
