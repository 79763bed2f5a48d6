"""The library's interface: it runs small calls in this process, and bulk in worker processes."""

import threading
import weakref
from collections.abc import Iterable, Sequence
from typing import Any

from nivaradi.bot.config import load_settings
from nivaradi.bot.engine.background import BackgroundEngine
from nivaradi.bot.frames import to_frame
from nivaradi.bot.runner import Runner
from nivaradi.bot.settings import Settings
from nivaradi.processors import Message, Result

_BATCH_SIZE = 256
# In characters: the least that workers could share, and the least that repays starting them.
_BULK, _WORTH_WORKERS = 5_000, 300_000


class Pipeline:
    """`Pipeline().process("mama gedara yanawa").text` is `මම ගෙදර යනවා`.

    Args:
        settings: By default, those of `nivaradi.toml` and the environment, as for the CLI.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or load_settings()
        self._runner = Runner(self.settings)
        self._bulk_seen = 0
        self._background: BackgroundEngine | None = None
        self._starting = threading.Lock()

    def process(self, text: str, command: str = "fix", **options: Any) -> Result:
        """Process one text.

        Args:
            text: The message.
            command: `fix`, `translate`, `correct`, `normalize` or `moderate`, as in the CLI.
            **options: Fields of `Options`, such as `keep_english=True`.
        """
        return self.process_many([text], command, **options)[0]

    def process_many(
        self, texts: Iterable[object], command: str = "fix", **options: Any
    ) -> list[Result]:
        """Process many texts. Once much text has come in bulk, worker processes take over.

        Args:
            texts: The messages. A missing value, such as None or NaN, counts as empty text.
            command: As for `process`.
            **options: As for `process`.

        Returns:
            A result for each text, in order. Their ids count from 1.
        """
        if isinstance(texts, str):
            raise TypeError("process_many takes many texts. For one, call process.")
        chosen = self.settings.options(command, **options)
        messages = [
            Message(_as_text(cell), str(number), chosen) for number, cell in enumerate(texts, 1)
        ]
        if (size := sum(len(message.text) for message in messages)) >= _BULK:
            self._bulk_seen += size
        if self._bulk_seen >= _WORTH_WORKERS and self.settings.engine.workers > 1:
            return self._engine(chosen.stages).process(messages)
        batches = (messages[at : at + _BATCH_SIZE] for at in range(0, len(messages), _BATCH_SIZE))
        return [result for batch in batches for result in self.run(batch)]

    def process_column(self, column: Any, command: str = "fix", **options: Any) -> Any:
        """Process a column of a data frame.

        Args:
            column: A pandas or Polars `Series`.
            command: As for `process`.
            **options: As for `process`.

        Returns:
            A frame of the same library, and for pandas with the same index. It has the column
            itself, masked if masking is on, and then the columns that the CLI adds.
        """
        chosen = self.settings.options(command, **options)
        return to_frame(column, lambda cells: self.process_many(cells, command, **options), chosen)

    def start_workers(self) -> None:
        """Have them load the configured stages now, and take every call from now on."""
        self._bulk_seen = _WORTH_WORKERS
        if self.settings.engine.workers > 1:
            self._engine(self.settings.pipeline.stages).warm_up()
        else:
            self._runner.warm_up()

    def close(self) -> None:
        """Stop any workers. Dropping the pipeline does that too."""
        self._bulk_seen = 0
        if self._background:
            self._background.close()

    def run(self, messages: Sequence[Message]) -> list[Result]:
        """Process one batch in this process, each message by its own options."""
        return self._runner.run(messages)

    def _engine(self, stages: Sequence[str]) -> BackgroundEngine:
        """Its workers share the models of the stages that they were started for."""
        with self._starting:
            if not (self._background and self._background.is_running):
                self._background = BackgroundEngine(
                    self.settings.with_overrides("pipeline", stages=stages)
                )
                weakref.finalize(self, self._background.close)
            return self._background


def _as_text(cell: object) -> str:
    """A data frame's column has missing values and numbers among its texts."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    try:
        # NaN and NaT differ from themselves.
        return "" if cell is None or cell != cell else str(cell)
    except TypeError:
        # pandas's NA cannot say whether it does.
        return ""
