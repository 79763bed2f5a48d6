"""Decides how far up the ladder a message takes its sender. It reads and changes nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nivaradi.bot.chat.platform import Right
from nivaradi.bot.chat.preferences import Preferences, RuleAction
from nivaradi.bot.chat.store.cases import Case
from nivaradi.processors import Flag
from nivaradi.processors.flags import is_model_score, may_act

FLOOD, REPEAT = "flood", "repeat"
RULES = ("abuse", "spam", "blocklist", "link", "invite", "mentions", FLOOD, REPEAT)
"""Each is a kind of flag. A kind that a plugin adds is recorded, and never acted on."""


@dataclass(frozen=True)
class Decision:
    flag: Flag
    action: RuleAction

    @property
    def actions(self) -> list[RuleAction]:
        """What is to be done, in order. From deleting upwards, the message always goes."""
        if self.action <= RuleAction.DELETE:
            return [
                action for action in (RuleAction.DELETE, RuleAction.WARN) if action <= self.action
            ]
        return [RuleAction.DELETE, self.action]


def decide(
    flags: Iterable[Flag], preferences: Preferences, strikes: Sequence[Case]
) -> Decision | None:
    """The gravest verdict that any one flag earns, given the sender's live strikes."""
    decisions = [Decision(flag, _action(flag, preferences, strikes)) for flag in flags]
    # Of equals, what a message says matters more than how fast it came.
    strictest = max(
        decisions,
        key=lambda v: (v.action, v.flag.kind not in (FLOOD, REPEAT), v.flag.score),
        default=None,
    )
    return strictest if strictest and strictest.action > RuleAction.OFF else None


def highest_action(rule: str) -> RuleAction:
    if rule not in RULES:
        raise KeyError(rule)
    return RuleAction.MUTE if is_model_score(Flag(rule, 1, 0, 0, "")) else RuleAction.BAN


def right_for(action: RuleAction) -> Right:
    """What a person needs in order to take the step, or to take it back."""
    rights = {
        RuleAction.WARN: Right.MUTE,
        RuleAction.DELETE: Right.DELETE,
        RuleAction.MUTE: Right.MUTE,
    }
    return Right.BAN if action is RuleAction.BAN else rights.get(action, Right.NONE)


def _action(flag: Flag, preferences: Preferences, strikes: Sequence[Case]) -> RuleAction:
    max_action = preferences.max_action(flag.kind)
    if not may_act(flag):
        return min(max_action, RuleAction.RECORD)
    # Strikes that rest on a model's score count towards a mute, but never towards a ban.
    firm_strikes = sum(case.firm for case in strikes) + 1
    if (
        max_action is RuleAction.BAN
        and not is_model_score(flag)
        and firm_strikes >= preferences.ban_at
    ):
        return RuleAction.BAN
    return min(
        max_action,
        RuleAction.MUTE if len(strikes) + 1 >= preferences.mute_at else RuleAction.DELETE,
    )
