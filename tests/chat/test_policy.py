"""The decision alone. Each case that acts has its near miss beside it."""

import pytest

from nivaradi.bot.chat.moderation.policy import decide
from nivaradi.bot.chat.preferences import Preferences, Step
from nivaradi.bot.chat.store.cases import Case
from nivaradi.processors import Flag
from nivaradi.processors.flags import ACT_THRESHOLDS

SURE, UNSURE = ACT_THRESHOLDS["abuse"], ACT_THRESHOLDS["abuse"] - 0.01


def strikes(firm, scored):
    case = {"chat": 1, "channel": 0, "thread": 0, "user": 1, "rule": ""}
    return [Case(**case, firm=number < firm) for number in range(firm + scored)]


@pytest.mark.parametrize(
    ("kind", "score", "ceiling", "firm", "scored", "step"),
    [
        ("abuse", SURE, Step.DELETE, 0, 0, Step.DELETE),
        ("abuse", UNSURE, Step.DELETE, 0, 0, Step.RECORD),
        ("abuse", UNSURE, Step.OFF, 0, 0, None),
        ("abuse", SURE, Step.MUTE, 0, 2, Step.MUTE),
        ("abuse", SURE, Step.MUTE, 0, 1, Step.DELETE),
        ("abuse", 0.999, Step.BAN, 9, 9, Step.MUTE),
        ("spam", 0.999, Step.BAN, 9, 9, Step.MUTE),
        ("blocklist", 1, Step.BAN, 4, 0, Step.BAN),
        ("blocklist", 1, Step.BAN, 3, 9, Step.MUTE),
        ("blocklist", 1, Step.DELETE, 9, 0, Step.DELETE),
        ("blocklist", 1, Step.WARN, 9, 0, Step.WARN),
    ],
)
def test_the_step_follows_the_rule_the_score_and_the_strikes(
    kind, score, ceiling, firm, scored, step
):
    preferences = Preferences(rules={kind: ceiling})
    verdict = decide([Flag(kind, score, 0, 1, "")], preferences, strikes(firm, scored))
    assert (verdict and verdict.step) == step


def test_the_gravest_flag_decides_and_an_unknown_kind_is_only_recorded():
    flags = [Flag(kind, 1, 0, 1, "") for kind in ("a plugin's", "link", "invite")]
    preferences = Preferences(rules={"link": Step.WARN, "invite": Step.DELETE})
    assert decide(flags, preferences, []).flag.kind == "invite"
    assert decide([Flag("flood", 1, 0, 1, ""), flags[0]], preferences, []).flag == flags[0]
    assert decide(flags[:1], preferences, []).steps == []
