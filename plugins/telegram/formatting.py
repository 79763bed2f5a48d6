"""Between Telegram's entities, which count UTF-16 units, and the bot's own."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import regex
from telegram import CopyTextButton, InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity
from telegram.constants import InlineKeyboardButtonLimit, MessageLimit

from nivaradi.bot.chat.platform import Reply
from nivaradi.bot.chat.text import CHANGED, LITERAL, Text, TextEntity
from nivaradi.processors.edits import utf16_length

_PROTECTED = {
    "bot_command": "command",
    "cashtag": "hashtag",
    "code": "code",
    "custom_emoji": "emoji",
    "date_time": "number",
    "email": "email",
    "hashtag": "hashtag",
    "mention": "mention",
    "phone_number": "number",
    "pre": "code",
    "text_mention": "mention",
    "url": "url",
}
# Telegram finds links and tags by itself, and a `text_mention` would ping.
_SENT_BACK = {
    *("bold", "italic", "underline", "strikethrough", "spoiler", "text_link"),
    *("blockquote", "expandable_blockquote", "code", "pre"),
}
_OWN_ENTITIES = {CHANGED: "bold", LITERAL: "code"}
_USERNAME = regex.compile(r"(?<![\w/])@([A-Za-z0-9_]{3,32})(?!\w)")


def fits(text: Text) -> bool:
    # Entities past the limit are dropped without a word, and a link would go with them.
    return (
        utf16_length(text.plain) <= MessageLimit.MAX_TEXT_LENGTH
        and len(_outgoing(text)) <= MessageLimit.MESSAGE_ENTITIES
    )


def read_text(plain: str, entities: Sequence[MessageEntity]) -> Text:
    offsets = _offsets(plain) if entities else []
    converted = (
        TextEntity(
            bisect_left(offsets, entity.offset),
            bisect_left(offsets, entity.offset + entity.length),
            str(entity.type),
            entity.url,
            entity.language,
            _PROTECTED.get(entity.type),
        )
        for entity in entities
    )
    return Text(plain, tuple(converted))


def write_entities(text: Text) -> list[MessageEntity]:
    entities = sorted(_outgoing(text), key=lambda entity: (entity.start, -entity.end))
    offsets = _offsets(text.plain) if entities else []
    return [
        MessageEntity(
            _OWN_ENTITIES.get(entity.kind, entity.kind),
            offsets[entity.start],
            offsets[entity.end] - offsets[entity.start],
            url=entity.url,
            language=entity.syntax,
        )
        for entity in entities
    ]


def write_keyboard(reply: Reply, private: bool) -> InlineKeyboardMarkup | None:
    rows = [
        [InlineKeyboardButton(button.label, callback_data=button.data) for button in row]
        for row in reply.buttons
    ]
    plain = reply.text.plain
    is_short = utf16_length(plain) <= InlineKeyboardButtonLimit.MAX_COPY_TEXT
    if private and reply.for_copying and is_short:
        rows.append([InlineKeyboardButton("📋", copy_text=CopyTextButton(plain))])
    return InlineKeyboardMarkup(rows) if rows else None


def _outgoing(text: Text) -> list[TextEntity]:
    entities = [
        entity
        for entity in text.entities
        if entity.kind in _SENT_BACK or entity.kind in _OWN_ENTITIES
    ]
    # Telegram pings any @name that it finds, except in code or a link. So link each to its profile.
    quiet = [
        entity
        for entity in text.entities
        if entity.kind in ("code", "pre", "url", LITERAL) or entity.url
    ]
    return entities + [
        TextEntity(*name.span(), "text_link", f"https://t.me/{name[1]}")
        for name in _USERNAME.finditer(text.plain)
        if not any(entity.start < name.end() and name.start() < entity.end for entity in quiet)
    ]


def _offsets(plain: str) -> list[int]:
    return list(accumulate((1 + (letter > "\uffff") for letter in plain), initial=0))
