"""The bot's replies in Discord's terms. Members' own formatting is already in their text."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import discord

from nivaradi.bot.chat.platform import Button, Reply
from nivaradi.bot.chat.text import CHANGED, LITERAL, Text, clip

MAX_CONTENT = 2_000
MAX_LABEL = 80
MAX_ROWS = 5


def fits(text: Text) -> bool:
    return len(text) <= MAX_CONTENT and len(markdown(text)) <= MAX_CONTENT


def markdown(text: Text) -> str:
    # Bold inside the member's own bold would end it, so there a change is underlined.
    mark = "__" if "*" in text.plain else "**"
    parts = []
    cursor = 0
    for entity in sorted(text.entities, key=lambda entity: entity.start):
        parts.append(text.plain[cursor : entity.start])
        words, cursor = text.plain[entity.start : entity.end], entity.end
        if entity.kind == LITERAL:
            # Nothing escapes a backtick inside code, so a look-alike takes its place.
            words = f"`{words.replace('`', 'ˋ')}`"
        parts.append(f"{mark}{words}{mark}" if entity.kind == CHANGED else words)
    return "".join([*parts, text.plain[cursor:]])


def content(reply: Reply, private: bool = False) -> dict[str, Any]:
    """The arguments that every way of sending or editing a message shares."""
    view = discord.ui.View()
    for row, buttons in enumerate(_rows(reply)):
        for button in buttons:
            label = clip(button.label, MAX_LABEL)
            view.add_item(discord.ui.Button(label=label, custom_id=button.data, row=row))
    # A stopped view is not kept by the library. Presses are read raw, so they outlive a restart.
    view.stop()
    words, embeds = markdown(reply.text), []
    # Copying a message copies its marks too, so they go below the clean text.
    if private and reply.for_copying and words != reply.text.plain:
        words, embeds = reply.text.plain, [discord.Embed(description=words)]
    return {"content": words, "embeds": embeds, "view": view}


def _rows(reply: Reply) -> Sequence[Sequence[Button]]:
    if len(reply.buttons) <= MAX_ROWS:
        return reply.buttons
    buttons = [button for row in reply.buttons for button in row]
    return list(discord.utils.as_chunks(buttons, ceil(len(buttons) / MAX_ROWS)))
