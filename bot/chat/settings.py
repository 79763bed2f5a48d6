"""What the operator sets for all chats. What each chat's admins set is in `preferences`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, PositiveFloat, PositiveInt, SecretStr

from nivaradi.bot.settings import Section

Token = Annotated[SecretStr, AfterValidator(lambda t: SecretStr(t.get_secret_value().strip()))]
"""Without the line break that a secret file leaves at its end."""


class ChatSettings(Section):
    database: Path = Path("nivaradi.db")
    language: Literal["en", "si"] = "en"
    user_rate: PositiveInt = 30
    stale_seconds: PositiveFloat = 300
    evidence_days: PositiveFloat = 30
    pair_days: PositiveFloat = 180
