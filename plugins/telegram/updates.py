"""Turns Telegram's updates into the bot's events."""

from collections.abc import Sequence
from contextlib import suppress

import telegram
from telegram import InlineQueryResultArticle, InputTextMessageContent
from telegram.constants import CallbackQueryLimit, InlineQueryLimit

from nivaradi.bot.chat.platform import (
    BotAdded,
    CallbackQuery,
    ChatMessage,
    Event,
    ForwardOrigin,
    IncomingMessage,
    InlineQuery,
    InlineResult,
    MemberJoined,
    Place,
    RefusedError,
    Reply,
    User,
)
from nivaradi.bot.chat.text import Text, clip, join, link
from nivaradi.plugins.telegram.formatting import read_text
from nivaradi.plugins.telegram.platform import TelegramPlatform, is_present
from nivaradi.processors.edits import utf16_length

WANTED = (
    *("message", "edited_message", "callback_query", "inline_query"),
    *("my_chat_member", "chat_member"),
)


def read_update(platform: TelegramPlatform, update: telegram.Update) -> Sequence[Event | None]:
    if message := update.message or update.edited_message:
        if message.migrate_to_chat_id:
            platform.on_migrate(message.chat_id, message.migrate_to_chat_id)
        elif message.migrate_from_chat_id:
            platform.on_migrate(message.migrate_from_chat_id, message.chat_id)
        for post in (message, message.reply_to_message):
            if post and post.is_automatic_forward:
                platform.channel_posts[message.chat_id, post.message_id] = True
        joins = [_joined(message, user) for user in message.new_chat_members]
        return joins or [_incoming(platform, message, edited=update.message is None)]
    if update.callback_query:
        return [_callback_query(platform, update.callback_query)]
    if update.inline_query and update.inline_query.query.strip():
        return [_inline_query(platform, update.inline_query)]
    # Large groups get no message about a join, and only an admin bot gets `chat_member`.
    change = update.my_chat_member or update.chat_member
    if not change or change.chat.type not in ("group", "supergroup"):
        return []
    if is_present(change.old_chat_member) or not is_present(change.new_chat_member):
        return []
    if update.my_chat_member:
        return [BotAdded(Place(change.chat.id), change.date.timestamp())]
    return [_joined(change, change.new_chat_member.user)]


def _joined(
    notice: telegram.Message | telegram.ChatMemberUpdated, user: telegram.User
) -> MemberJoined | None:
    if user.is_bot:
        return None
    by = _sender(notice).id if isinstance(notice, telegram.Message) else notice.from_user.id
    place, when = Place(notice.chat.id), notice.date.timestamp()
    return MemberJoined(place, _user(user), when, None if by == user.id else by)


def _incoming(
    platform: TelegramPlatform, message: telegram.Message, edited: bool
) -> IncomingMessage | None:
    # Anonymous admins and channels come with a placeholder for a user, which is marked as a bot.
    from_bot = not message.sender_chat and (not message.from_user or message.from_user.is_bot)
    text, attached = _text(message), _attached(message)
    is_service = not (text or attached or message.effective_attachment)
    # A linked channel's post is its admins' own.
    if from_bot or is_service or message.is_automatic_forward:
        return None
    replied_to = message.reply_to_message
    # A message that replies to nothing is given as a reply to its topic's creation, or to the
    # channel's post that it comments on.
    if replied_to and (replied_to.forum_topic_created or replied_to.is_automatic_forward):
        replied_to = None
    sent = message.edit_date or message.date
    mentions = message.parse_entities(["text_mention"]) if message.text else {}
    return IncomingMessage(
        message.message_id,
        _sender(message),
        text,
        attached,
        place=_place(platform, message),
        time=sent.timestamp(),
        title=message.chat.title or "",
        edited=edited,
        forward=_origin(message.forward_origin) if message.forward_origin else None,
        # Messages that were picked and forwarded together bear the same time.
        batch=str(sent) if message.forward_origin else message.media_group_id,
        replied_to=_chat_message(replied_to) if replied_to else None,
        mentions={words: _user(entity.user) for entity, words in mentions.items() if entity.user},
    )


