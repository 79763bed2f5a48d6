"""Runs batches of messages through their stages, in this process. Each worker holds one runner."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Sequence
from time import perf_counter
from typing import TYPE_CHECKING

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.hooks import Stage
from nivaradi.bot.resources import Resources
from nivaradi.bot.stages import plan
from nivaradi.models.errors import ModelError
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
    from nivaradi.bot.settings import Settings

log = logging.getLogger(__name__)

# One message in each language, typos and all, to make every stage load what it would load later.
_WARM_UP = ("Mama heta visesemma call ekak dennam.", "She go to the libary evry day.", "සුබ උදෑසනක්")


class Runner:
    def __init__(self, settings: Settings) -> None:
        self.stage_seconds: dict[str, float] = {}
        """The time that each stage took in the latest batch."""
        self._settings = settings
        self._resources = Resources(settings)
        self._processors: dict[str, Processor] = {}
        plan(settings.pipeline.stages)

    def run(self, messages: Sequence[Message]) -> list[Result]:
        """Process one batch, each message by its own options."""
        self.stage_seconds = defaultdict(float)
        outcomes = [_refusal(message) or Draft(message) for message in messages]
        by_stages = defaultdict(list)
        for outcome in outcomes:
            if isinstance(outcome, Draft):
                by_stages[tuple(outcome.options.stages)].append(outcome)
        for names, drafts in by_stages.items():
            stages = plan(names)
            planned = frozenset(output for stage in stages for output in stage.produces)
            for draft in drafts:
                draft.planned = planned
            for stage in stages:
                self._run_stage(stage, drafts)
        return [outcome.result() if isinstance(outcome, Draft) else outcome for outcome in outcomes]

    def warm_up(self) -> None:
        """Load the configured stages now, so that no message waits for them."""
        for stage in plan(self._settings.pipeline.stages):
            self._processor(stage)
        self.run([Message(text, options=self._settings.options()) for text in _WARM_UP])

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
