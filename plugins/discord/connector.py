"""Keeps a connection to Discord's gateway, and hands what arrives to the bot."""

import logging
from contextlib import suppress
from datetime import timedelta
from time import time

import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from nivaradi.bot.chat.bot import Bot
from nivaradi.bot.chat.platform import BotAdded, Event
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.wording import Wording
from nivaradi.bot.errors import ConnectorError
from nivaradi.bot.host import Host
from nivaradi.plugins.discord.events import read_interaction, read_join, read_message
from nivaradi.plugins.discord.menus import publish_menus
from nivaradi.plugins.discord.platform import DiscordPlatform, notice_place
from nivaradi.plugins.discord.settings import DiscordSettings

log = logging.getLogger(__name__)

_AUTHENTICATION_FAILED = 4004
_LONGEST_RATE_LIMIT_WAIT = 120
_OLDEST_EDIT = timedelta(minutes=5)
_BAD_TOKEN = (
    "Discord rejected the token. Reset it on the Bot page of the developer portal, and set "
    "NIVARADI_DISCORD__TOKEN."
)

# The bot has no use for voice, so the library need not warn that it lacks the packages for it.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class DiscordConnector:
    def __init__(self, host: Host, settings: DiscordSettings) -> None:
        assert settings.token
        self.outage: str | None = "connecting"
        self.bot: Bot | None = None
        self._host = host
        self._token = settings.token.get_secret_value()
        self._platform = DiscordPlatform()
        if settings.api_url:
            # The library keeps both addresses in globals. With only one set it would dial Discord.
            url = URL(str(settings.api_url))
            Route.BASE = str(url / "api" / "v10")
            DiscordWebSocket.DEFAULT_GATEWAY = url.with_scheme(url.scheme.replace("http", "ws"))

    @property
    def problem(self) -> str | None:
        return (self.bot.problem if self.bot else None) or self.outage

    async def run(self) -> None:
        host, settings = self._host, self._host.settings.section(ChatSettings)
        async with Bot(self._platform, host.engine, settings, settings.database) as self.bot:
            # Discord does not say which of the privileged intents it has refused.
            for content, members in (True, True), (True, False), (False, False):
                with suppress(discord.PrivilegedIntentsRequired):
                    intents = discord.Intents(
                        guilds=True, messages=True, message_content=content, members=members
                    )
                    await self._serve(self.bot, intents)
                    break

    async def _serve(self, bot: Bot, intents: discord.Intents) -> None:
        if not intents.message_content:
            log.warning(
                "Discord shows the bot only commands and mentions. For automatic replies and "
                "moderation, switch on Message Content Intent on the Bot page of the developer "
                "portal, and restart."
            )
        self._platform.client = client = _Client(self, self._platform, intents)
        async with client:
            await bot.serve(self._listen(client), self._host.stopping)

    async def _listen(self, client: discord.Client) -> None:
        try:
            await client.login(self._token)
            try:
                await publish_menus(
                    client, Wording(self._host.settings.section(ChatSettings).language)
                )
            except (discord.HTTPException, discord.RateLimited):
                log.exception("Discord did not take the slash commands. A restart tries again.")
            await client.connect()
        except discord.LoginFailure:
            raise ConnectorError(_BAD_TOKEN) from None
        except discord.ConnectionClosed as error:
            if error.code == _AUTHENTICATION_FAILED:
                raise ConnectorError(_BAD_TOKEN) from None
            raise

    def receive(self, event: Event | None) -> None:
        if event and self.bot:
            self.bot.receive(event)


class _Client(discord.Client):
    """Each event gets a task with no back-pressure, so a handler only queues it for the bot."""

    def __init__(
        self, connector: DiscordConnector, platform: DiscordPlatform, intents: discord.Intents
    ) -> None:
        super().__init__(
            intents=intents,
            chunk_guilds_at_startup=False,
            member_cache_flags=discord.MemberCacheFlags.none(),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            max_ratelimit_timeout=_LONGEST_RATE_LIMIT_WAIT,
        )
        self._connector = connector
        self._platform = platform

    async def on_connect(self) -> None:
        self._connector.outage = None
        permissions = discord.Permissions(
            view_channel=True,
            send_messages=True,
            send_messages_in_threads=True,
            read_message_history=True,
        )
        invite = discord.utils.oauth_url(self.application_id or 0, permissions=permissions)
        log.info("Discord is connected as %s. To add it to a server, open %s", self.user, invite)
        if self.intents.message_content and not self.intents.members:
            log.info(
                "Discord tells the bot of joins only through join messages. To see every join at "
                "once, switch on Server Members Intent on the Bot page, and restart."
            )

    async def on_resumed(self) -> None:
        self._connector.outage = None

    async def on_disconnect(self) -> None:
        self._connector.outage = "reconnecting to Discord"

    async def on_message(self, message: discord.Message) -> None:
        self._connector.receive(read_message(message, self._platform.me))

    async def on_raw_message_edit(self, payload: discord.RawMessageUpdateEvent) -> None:
        # A pin or a link's preview comes as an edit too, but leaves the time of editing as it was.
        edited = payload.message.edited_at
        if edited and discord.utils.utcnow() - edited < _OLDEST_EDIT:
            self._connector.receive(read_message(payload.message, self._platform.me, edited=True))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        self._connector.receive(read_interaction(interaction))

    async def on_member_join(self, member: discord.Member) -> None:
        self._connector.receive(read_join(member))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        if place := notice_place(guild):
            self._connector.receive(BotAdded(place, time()))
