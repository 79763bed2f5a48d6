"""Polls Telegram, and hands what arrives to the bot."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

import telegram
from telegram.error import Conflict, InvalidToken, RetryAfter, TelegramError

from nivaradi.bot.backoff import Backoff
from nivaradi.bot.chat.bot import Bot
from nivaradi.bot.chat.commands import COMMANDS
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.wording import Wording
from nivaradi.bot.errors import ConnectorError
from nivaradi.bot.host import Host
from nivaradi.plugins.telegram.platform import TelegramPlatform, seconds_to_wait
from nivaradi.plugins.telegram.settings import TelegramSettings
from nivaradi.plugins.telegram.transport import TIMEOUT_SECONDS, Transport
from nivaradi.plugins.telegram.updates import WANTED, read_update

log = logging.getLogger(__name__)

_POLL_SECONDS = 30
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.25, 30


class TelegramConnector:
    """It polls by itself, because the library's updater fetches a backlog into an endless queue."""

    def __init__(self, host: Host, settings: TelegramSettings) -> None:
        assert settings.token
        self._outage: str | None = "connecting"
        self.bot: Bot | None = None
        self._host = host
        self._transport = Transport()
        self._api = telegram.Bot(
            settings.token.get_secret_value(),
            base_url=f"{str(settings.api_url).rstrip('/')}/bot",
            request=self._transport,
            get_updates_request=self._transport,
        )
        self._platform = TelegramPlatform(self._api, settings.messages_per_second)
        self._initialized = False
        self._offset: int | None = None

    @property
    def problem(self) -> str | None:
        return (self.bot.problem if self.bot else None) or self._outage

    async def run(self) -> None:
        host, settings = self._host, self._host.settings.section(ChatSettings)
        async with (
            self._transport,
            Bot(self._platform, host.engine, settings, settings.database) as self.bot,
        ):
            self._platform.on_migrate = self.bot.store.migrate_chat
            await self.bot.serve(self._poll(self.bot), host.stopping)
            # Telegram keeps the last batch until a later request confirms it.
            with suppress(TelegramError):
                if self._offset:
                    await self._get_updates(wait=0)

    async def _poll(self, bot: Bot) -> None:
        backoff = Backoff(_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS)
        while True:
            try:
                await self._fetch(bot)
                backoff.reset()
            except InvalidToken:
                # The library's own error quotes the token.
                raise ConnectorError(
                    "Telegram rejected the token. Ask @BotFather for it with /token, and set "
                    "NIVARADI_TELEGRAM__TOKEN."
                ) from None
            except RetryAfter as error:
                await asyncio.sleep(seconds_to_wait(error))
            except TelegramError as error:
                self._report_outage(error)
                await asyncio.sleep(backoff.next_delay())

    async def _fetch(self, bot: Bot) -> None:
        if not self._initialized:
            await self._initialize()
        # After trouble, ask without waiting, so that the recovery shows at once.
        updates = await self._get_updates(wait=0 if self._outage else _POLL_SECONDS)
        self._outage = None
        for update in updates:
            self._offset = update["update_id"] + 1
            try:
                events = read_update(self._platform, telegram.Update.de_json(update, self._api))
                for event in filter(None, events):
                    bot.receive(event)
            except Exception:
                # A restart would fetch the same update again, and never get past it.
                log.exception("Skipping an update that could not be read")
        await bot.catch_up()

    async def _get_updates(self, wait: int) -> Any:
        """As plain JSON. If one is unreadable, the library's own call logs them all and fails."""
        query = {"offset": self._offset, "timeout": wait, "allowed_updates": WANTED}
        return await self._api._post("getUpdates", query, read_timeout=wait + TIMEOUT_SECONDS)

    async def _initialize(self) -> None:
        await self._api.initialize()
        await self._api.delete_webhook()
        self._initialized = True
        log.info("Telegram is connected as %s", self._api.name)
        if not self._api.can_read_all_group_messages:
            log.warning(
                "Telegram's privacy mode is on. For automatic replies and moderation, make the bot "
                "an admin of the group, or send /setprivacy to @BotFather and add the bot again."
            )
        if not self._api.supports_inline_queries:
            log.info("Telegram's inline mode is off. Send /setinline to @BotFather to offer it.")
        # The bot works without its menus.
        with suppress(TelegramError):
            await self._publish_menus()

    async def _publish_menus(self) -> None:
        commands = {name: command for name, command in COMMANDS.items() if name != "start"}
        menus = {
            telegram.BotCommandScopeAllPrivateChats(): [
                name for name, command in commands.items() if not command.for_groups
            ],
            telegram.BotCommandScopeAllGroupChats(): [
                name for name, command in commands.items() if not command.right
            ],
            telegram.BotCommandScopeAllChatAdministrators(): list(commands),
        }
        default = self._host.settings.section(ChatSettings).language
        await asyncio.gather(
            *(
                self._api.set_my_commands(
                    [(name, Wording(code or default)(f"menu.{name}").plain) for name in names],
                    scope,
                    code,
                )
                for scope, names in menus.items()
                for code in (None, "si")
            )
        )

    def _report_outage(self, error: TelegramError) -> None:
        if isinstance(error, Conflict):
            problem = "Another program is using this Telegram token. Stop it: a bot has one poller."
        else:
            problem = "Telegram cannot be reached. Check the network and telegram.api_url."
        if problem != self._outage:
            log.warning("%s Trying again.", problem, extra={"error": type(error).__name__})
        self._outage = problem
