"""Small Telegram and Discord servers on loopback, with one interface for acting out a chat."""

from tests.chat.stand_ins.base import ADMIN, AMAL, BIMAL, BOT, GROUP, OTHER_GROUP, PRIVATE, Where
from tests.chat.stand_ins.discord import Discord
from tests.chat.stand_ins.telegram import Telegram

STAND_INS = {"telegram": Telegram, "discord": Discord}

__all__ = ["ADMIN", "AMAL", "BIMAL", "BOT", "GROUP", "OTHER_GROUP", "PRIVATE", "STAND_INS", "Where"]
