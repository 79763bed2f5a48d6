"""Runs a chat's moderation detectors, and checks which channels and members are exempt."""

from collections.abc import Iterable

from nivaradi.bot.chat import similarity
from nivaradi.bot.chat.context import Chat
from nivaradi.bot.chat.moderation.policy import max_action
from nivaradi.bot.chat.platform import Place, RefusedError
from nivaradi.bot.chat.preferences import ListName, RuleAction
from nivaradi.bot.chat.text import Text
from nivaradi.bot.settings import Command
from nivaradi.bot.stages import producing
from nivaradi.processors import Flag, Output, Result
from nivaradi.processors.flags import INVITE, LINK


def is_watched(chat: Chat, place: Place | None = None) -> bool:
    """Whether moderation is on in the chat, and in the place if one is given."""
    detectors = producing(Output.FLAGS, chat.stages_for(Command.MODERATE))
    is_on = {*detectors} <= {*chat.enabled_stages}
    return is_on and not (place and place.channel in chat.preferences.exempt_channels)


async def is_exempt(chat: Chat, user: int) -> bool:
    """Raises `RefusedError` if the platform cannot say who is an admin."""
    cache, key = chat.services.permissions, (chat.id, user)
    if not (permissions := cache.get(key)):
        permissions = cache[key] = await chat.platform.permissions_of(*key)
    return bool(permissions.rights or chat.preferences.exempt & {user, *permissions.roles})


async def is_bound(chat: Chat, user: int) -> bool:
    """Whether the rules are known to apply to the user."""
    try:
        return not await is_exempt(chat, user)
    except RefusedError:
        return False


async def detect(chat: Chat, text: Text) -> Result:
    """Run every stage that flags, with the chat's own lists on top of the operator's."""
    settings = chat.services.engine.settings
    base = settings.options(Command.MODERATE, mask=False)
    lists = {
        name.value: (*getattr(base, name), *(entry.words for entry in entries))
        for name, entries in chat.store.chats.lists(chat.id).items()
        if name is not ListName.GLOSSARY
    }
    added = producing(Output.FLAGS, (n for n in chat.enabled_stages if n not in base.stages))
    return await chat.process(text, Command.MODERATE, stages=(*base.stages, *added), **lists)


def enabled(chat: Chat, flags: Iterable[Flag]) -> list[Flag]:
    """The flags whose rules are not switched off."""
    return [flag for flag in flags if max_action(chat.preferences, flag.kind) > RuleAction.OFF]


def has_link(chat: Chat, text: str, flags: Iterable[Flag]) -> bool:
    """Whether the text, which raised these flags, links to a site that is not an allowed one."""
    if any(flag.kind in (LINK, INVITE) for flag in flags):
        return True
    # With a list of allowed sites, a link to any other has been flagged.
    allowed = chat.store.chats.lists(chat.id)[ListName.ALLOWED_LINKS]
    has_list = allowed or chat.services.engine.settings.moderation.allowed_links
    return not has_list and bool(similarity.links(text))


def outside_contacts(chat: Chat, text: str) -> set[str]:
    """The text's links, phone numbers and `@names`, but for those of the chat's own members."""
    return {c for c in similarity.contacts(text) if (chat.id, c) not in chat.services.usernames}
