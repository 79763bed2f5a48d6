from pydantic import HttpUrl

from nivaradi.bot.chat.settings import Token
from nivaradi.bot.settings import Section


class DiscordSettings(Section):
    token: Token | None = None
    api_url: HttpUrl | None = None
    """Stands in for both the REST API and the gateway."""
