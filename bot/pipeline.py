"""Runs messages through their stages."""

from __future__ import annotations

import logging
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterable, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any

from nivaradi.bot.hooks import Stage
from nivaradi.bot.registry import registry
from nivaradi.bot.resources import Resources
from nivaradi.models.errors import ModelError, NivaradiError
from nivaradi.processors import (
    MAX_MESSAGE_LENGTH,
    Cause,
    Draft,
    Failure,
    Findings,
    Message,
    Processor,
    Result,
)

if TYPE_CHECKING:
    from nivaradi.bot.engine.background import BackgroundEngine
    from nivaradi.bot.settings import Settings

log = logging.getLogger(__name__)

_BATCH_SIZE = 256
# In characters: the least that workers could share, and the least that repays starting them.
_BULK, _WORTH_WORKERS = 5_000, 300_000
_ROUTER = "route"
# One message in each language, slips and all, to make every stage load what it would load later.
_WARM_UP = ("Mama heta visesemma call ekak dennam.", "She go to the libary evry day.", "සුබ උදෑසනක්")


class Pipeline:
    """`Pipeline().process("mama gedara yanawa").text` is `මම ගෙදර යනවා`."""

    def __init__(self, settings: Settings | None = None) -> None:
        # Imported here, since pydantic alone would double the time that `--help` takes.
        from nivaradi.bot.config import load_settings

        self.settings = settings or load_settings()
        self.stage_seconds: dict[str, float] = {}
        """The time that each stage took in the latest batch."""
        self._resources = Resources(self.settings)
        self._processors: dict[str, Processor] = {}
        self._bulk_seen = 0
        self._background: BackgroundEngine | None = None
        self._starting = threading.Lock()
        plan(self.settings.pipeline.stages)

    def process(self, text: str, command: str = "fix", **options: Any) -> Result:
        """`command` is one of the CLI's five, and `options` are fields of `Options`."""
        return self.process_many([text], command, **options)[0]

    def process_many(
        self, texts: Iterable[str], command: str = "fix", **options: Any
    ) -> list[Result]:
        """The results in order. Once much text has come in bulk, worker processes take over."""
        if isinstance(texts, str):
            raise TypeError("process_many takes many texts. For one, call process.")
        chosen = self.settings.options(command, **options)
        messages = [Message(text, str(number), chosen) for number, text in enumerate(texts, 1)]
        if (size := sum(len(message.text) for message in messages)) >= _BULK:
            self._bulk_seen += size
        if self._bulk_seen >= _WORTH_WORKERS and self.settings.engine.workers > 1:
            return self._engine(chosen.stages).process(messages)
        batches = (messages[at : at + _BATCH_SIZE] for at in range(0, len(messages), _BATCH_SIZE))
        return [result for batch in batches for result in self.run(batch)]

    def start_workers(self) -> None:
        """Have them load the configured stages now, and take every call from now on."""
        self._bulk_seen = _WORTH_WORKERS
        if self.settings.engine.workers > 1:
            self._engine(self.settings.pipeline.stages).warm_up()
        else:
            self.warm_up()

    def close(self) -> None:
        """Stop any workers. Dropping the pipeline does that too."""
        self._bulk_seen = 0
        if self._background:
            self._background.close()

    def run(self, messages: Sequence[Message]) -> list[Result]:
        """Process one batch in this process, each message by its own options."""
        self.stage_seconds = defaultdict(float)
        outcomes = [_refusal(message) or Draft(message) for message in messages]
        by_stages = defaultdict(list)
        for outcome in outcomes:
            if isinstance(outcome, Draft):
                by_stages[tuple(outcome.options.stages)].append(outcome)
        for names, drafts in by_stages.items():
            for stage in plan(names):
                self._run_stage(stage, drafts)
        return [outcome.result() if isinstance(outcome, Draft) else outcome for outcome in outcomes]

    def warm_up(self) -> None:
        """Load the configured stages in this process now, so that no message waits for them."""
        for stage in plan(self.settings.pipeline.stages):
            self._processor(stage)
        self.run([Message(text, options=self.settings.options()) for text in _WARM_UP])

    def _engine(self, stages: Sequence[str]) -> BackgroundEngine:
        """Its workers share the models of the stages that they were started for."""
        from nivaradi.bot.engine.background import BackgroundEngine

        with self._starting:
            if not (self._background and self._background.is_running):
                self._background = BackgroundEngine(
                    self.settings.changed("pipeline", stages=stages)
                )
                weakref.finalize(self, self._background.close)
            return self._background

    def _run_stage(self, stage: Stage, drafts: list[Draft]) -> None:
        if languages := stage.languages:
            drafts = [d for d in drafts if any(s.language in languages for s in d.sentences)]
        if not drafts:
            return
        processor = self._processor(stage)
        started = perf_counter()
        for draft, findings in _findings(stage, processor, drafts):
            try:
                draft.accept(findings)
            except Exception as error:
                _record_failure(draft, stage, error)
        self.stage_seconds[stage.name] += perf_counter() - started

    def _processor(self, stage: Stage) -> Processor:
        if stage.name not in self._processors:
            try:
                self._processors[stage.name] = stage.build(self._resources)
            except NivaradiError:
                raise
            except Exception as error:
                raise NivaradiError(f"The stage {stage.name} cannot start: {error!r}") from error
        return self._processors[stage.name]


def plan(names: Sequence[str]) -> list[Stage]:
    """The stages of these names, with routing first if one of them depends on it."""
    known = registry().stages
    if unknown := [name for name in names if name not in known]:
        raise NivaradiError(
            f"There is no stage named {unknown[0]}. The stages are: {', '.join(sorted(known))}."
            + registry().explain_broken()
        )
    if any(known[name].languages for name in names):
        names = [_ROUTER, *names]
    return [known[name] for name in dict.fromkeys(names)]


def _refusal(message: Message) -> Result | None:
    if (length := len(message.text)) > MAX_MESSAGE_LENGTH:
        reason = f"the message has {length:,} characters, and the limit is {MAX_MESSAGE_LENGTH:,}"
        return Result.refused(message, Cause.TOO_LONG, reason)
    try:
        message.text.encode()
    except UnicodeEncodeError as error:
        reason = f"character {error.start + 1} is a lone surrogate, or a byte that is not UTF-8"
        return Result.refused(message, Cause.NOT_UNICODE, reason)
    return None


def _findings(
    stage: Stage, processor: Processor, drafts: list[Draft]
) -> list[tuple[Draft, Findings]]:
    """Halve a batch that fails until the message to blame stands alone."""
    try:
        return list(zip(drafts, processor.process(drafts), strict=True))
    except ModelError:
        raise
    except Exception as error:
        if len(drafts) == 1:
            _record_failure(drafts[0], stage, error)
            return []
    half = len(drafts) // 2
    return _findings(stage, processor, drafts[:half]) + _findings(stage, processor, drafts[half:])


def _record_failure(draft: Draft, stage: Stage, error: Exception) -> None:
    # Any other exception's words may quote a message, so only its type is passed on.
    cause = error if isinstance(error, NivaradiError) else type(error).__name__
    reason = f"the stage {stage.name} failed: {cause}"
    draft.errors.append(Failure(Cause.STAGE_FAILED, reason, stage.name))
    log.error("A message went on without one stage: %s", reason, exc_info=error)
