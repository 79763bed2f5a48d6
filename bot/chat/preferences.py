"""What one chat's admins have chosen."""

from enum import IntEnum, StrEnum

from msgspec import Struct

from nivaradi.bot.chat.platform import Place
from nivaradi.processors.flags import DEFAULT_SENSITIVITY, Sensitivity

MINUTE, HOUR, DAY = 60, 3_600, 86_400


class RuleAction(IntEnum):
    """What a rule may do, from the mildest up. Each rule is set to the highest that it may take."""

    OFF = 0
    RECORD = 1
    WARN = 2
    DELETE = 3
    MUTE = 4
    BAN = 5

    @property
    def key(self) -> str:
        return self.name.lower()


class ListName(StrEnum):
    """Each is named after the field of `Options` that it fills."""

    GLOSSARY = "glossary"
    BLOCKLIST = "blocklist"
    ALLOWLIST = "allowlist"
    DENIED_LINKS = "denied_links"
    ALLOWED_LINKS = "allowed_links"


class EnglishWords(StrEnum):
    """What becomes of the English words in Singlish."""

    TRANSLATE = "translate"
    KEEP = "keep"
    SPELL = "spell"


class Preferences(Struct, frozen=True):
    title: str = ""
    language: str = "en"
    english: EnglishWords = EnglishWords.TRANSLATE
    automatic_channels: frozenset[int] = frozenset()
    stages_off: frozenset[str] = frozenset()

    rules: dict[str, RuleAction] = {}
    sensitivity: Sensitivity = DEFAULT_SENSITIVITY
    join_check: bool = False
    mute_at: int = 3
    ban_at: int = 5
    mute_seconds: int = HOUR
    strike_seconds: int = 7 * DAY
    exempt: frozenset[int] = frozenset()
    """Members and roles."""
    exempt_channels: frozenset[int] = frozenset()
    log: Place | None = None
