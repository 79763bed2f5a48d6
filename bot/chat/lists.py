"""A chat's glossary, and its lists of words and links."""

from collections.abc import Mapping

import regex

from nivaradi.bot.chat.platform import Reply
from nivaradi.bot.chat.preferences import Step, WordList
from nivaradi.bot.chat.room import Call, Click, Room
from nivaradi.bot.chat.text import join, literal
from nivaradi.bot.errors import NivaradiError
from nivaradi.processors.moderate.wordlist import check_entry

COMMANDS = {
    "block": WordList.BLOCKLIST,
    "allow": WordList.ALLOWLIST,
    "blocklink": WordList.DENIED_LINKS,
    "allowlink": WordList.ALLOWED_LINKS,
}

_MOST_ENTRIES = 1_000
_LONGEST_ENTRY = 100
_PAGE, _ROW = 10, 5
_LINK = regex.compile(r"(?:https?://)?(?:\*\.)?([\w-]+(?:\.[\w-]+)+(?:/\S*[^\s/])?)/?")


def add_entries(
    room: Room,
    name: WordList,
    entries: Mapping[str, str | None],
    teacher: int | None = None,
    author: int | None = None,
) -> None:
    present = {entry.words for entry in room.store.chats.lists(room.id)[name]}
    if len(present | {words.lower() for words in entries}) > _MOST_ENTRIES:
        raise room.declined("list.full", most=_MOST_ENTRIES)
    for words, meaning in entries.items():
        room.store.chats.add_entry(room.id, name, words.lower(), meaning, teacher, author)


async def add(call: Call) -> None:
    """With entries, add them all or none. Without, show the list."""
    room, name = call.room, COMMANDS[call.command]
    if not (entries := _entries(call)):
        await call.confide(page(room, name), room.button(room.say("private.retry"), "list", name))
        return
    add_entries(room, name, dict.fromkeys(_checked(room, name, entry) for entry in entries))
    # The entries are not repeated, since they may be just what the group must not see.
    lines = [room.say("list.added", name=room.say.name("list", name), count=len(entries))]
    rule = "blocklist" if name is WordList.BLOCKLIST else "link"
    if name is not WordList.ALLOWLIST and room.preferences.ceiling(rule) is Step.RECORD:
        lines.append(room.say("list.only_recorded"))
    await call.answer(join(lines, " "))


async def remove(call: Call) -> None:
    room, chats = call.room, call.room.store.chats
    if not (unwanted := _entries(call)):
        raise call.misused()
    unwanted += [link[1] for words in unwanted if (link := _LINK.fullmatch(words))]
    found = [e for entries in chats.lists(room.id).values() for e in entries if e.words in unwanted]
    for entry in found:
        chats.remove_entry(room.id, entry.id)
    await call.answer(room.say("list.removed" if found else "list.absent", count=len(found)))


async def open_page(click: Click, name: str, start: str = "0") -> None:
    reply = page(click.room, WordList(name), int(start))
    await (click.show if name == WordList.GLOSSARY else click.show_privately)(reply)


async def drop(click: Click, name: str, start: str, entry: str) -> None:
    click.room.store.chats.remove_entry(click.room.id, int(entry))
    await open_page(click, name, start)


def page(room: Room, name: WordList, start: int = 0) -> Reply:
    say, entries = room.say, room.store.chats.lists(room.id)[name]
    start = max(min(start, (len(entries) - 1) // _PAGE * _PAGE), 0)
    shown = list(enumerate(entries[start : start + _PAGE], start + 1))
    lines = (
        join([f"{number}. ", join([literal(w) for w in (e.words, e.meaning) if w], " → ")])
        for number, e in shown
    )
    head = say("list.head", name=say.name("list", name), count=len(entries))
    removals = [room.button(f"✕ {number}", "drop", name, start, e.id) for number, e in shown]
    moves = [room.button(say("button.back"), "panel")]
    if start:
        moves.append(room.button("‹", "list", name, start - _PAGE))
    if start + _PAGE < len(entries):
        moves.append(room.button("›", "list", name, start + _PAGE))
    rows = [row for row in (removals[:_ROW], removals[_ROW:], moves) if row]
    return Reply(join([room.titled(head), *lines, say(f"list.{name}_hint")], "\n"), rows)


def _entries(call: Call) -> list[str]:
    parts = (" ".join(part.split()) for part in regex.split(r"[,\n]", call.words.lower()))
    return list(dict.fromkeys(filter(None, parts)))


def _checked(room: Room, name: WordList, entry: str) -> str:
    if len(entry) > _LONGEST_ENTRY:
        raise room.declined("list.too_long", most=_LONGEST_ENTRY)
    if name in (WordList.DENIED_LINKS, WordList.ALLOWED_LINKS):
        if not (link := _LINK.fullmatch(entry)):
            raise room.declined("list.not_a_link", entry=literal(entry))
        return link[1]
    try:
        check_entry(entry)
    except NivaradiError:
        raise room.declined("list.not_a_word", entry=literal(entry)) from None
    return entry
