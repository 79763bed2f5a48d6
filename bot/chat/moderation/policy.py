"""The escalation policy: which action a flag earns, given the chat's rules and earlier strikes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nivaradi.bot.chat.platform import Right
from nivaradi.bot.chat.preferences import Preferences, RuleAction
from nivaradi.bot.chat.store.cases import Case
from nivaradi.processors import Flag
from nivaradi.processors.flags import (
    ABUSE,
    ADVERT,
    BLOCKLIST,
    INVITE,
    LINK,
    MENTIONS,
    SPAM,
    may_act,
)

FLOOD, REPEAT, NAME, NEWCOMER, RAID, JOINS = "flood", "repeat", "name", "newcomer", "raid", "joins"
LOCKDOWN, COPY, REPORT = "lockdown", "copy", "report"
"""The `rule` of cases that no setting governs."""

_ANY = tuple(RuleAction)
_NO_BAN = tuple(action for action in RuleAction if action is not RuleAction.BAN)
RULES = {
    ABUSE: _NO_BAN,
    SPAM: _NO_BAN,
    BLOCKLIST: _ANY,
    LINK: _ANY,
    INVITE: _ANY,
    MENTIONS: _ANY,
    FLOOD: _ANY,
    REPEAT: _ANY,
    ADVERT: _NO_BAN,
    NAME: _NO_BAN,
    NEWCOMER: _NO_BAN,
    RAID: (RuleAction.OFF, RuleAction.RECORD, RuleAction.DELETE, RuleAction.MUTE),
    JOINS: (RuleAction.OFF, RuleAction.RECORD, RuleAction.MUTE),
}
"""Each rule, and the actions that it can be set to. A rule that rests on a guess never bans.

For the last two, muting means a lockdown. A kind of flag that a plugin adds is only recorded.
"""
_OFF_BY_DEFAULT = ADVERT, NEWCOMER


@dataclass(frozen=True)
class Decision:
    flag: Flag
    action: RuleAction

    @property
    def actions(self) -> list[RuleAction]:
        """What is to be done, in order. From deleting upwards, the message always goes."""
        if self.action <= RuleAction.DELETE:
            return [a for a in (RuleAction.DELETE, RuleAction.WARN) if a <= self.action]
        return [RuleAction.DELETE, self.action]


def decide(
    flags: Iterable[Flag], preferences: Preferences, strikes: Sequence[Case]
) -> Decision | None:
    """The strictest decision that any one flag earns, given the sender's live strikes."""
    decisions = [Decision(flag, _action(flag, preferences, strikes)) for flag in flags]
    # Of equals, what a message says matters more than who sent it, or how fast.
    strictest = max(
        decisions,
        key=lambda d: (d.action, d.flag.kind not in (FLOOD, REPEAT, NAME, NEWCOMER), d.flag.score),
        default=None,
    )
    return strictest if strictest and strictest.action > RuleAction.OFF else None


def max_action(preferences: Preferences, rule: str) -> RuleAction:
    """What the chat has set the rule to."""
    default = RuleAction.OFF if rule in _OFF_BY_DEFAULT else RuleAction.RECORD
    return preferences.rules.get(rule, default)


def can_ban(rule: str) -> bool:
    return RuleAction.BAN in RULES.get(rule, ())


def right_for(action: RuleAction) -> Right:
    """What an admin needs in order to take the action, or to have the bot take it."""
    rights = {
        RuleAction.WARN: Right.MUTE,
        RuleAction.DELETE: Right.DELETE,
        RuleAction.MUTE: Right.MUTE,
        RuleAction.BAN: Right.BAN,
    }
    return rights.get(action, Right.NONE)


def _action(flag: Flag, preferences: Preferences, strikes: Sequence[Case]) -> RuleAction:
    highest = max_action(preferences, flag.kind)
    if not may_act(flag, preferences.sensitivity):
        return min(highest, RuleAction.RECORD)
    towards_ban = sum(case.counts_towards_ban for case in strikes) + 1
    if highest is RuleAction.BAN and can_ban(flag.kind) and towards_ban >= preferences.ban_at:
        return RuleAction.BAN
    mutes = len(strikes) + 1 >= preferences.mute_at
    return min(highest, RuleAction.MUTE if mutes else RuleAction.DELETE)
