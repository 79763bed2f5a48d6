"""The decision alone. Each case that acts has its near miss beside it."""

import pytest

from nivaradi.bot.chat.moderation.policy import decide
from nivaradi.bot.chat.preferences import Preferences, RuleAction
from nivaradi.bot.chat.store.cases import Case
from nivaradi.processors import Flag
from nivaradi.processors.flags import ACT_THRESHOLDS

SURE, UNSURE = ACT_THRESHOLDS["abuse"], ACT_THRESHOLDS["abuse"] - 0.01


def strikes(firm, scored):
    case = {"chat": 1, "channel": 0, "thread": 0, "user": 1, "rule": ""}
    return [Case(**case, counts_towards_ban=number < firm) for number in range(firm + scored)]


@pytest.mark.parametrize(
    ("kind", "score", "max_action", "firm", "scored", "action"),
    [
        ("abuse", SURE, RuleAction.DELETE, 0, 0, RuleAction.DELETE),
        ("abuse", UNSURE, RuleAction.DELETE, 0, 0, RuleAction.RECORD),
        ("abuse", UNSURE, RuleAction.OFF, 0, 0, None),
        ("abuse", SURE, RuleAction.MUTE, 0, 2, RuleAction.MUTE),
        ("abuse", SURE, RuleAction.MUTE, 0, 1, RuleAction.DELETE),
        ("abuse", 0.999, RuleAction.BAN, 9, 9, RuleAction.MUTE),
        ("spam", 0.999, RuleAction.BAN, 9, 9, RuleAction.MUTE),
        ("blocklist", 1, RuleAction.BAN, 4, 0, RuleAction.BAN),
        ("blocklist", 1, RuleAction.BAN, 3, 9, RuleAction.MUTE),
        ("blocklist", 1, RuleAction.DELETE, 9, 0, RuleAction.DELETE),
        ("blocklist", 1, RuleAction.WARN, 9, 0, RuleAction.WARN),
    ],
)
def test_the_action_follows_the_rule_the_score_and_the_strikes(
    kind, score, max_action, firm, scored, action
):
    preferences = Preferences(rules={kind: max_action})
    decision = decide([Flag(kind, score, 0, 1, "")], preferences, strikes(firm, scored))
    assert (decision and decision.action) == action


def test_the_strictest_flag_decides_and_an_unknown_kind_is_only_recorded():
    flags = [Flag(kind, 1, 0, 1, "") for kind in ("a plugin's", "link", "invite")]
    preferences = Preferences(rules={"link": RuleAction.WARN, "invite": RuleAction.DELETE})
    assert decide(flags, preferences, []).flag.kind == "invite"
    assert decide([Flag("flood", 1, 0, 1, ""), flags[0]], preferences, []).flag == flags[0]
    assert decide(flags[:1], preferences, []).actions == []
