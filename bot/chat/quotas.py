"""How often each person and each group is answered."""

from nivaradi.bot.chat.limits import Rate

# A keystroke or a press is far cheaper than a message, for the sender and for the platform.
_TOUCHES_PER_REQUEST = 5


class Quotas:
    def __init__(self, user_rate: int, group_rate: int) -> None:
        self.requests = Rate(user_rate)
        self.touches = Rate(user_rate * _TOUCHES_PER_REQUEST)
        self.cautions = Rate(1)
        self._per_group = Rate(group_rate)
        # No one member can use up a group's share.
        self._per_member = Rate(group_rate * 3 // 4)

    def may_post(self, chat: int, user: int) -> bool:
        """Take a turn at having the bot write in a group."""
        return self._per_member.allows((chat, user)) and self._per_group.allows(chat)
