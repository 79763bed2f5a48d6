from pydantic import HttpUrl, PositiveInt

from nivaradi.bot.chat.settings import Token
from nivaradi.bot.settings import Section


class TelegramSettings(Section):
    token: Token | None = None
    api_url: HttpUrl = HttpUrl("https://api.telegram.org")
    messages_per_second: PositiveInt = 30
