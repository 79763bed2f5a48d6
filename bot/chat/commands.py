"""Every command and button, with the right that it needs. Platforms build their menus from this."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import regex

from nivaradi.bot.chat import member_commands, readings, rewriting, settings_menu, word_lists
from nivaradi.bot.chat.context import Chat, CommandContext
from nivaradi.bot.chat.moderation import commands as moderation
from nivaradi.bot.chat.moderation import member_reports, newcomers, reports, setup_commands
from nivaradi.bot.chat.platform import IncomingMessage, Right
from nivaradi.bot.chat.text import Text, join


@dataclass(frozen=True)
class BotCommand:
    run: Callable[[CommandContext], Awaitable[None]]
    arguments: str = ""
    """Their names in the order of the text, with `?` after each that may be left out."""
    right: Right = Right.NONE
    for_groups: bool = False


COMMANDS = {
    "fix": BotCommand(rewriting.rewrite, "text"),
    "translate": BotCommand(rewriting.rewrite, "text"),
    "correct": BotCommand(rewriting.rewrite, "text"),
    "explain": BotCommand(rewriting.rewrite, "text?"),
    "auto": BotCommand(member_commands.switch_auto),
    "teach": BotCommand(member_commands.teach, "lesson"),
    "forget": BotCommand(member_commands.confirm_erasure),
    "help": BotCommand(member_commands.show_help, "topic?"),
    "start": BotCommand(member_commands.show_help),
    "report": BotCommand(member_reports.report, "member? reason?"),
    "strikes": BotCommand(moderation.list_strikes, "member?", for_groups=True),
    "settings": BotCommand(settings_menu.open_settings, "", Right.CONFIGURE),
    "reports": BotCommand(reports.list_reports, "member? filter?", Right.STAFF, for_groups=True),
    "check": BotCommand(setup_commands.check, "text", Right.STAFF),
    "warn": BotCommand(moderation.warn, "member reason?", Right.MUTE, for_groups=True),
    "mute": BotCommand(moderation.mute, "member duration reason?", Right.MUTE, for_groups=True),
    "unmute": BotCommand(moderation.lift, "member", Right.MUTE, for_groups=True),
    "kick": BotCommand(moderation.kick, "member reason?", Right.KICK, for_groups=True),
    "ban": BotCommand(moderation.ban, "member duration? reason?", Right.BAN, for_groups=True),
    "unban": BotCommand(moderation.lift, "member", Right.BAN, for_groups=True),
    "del": BotCommand(moderation.delete, "message", Right.DELETE, for_groups=True),
    "purge": BotCommand(moderation.purge, "member? count?", Right.DELETE, for_groups=True),
    "lockdown": BotCommand(moderation.lock_down, "length?", Right.MUTE, for_groups=True),
    **{
        name: BotCommand(word_lists.add, "entries?", Right.CONFIGURE)
        for name in word_lists.COMMANDS
    },
    "unlist": BotCommand(word_lists.remove, "entries", Right.CONFIGURE),
    "exempt": BotCommand(setup_commands.exempt, "who? channel?", Right.CONFIGURE, for_groups=True),
    "log": BotCommand(setup_commands.set_log, "where", Right.CONFIGURE, for_groups=True),
}

BUTTONS: dict[str, tuple[Callable[..., Awaitable[None]], Right]] = {
    "post": (rewriting.post, Right.NONE),
    "reading": (readings.choose, Right.NONE),
    "forward": (member_reports.report_forward, Right.NONE),
    "verify": (newcomers.verify, Right.NONE),
    "panel": (settings_menu.show_front, Right.CONFIGURE),
    "auto": (settings_menu.set_automatic, Right.CONFIGURE),
    "stage": (settings_menu.set_stage, Right.CONFIGURE),
    "set": (settings_menu.set_choice, Right.CONFIGURE),
    "rules": (settings_menu.show_rules, Right.CONFIGURE),
    "rule": (settings_menu.show_rule, Right.CONFIGURE),
    "step": (settings_menu.set_action, Right.CONFIGURE),
    "ladder": (settings_menu.show_ladder, Right.CONFIGURE),
    "lists": (settings_menu.show_lists, Right.CONFIGURE),
    "list": (word_lists.open_page, Right.CONFIGURE),
    "drop": (word_lists.drop, Right.CONFIGURE),
    "reports": (reports.turn_page, Right.STAFF),
    "case": (reports.show_case, Right.STAFF),
    "undo": (reports.undo, Right.STAFF),
    "mark": (reports.mark, Right.STAFF),
    "act": (reports.act, Right.STAFF),
    "lock": (reports.lock_down, Right.MUTE),
    "recent": (reports.delete_recent, Right.DELETE),
}
"""By the name that their data starts with. Buttons outlive upgrades, so the names stay."""

_COMMAND = regex.compile(r"/([a-z]\w*)(@\w+)?(?!\S)", regex.IGNORECASE)


def parse_command(chat: Chat, message: IncomingMessage) -> CommandContext | None:
    """What the message asks of the bot, if anything. The command may be one that it lacks."""
    # Whoever forwards a message does not thereby give the command in it.
    if message.forward:
        text, mentioned, command = message.text, False, None
    else:
        text, mentioned = _without_mention(message.text, chat.platform.me.mention or "")
        command = _COMMAND.match(text.plain)
    if command:
        name, addressee = command[1].lower(), command[2]
        if addressee and addressee.casefold() != str(chat.platform.me.mention).casefold():
            return None
        meant = name in COMMANDS or addressee or mentioned or chat.private
        return CommandContext(chat, message, name, text[command.end() :].strip()) if meant else None
    if mentioned and not text and not message.replied_to:
        return CommandContext(chat, message, "help", text)
    if mentioned or (chat.private and (text or not message.batch)):
        return CommandContext(chat, message, rewriting.FIX, text)
    chats = chat.store.chats
    if text and (
        message.place.channel in chat.preferences.automatic_channels
        or chats.is_opted_in(chat.id, message.sender.id)
    ):
        return CommandContext(chat, message, rewriting.AUTOMATIC, text)
    return None


def _without_mention(text: Text, mention: str) -> tuple[Text, bool]:
    """A mention at either end only calls the bot. One in the middle is part of the sentence."""
    text = text.strip()
    name = rf"(?<![\w/]){regex.escape(mention)}(?!\w)"
    if edge := regex.search(rf"^{name}[,:]?|{name}$", text.plain, regex.IGNORECASE):
        return join([text[: edge.start()], text[edge.end() :]]).strip(), True
    return text, bool(regex.search(name, text.plain, regex.IGNORECASE))
