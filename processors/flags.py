"""The kinds of flag that moderation raises, and the scores from which they may be acted on."""

from enum import StrEnum

from nivaradi.processors.message import Flag

ABUSE = "abuse"
ADVERT = "advert"
"""An honest advert."""
BLOCKLIST = "blocklist"
INVITE = "invite"
LINK = "link"
MENTIONS = "mentions"
SPAM = "spam"
"""Deceit, such as a job, prize or phishing scam."""
KINDS = (ABUSE, SPAM, ADVERT, BLOCKLIST, INVITE, LINK, MENTIONS)
"""Every built-in kind, in the order of a table's columns."""


class Sensitivity(StrEnum):
    """How readily a model's flag is acted on. A higher one catches more, and errs more often."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


DEFAULT_SENSITIVITY = Sensitivity.MEDIUM

REPORT_THRESHOLD = 0.5
THRESHOLDS = {
    Sensitivity.LOW: {ABUSE: 0.97, SPAM: 0.99, ADVERT: 0.95},
    Sensitivity.MEDIUM: {ABUSE: 0.92, SPAM: 0.96, ADVERT: 0.8},
    Sensitivity.HIGH: {ABUSE: 0.8, SPAM: 0.85, ADVERT: 0.6},
}
"""The score from which a model's flag is sure enough to act on. See docs/detection.md."""
ACT_THRESHOLDS = THRESHOLDS[DEFAULT_SENSITIVITY]


def is_model_score(flag: Flag) -> bool:
    """Whether the flag is a model's estimate, and not a rule's finding."""
    return flag.kind in ACT_THRESHOLDS


def may_act(flag: Flag, sensitivity: Sensitivity = DEFAULT_SENSITIVITY) -> bool:
    """Whether a flag is grounds for deleting or punishing, and not only for a report.

    Args:
        flag: A flag of a result. One that a rule raised may always be acted on.
        sensitivity: The default suits a calm chat, where one message in a hundred is bad.
    """
    return flag.score >= THRESHOLDS[sensitivity].get(flag.kind, 0)
