"""What members have taught, waiting for the operator's approval."""

from time import time

from nivaradi.bot.chat.store.database import Repository


class Pairs(Repository):
    def add(self, teacher: int, author: int, romanized: str, translated: str) -> None:
        self._write(
            "INSERT OR IGNORE INTO pairs VALUES"
            " (NULL, :platform, :teacher, :author, :romanized, :translated, 0, :time)",
            teacher=teacher,
            author=author,
            romanized=romanized,
            translated=translated,
            time=time(),
        )

    def waiting_from(self, teacher: int) -> int:
        query = (
            "SELECT count(*) FROM pairs"
            " WHERE platform = :platform AND teacher = :teacher AND NOT approved"
        )
        return int(self._read(query, teacher=teacher)[0][0])
