"""Every command and button, with the right that it needs. Platforms build their menus from this."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import regex

from nivaradi.bot.chat import lists, member, panel, rewriting
from nivaradi.bot.chat.moderation import commands as moderation
from nivaradi.bot.chat.moderation import reports
from nivaradi.bot.chat.platform import Incoming, Right
from nivaradi.bot.chat.room import Call, Room
from nivaradi.bot.chat.text import Text, join


@dataclass(frozen=True)
class Command:
    run: Callable[[Call], Awaitable[None]]
    arguments: str = ""
    """Their names in the order of the text, with `?` after each that may be left out."""
    right: Right = Right.NONE
    for_groups: bool = False


COMMANDS = {
    "fix": Command(rewriting.rewrite, "text"),
    "translate": Command(rewriting.rewrite, "text"),
    "correct": Command(rewriting.rewrite, "text"),
    "explain": Command(rewriting.rewrite, "text?"),
    "auto": Command(member.switch_auto),
    "teach": Command(member.teach, "lesson"),
    "forget": Command(member.confirm_erasure),
    "help": Command(member.show_help, "topic?"),
    "start": Command(member.show_help),
    "report": Command(moderation.report, "member reason?", for_groups=True),
    "strikes": Command(moderation.list_strikes, "member?", for_groups=True),
    "settings": Command(panel.open_settings, "", Right.CONFIGURE),
    "reports": Command(reports.list_reports, "", Right.STAFF, for_groups=True),
    "check": Command(moderation.check, "text", Right.STAFF),
    "warn": Command(moderation.warn, "member reason?", Right.MUTE, for_groups=True),
    "mute": Command(moderation.mute, "member duration reason?", Right.MUTE, for_groups=True),
    "unmute": Command(moderation.lift, "member", Right.MUTE, for_groups=True),
    "ban": Command(moderation.ban, "member reason?", Right.BAN, for_groups=True),
    "unban": Command(moderation.lift, "member", Right.BAN, for_groups=True),
    **{name: Command(lists.add, "entries?", Right.CONFIGURE) for name in lists.COMMANDS},
    "unlist": Command(lists.remove, "entries", Right.CONFIGURE),
    "exempt": Command(moderation.exempt, "who? channel?", Right.CONFIGURE, for_groups=True),
    "log": Command(moderation.set_log, "where", Right.CONFIGURE, for_groups=True),
}

BUTTONS: dict[str, tuple[Callable[..., Awaitable[None]], Right]] = {
    "post": (rewriting.post, Right.NONE),
    "panel": (panel.show_front, Right.CONFIGURE),
    "auto": (panel.set_automatic, Right.CONFIGURE),
    "stage": (panel.set_stage, Right.CONFIGURE),
    "set": (panel.set_choice, Right.CONFIGURE),
    "rules": (panel.show_rules, Right.CONFIGURE),
    "rule": (panel.show_rule, Right.CONFIGURE),
    "step": (panel.set_step, Right.CONFIGURE),
    "ladder": (panel.show_ladder, Right.CONFIGURE),
    "lists": (panel.show_lists, Right.CONFIGURE),
    "list": (lists.open_page, Right.CONFIGURE),
    "drop": (lists.drop, Right.CONFIGURE),
    "reports": (reports.turn_page, Right.STAFF),
    "case": (reports.show_case, Right.STAFF),
    "undo": (reports.undo, Right.STAFF),
    "mark": (reports.mark, Right.STAFF),
}

_COMMAND = regex.compile(r"/([a-z]\w*)(@\w+)?(?!\S)", regex.IGNORECASE)


def read_call(room: Room, message: Incoming) -> Call | None:
    """What the message asks of the bot, if anything. The command may be one that it lacks."""
    # Whoever forwards a message does not thereby give the order that it holds.
    if message.forwarded:
        text, mentioned, command = message.text, False, None
    else:
        text, mentioned = _without_mention(message.text, room.platform.me.handle or "")
        command = _COMMAND.match(text.plain)
    if command:
        name, addressee = command[1].lower(), command[2]
        if addressee and addressee.casefold() != str(room.platform.me.handle).casefold():
            return None
        meant = name in COMMANDS or addressee or mentioned or room.private
        return Call(room, message, name, text[command.end() :].strip()) if meant else None
    if mentioned and not text and not message.quoted:
        return Call(room, message, "help", text)
    if mentioned or (room.private and (text or not message.batch)):
        return Call(room, message, rewriting.FIX, text)
    chats = room.store.chats
    if text and (
        message.place.channel in room.preferences.automatic_channels
        or chats.is_opted_in(room.id, message.sender.id)
    ):
        return Call(room, message, rewriting.AUTOMATIC, text)
    return None


def _without_mention(text: Text, handle: str) -> tuple[Text, bool]:
    """A mention at either end only calls the bot. One in the middle is part of the sentence."""
    text = text.strip()
    name = rf"(?<![\w/]){regex.escape(handle)}(?!\w)"
    if edge := regex.search(rf"^{name}[,:]?|{name}$", text.plain, regex.IGNORECASE):
        return join([text[: edge.start()], text[edge.end() :]]).strip(), True
    return text, bool(regex.search(name, text.plain, regex.IGNORECASE))
