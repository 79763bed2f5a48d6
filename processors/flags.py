"""The kinds of flag that moderation raises, and how far each can be trusted."""

from nivaradi.processors.message import Flag

ABUSE = "abuse"
BLOCKLIST = "blocklist"
INVITE = "invite"
LINK = "link"
MENTIONS = "mentions"
SPAM = "spam"

REPORT_THRESHOLD = 0.5
ACT_THRESHOLDS = {ABUSE: 0.92, SPAM: 0.9}
"""The score from which a model's flag is sure enough to act on. See docs/detection.md."""


def is_model_score(flag: Flag) -> bool:
    """Whether the flag is a model's estimate, and not a rule's finding."""
    return flag.kind in ACT_THRESHOLDS


def may_act(flag: Flag) -> bool:
    """Whether the flag is grounds for deleting or punishing, and not only for a report."""
    return flag.score >= ACT_THRESHOLDS.get(flag.kind, 0)
