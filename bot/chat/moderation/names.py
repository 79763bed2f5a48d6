"""Screens members' display names, with the same detectors as their messages."""

from cachetools import TTLCache

from nivaradi.bot.chat.context import Chat
from nivaradi.bot.chat.moderation import detectors
from nivaradi.bot.chat.moderation.policy import NAME, max_action
from nivaradi.bot.chat.moderation.report_views import send_to_log
from nivaradi.bot.chat.platform import MemberJoined, User
from nivaradi.bot.chat.preferences import HOUR, RuleAction
from nivaradi.bot.chat.store.cases import Case, Mark
from nivaradi.bot.chat.text import Text
from nivaradi.processors import Flag
from nivaradi.processors.flags import may_act


class NameScreener:
    def __init__(self) -> None:
        # By the chat, the revision of its lists, and the name.
        self._found: TTLCache[tuple[int, int, str], tuple[Flag, ...]] = TTLCache(50_000, HOUR)

    async def flags(self, chat: Chat, user: User) -> list[Flag]:
        """A flag of the name rule, if the name would break another rule as a message."""
        if max_action(chat.preferences, NAME) is RuleAction.OFF:
            return []
        key = chat.id, chat.store.chats.lists_revision(chat.id), user.name
        if (found := self._found.get(key)) is None:
            found = self._found[key] = (await detectors.detect(chat, Text(user.name))).flags
        sensitivity = chat.preferences.sensitivity
        sure = [flag for flag in detectors.enabled(chat, found) if may_act(flag, sensitivity)]
        if not sure or any(case.mark is Mark.WRONG for case in _cases(chat, user)):
            return []
        return [Flag(NAME, 1, 0, 0, f"{sure[0].kind} in the name: {sure[0].reason}")]

    def is_reported(self, chat: Chat, user: User) -> bool:
        return bool(_cases(chat, user))

    async def report(self, chat: Chat, event: MemberJoined) -> None:
        """Report a bad name as soon as its member joins. Any action waits for a message."""
        user = event.user
        flags = await self.flags(chat, user)
        if flags and not self.is_reported(chat, user) and await detectors.is_bound(chat, user.id):
            lockdown = chat.store.cases.lockdown(chat.id)
            case = Case.at(
                event.place,
                user=user.id,
                name=user.name,
                rule=NAME,
                reason=flags[0].reason,
                parent=lockdown and lockdown.id,
            )
            send_to_log(chat, chat.store.cases.open(case))


def _cases(chat: Chat, user: User) -> list[Case]:
    return [case for case in chat.store.cases.of(chat.id, user.id, NAME) if case.name == user.name]
