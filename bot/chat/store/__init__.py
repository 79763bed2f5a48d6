"""All that the bot remembers, in one SQLite file. Ordinary messages are never written to it."""

from nivaradi.bot.chat.preferences import DAY, Preferences
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.store.answers import Answers
from nivaradi.bot.chat.store.cases import LIVE, Cases
from nivaradi.bot.chat.store.chats import Chats
from nivaradi.bot.chat.store.database import Database, Repository
from nivaradi.bot.chat.store.newcomers import Newcomers
from nivaradi.bot.chat.store.pairs import Pairs

_ANSWER_SECONDS, _NEWCOMER_SECONDS, _UNVERIFIED_SECONDS = 2 * DAY, 30 * DAY, 365 * DAY


class Store(Repository):
    """One platform's share of the database."""

    def __init__(self, database: Database, platform: str, defaults: Preferences) -> None:
        super().__init__(database, platform)
        self.chats = Chats(database, platform, defaults)
        self.answers = Answers(database, platform)
        self.pairs = Pairs(database, platform)
        self.cases = Cases(database, platform)
        self.newcomers = Newcomers(database, platform)

    def forget(self, user: int) -> None:
        """Erase a user's text and name from every chat. The cases about them stay."""
        ours, theirs = "WHERE platform = :platform AND", ":user IN (teacher, author)"
        if self._database.erase(
            f"DELETE FROM pairs {ours} {theirs}",
            f"DELETE FROM entries {ours} ({theirs} OR chat = :user)",
            f"DELETE FROM opt_ins {ours} user = :user",
            # The reason of a member's report is the reporter's text.
            "UPDATE cases SET name = NULL, text = NULL,"
            " reason = CASE rule WHEN 'report' THEN reason END"
            f" {ours} user = :user AND coalesce(name, text) NOTNULL",
            f"UPDATE cases SET actor = NULL, actor_name = NULL, reason = NULL {ours} actor = :user",
            platform=self._platform,
            user=user,
        ):
            self._drop_caches()

    def migrate_chat(self, old: int, new: int) -> None:
        """Follow a chat to its new id. Doing so twice does no harm."""
        ours = "WHERE platform = :platform AND"
        # Messages are numbered afresh in the new chat, so the old numbers would name others.
        queries = (
            f"DELETE FROM answers {ours} chat = :old",
            f"UPDATE cases SET chat = :new, message = NULL {ours} chat = :old",
            f"UPDATE OR REPLACE entries SET chat = :new {ours} chat = :old",
            f"UPDATE OR REPLACE opt_ins SET chat = :new {ours} chat = :old",
            f"UPDATE OR REPLACE newcomers SET chat = :new {ours} chat = :old",
            # Merged, since a message that was still on its way can leave a row under either id.
            f"INSERT INTO chats SELECT platform, :new, preferences FROM chats {ours} chat = :old"
            " ON CONFLICT (platform, chat)"
            " DO UPDATE SET preferences = json_patch(preferences, excluded.preferences)",
            f"DELETE FROM chats {ours} chat = :old",
            "UPDATE chats SET preferences = json_set(preferences, '$.log.chat', :new)"
            f" {ours} json_extract(preferences, '$.log.chat') = :old",
        )
        self._write(*queries, old=old, new=new)
        self._drop_caches()

    def _drop_caches(self) -> None:
        self.chats.drop_cache()
        self.cases.drop_cache()


def expire(database: Database, settings: ChatSettings) -> None:
    """Erase whatever has been kept long enough, on every platform."""
    database.erase(
        "DELETE FROM answers WHERE time < :now - :answers",
        "DELETE FROM pairs WHERE time < :now - :pairs AND NOT approved",
        f"DELETE FROM cases WHERE time < :now - :evidence AND NOT {LIVE}",
        "UPDATE cases SET name = NULL, actor_name = NULL, text = NULL, reason = NULL, mark = NULL,"
        " digest = NULL WHERE time < :now - :evidence"
        " AND coalesce(name, actor_name, reason, mark) NOTNULL",
        "UPDATE cases SET parent = NULL"
        " WHERE parent NOTNULL AND parent NOT IN (SELECT id FROM cases)",
        "DELETE FROM newcomers"
        " WHERE joined < :now - CASE WHEN unverified THEN :unverified ELSE :newcomers END",
        newcomers=_NEWCOMER_SECONDS,
        unverified=_UNVERIFIED_SECONDS,
        answers=_ANSWER_SECONDS,
        pairs=settings.pair_days * DAY,
        evidence=settings.evidence_days * DAY,
    )
