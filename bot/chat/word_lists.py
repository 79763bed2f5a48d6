"""The commands and pages for a chat's glossary, and for its lists of words and links."""

from collections.abc import Mapping

import regex

from nivaradi.bot.chat.context import ButtonContext, Chat, CommandContext
from nivaradi.bot.chat.moderation.policy import max_action
from nivaradi.bot.chat.platform import Reply
from nivaradi.bot.chat.preferences import ListName, RuleAction
from nivaradi.bot.chat.text import join, literal
from nivaradi.bot.errors import NivaradiError
from nivaradi.processors.moderate.wordlist import check_entry

COMMANDS = {
    "block": ListName.BLOCKLIST,
    "allow": ListName.ALLOWLIST,
    "blocklink": ListName.DENIED_LINKS,
    "allowlink": ListName.ALLOWED_LINKS,
}

_MOST_ENTRIES = 1_000
_LONGEST_ENTRY = 100
_PAGE, _ROW = 10, 5
_LINK = regex.compile(r"(?:https?://)?(?:\*\.)?([\w-]+(?:\.[\w-]+)+(?:/\S*[^\s/])?)/?")


def add_entries(
    chat: Chat,
    name: ListName,
    entries: Mapping[str, str | None],
    teacher: int | None = None,
    author: int | None = None,
) -> None:
    present = {entry.words for entry in chat.store.chats.lists(chat.id)[name]}
    if len(present | {words.lower() for words in entries}) > _MOST_ENTRIES:
        raise chat.error("list.full", most=_MOST_ENTRIES)
    for words, meaning in entries.items():
        chat.store.chats.add_entry(chat.id, name, words.lower(), meaning, teacher, author)


async def add(ctx: CommandContext) -> None:
    """With entries, add them all or none. Without, show the list."""
    chat, name = ctx.chat, COMMANDS[ctx.command]
    if not (entries := _entries(ctx)):
        await ctx.send_privately(
            page(chat, name), chat.button(chat.say("private.retry"), "list", name)
        )
        return
    add_entries(chat, name, dict.fromkeys(_checked(chat, name, entry) for entry in entries))
    # The entries are not repeated, since they may be just what the group must not see.
    lines = [chat.say("list.added", name=chat.say.name("list", name), count=len(entries))]
    rule = "blocklist" if name is ListName.BLOCKLIST else "link"
    if name is not ListName.ALLOWLIST and max_action(chat.preferences, rule) is RuleAction.RECORD:
        lines.append(chat.say("list.only_recorded"))
    await ctx.answer(join(lines, " "))


async def remove(ctx: CommandContext) -> None:
    chat, chats = ctx.chat, ctx.chat.store.chats
    if not (unwanted := _entries(ctx)):
        raise ctx.usage_error()
    unwanted += [link[1] for words in unwanted if (link := _LINK.fullmatch(words))]
    found = [e for entries in chats.lists(chat.id).values() for e in entries if e.words in unwanted]
    for entry in found:
        chats.remove_entry(chat.id, entry.id)
    await ctx.answer(chat.say("list.removed" if found else "list.absent", count=len(found)))


async def open_page(ctx: ButtonContext, name: str, start: str = "0") -> None:
    reply = page(ctx.chat, ListName(name), int(start))
    await (ctx.show if name == ListName.GLOSSARY else ctx.show_privately)(reply)


async def drop(ctx: ButtonContext, name: str, start: str, entry: str) -> None:
    ctx.chat.store.chats.remove_entry(ctx.chat.id, int(entry))
    await open_page(ctx, name, start)


def page(chat: Chat, name: ListName, start: int = 0) -> Reply:
    say, entries = chat.say, chat.store.chats.lists(chat.id)[name]
    start = max(min(start, (len(entries) - 1) // _PAGE * _PAGE), 0)
    shown = list(enumerate(entries[start : start + _PAGE], start + 1))
    lines = (
        join([f"{number}. ", join([literal(w) for w in (e.words, e.meaning) if w], " → ")])
        for number, e in shown
    )
    head = say("list.head", name=say.name("list", name), count=len(entries))
    removals = [chat.button(f"✕ {number}", "drop", name, start, e.id) for number, e in shown]
    moves = [chat.button(say("button.back"), "panel")]
    if start:
        moves.append(chat.button("‹", "list", name, start - _PAGE))
    if start + _PAGE < len(entries):
        moves.append(chat.button("›", "list", name, start + _PAGE))
    rows = [row for row in (removals[:_ROW], removals[_ROW:], moves) if row]
    return Reply(join([chat.titled(head), *lines, say(f"list.{name}_hint")], "\n"), rows)


def _entries(ctx: CommandContext) -> list[str]:
    parts = (" ".join(part.split()) for part in regex.split(r"[,\n]", ctx.words.lower()))
    return list(dict.fromkeys(filter(None, parts)))


def _checked(chat: Chat, name: ListName, entry: str) -> str:
    if len(entry) > _LONGEST_ENTRY:
        raise chat.error("list.too_long", most=_LONGEST_ENTRY)
    if name in (ListName.DENIED_LINKS, ListName.ALLOWED_LINKS):
        if not (link := _LINK.fullmatch(entry)):
            raise chat.error("list.not_a_link", entry=literal(entry))
        return link[1]
    try:
        check_entry(entry)
    except NivaradiError:
        raise chat.error("list.not_a_word", entry=literal(entry)) from None
    return entry