def _callback_query(
    platform: TelegramPlatform, query: telegram.CallbackQuery
) -> CallbackQuery | None:
    if not (message := query.message) or not query.data:
        return None
    place = _place(platform, message)

    async def notify(reply: Reply) -> None:
        note = clip(reply.text.plain, CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH)
        await platform.answer(lambda: query.answer(note, show_alert=True))

    async def replace(reply: Reply) -> None:
        # The button spins until the query is answered, but the page matters more.
        with suppress(RefusedError):
            await platform.answer(query.answer)
        await platform.edit(place, message.message_id, reply)

    sender = _user(query.from_user)
    return CallbackQuery(
        place=place, sender=sender, data=query.data, notify=notify, replace=replace
    )


def _inline_query(platform: TelegramPlatform, query: telegram.InlineQuery) -> InlineQuery:
    async def answer(offered: Sequence[InlineResult], note: str | None) -> None:
        results = [
            InlineQueryResultArticle(
                str(number), s.title, InputTextMessageContent(s.text), description=s.text
            )
            for number, s in enumerate(offered)
        ]
        button = telegram.InlineQueryResultsButton(note, start_parameter="long") if note else None
        # Answers follow the user's own glossary, so Telegram must not show them to others.
        await platform.answer(
            lambda: query.answer(results, cache_time=0, is_personal=True, button=button)
        )

    # Telegram cuts a longer query without a word, and the rest of the message would be lost.
    truncated = utf16_length(query.query) >= InlineQueryLimit.MAX_QUERY_LENGTH
    return InlineQuery(_user(query.from_user), query.query, answer, truncated)


def _place(platform: TelegramPlatform, message: telegram.MaybeInaccessibleMessage) -> Place:
    chat, private = message.chat.id, message.chat.type == "private"
    if not isinstance(message, telegram.Message):
        return Place(chat, private=private)
    if message.is_topic_message:
        return Place(chat, message.message_thread_id or 0, private=private)
    # Any chain of replies has a thread id, but only comments are shown apart from the group.
    parent = message.reply_to_message
    root = message.message_thread_id or (parent.message_id if parent else 0)
    return Place(chat, 0, root if (chat, root) in platform.channel_posts else 0, private)


def _chat_message(message: telegram.Message) -> ChatMessage:
    return ChatMessage(message.message_id, _sender(message), _text(message), _attached(message))


def _sender(message: telegram.Message) -> User:
    if message.from_user and not message.sender_chat:
        return _user(message.from_user)
    return _chat_as_user(message.sender_chat or message.chat)


def _user(user: telegram.User) -> User:
    return User(user.id, user.full_name, user.username and f"@{user.username}")


def _chat_as_user(chat: telegram.Chat) -> User:
    return User(chat.id, chat.title or str(chat.id), chat.username and f"@{chat.username}")


def _origin(origin: telegram.MessageOrigin) -> ForwardOrigin:
    sent = origin.date.timestamp()
    match origin:
        case telegram.MessageOriginUser():
            return ForwardOrigin(sender=_user(origin.sender_user), time=sent)
        case telegram.MessageOriginChat():
            return ForwardOrigin(sender=_chat_as_user(origin.sender_chat), time=sent)
        case telegram.MessageOriginChannel():
            return ForwardOrigin(sender=_chat_as_user(origin.chat), time=sent)
        case _:
            return ForwardOrigin(sender_name=getattr(origin, "sender_user_name", ""), time=sent)


def _text(message: telegram.Message) -> Text:
    if message.text:
        return read_text(message.text, message.entities)
    return read_text(message.caption or "", message.caption_entities)


def _attached(message: telegram.Message) -> Text:
    parts: list[Text] = []
    # A quote from this chat has been screened already, as its own author's words.
    if message.quote and message.external_reply:
        parts.append(read_text(message.quote.text, message.quote.entities or ()))
    if poll := message.poll:
        parts.append(read_text(poll.question, poll.question_entities))
        parts.append(read_text(poll.description or "", poll.description_entities))
        parts += (read_text(option.text, option.text_entities) for option in poll.options)
        parts.append(read_text(poll.explanation or "", poll.explanation_entities))
    if checklist := message.checklist:
        parts.append(read_text(checklist.title, checklist.title_entities))
        parts += (read_text(task.text, task.text_entities) for task in checklist.tasks)
    for row in message.reply_markup.inline_keyboard if message.reply_markup else ():
        parts += (link(b.text, b.url or (b.login_url.url if b.login_url else None)) for b in row)
    # A preview can show an address that is nowhere in the text.
    preview = message.link_preview_options.url if message.link_preview_options else None
    if (
        isinstance(preview, str)
        and preview.split("//")[-1].rstrip("/") not in _text(message).with_links_shown()
    ):
        parts.append(Text(preview))
    return join(filter(None, parts), "\n")
