"""Runs batches of messages through their stages, in this process. Each worker holds one runner."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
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
    Output,
    Processor,
    Result,
    parts,
)

if TYPE_CHECKING:
    from nivaradi.bot.settings import Settings

log = logging.getLogger(__name__)

# A flag or a route may depend on all of a message, and an edit only on what is near it.
_NEED_THE_WHOLE = frozenset({Output.FLAGS, Output.SENTENCES})
# One message in each language, typos and all, to make every stage load what it would load later.
_WARM_UP = ("Mama heta visesemma call ekak dennam.", "She go to the libary evry day.", "සුබ උදෑසනක්")


@dataclass
class Statistics:
    """What a runner has done, for the metrics."""

    stage_seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    refused_edits: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By stage and cause."""


class Runner:
    def __init__(self, settings: Settings) -> None:
        self._statistics = Statistics()
        self._settings = settings
        self._resources = Resources(settings)
        self._processors: dict[str, Processor] = {}
        plan(settings.pipeline.stages)

    def run(self, messages: Sequence[Message]) -> list[Result]:
        """Process one batch, each message by its own options."""
        *_, results = self.run_in_steps(messages)
        assert results is not None
        return results

    def run_in_steps(self, messages: Sequence[Message]) -> Iterator[list[Result] | None]:
        """Yields None after each part of a long message, and at last the results.

        Other batches may be run between the steps.
        """
        results = {at: refusal for at, m in enumerate(messages) if (refusal := _refusal(m))}
        by_plan: dict[tuple[tuple[str, ...], bool], list[int]] = defaultdict(list)
        for at, message in enumerate(messages):
            if at not in results:
                by_plan[tuple(message.options.stages), message.options.mask].append(at)
        for (names, mask), places in by_plan.items():
            drafts = yield from self._run_stages(plan(names, mask), [messages[at] for at in places])
            results.update(zip(places, map(Draft.result, drafts), strict=True))
        yield [results[at] for at in range(len(messages))]

    def take_statistics(self) -> Statistics:
        """Those gathered since the last call."""
        taken, self._statistics = self._statistics, Statistics()
        return taken

    def warm_up(self) -> None:
        """Load the configured stages now, so that no message waits for them."""
        for stage in plan(self._settings.pipeline.stages, self._settings.pipeline.mask):
            self._processor(stage)
        self.run([Message(text, options=self._settings.options()) for text in _WARM_UP])
        self.take_statistics()

    def _run_stages(
        self, stages: list[Stage], messages: list[Message]
    ) -> Generator[None, None, list[Draft]]:
        drafts = [Draft(message) for message in messages]
        for stage in stages:
            if Output.MASKS in stage.produces:
                drafts = self._mask(stage, drafts)
        planned = frozenset(output for stage in stages for output in stage.produces)
        for draft in drafts:
            draft.planned = planned
        for stage in stages:
            if Output.MASKS not in stage.produces:
                yield from self._run_stage(stage, _in_languages_of(stage, drafts))
        return drafts

    def _mask(self, stage: Stage, drafts: list[Draft]) -> list[Draft]:
        """New drafts, which never held what was masked. Where masking fails, they are empty."""
        found = dict(self._process(stage, drafts))
        masked = []
        for draft in drafts:
            if draft in found:
                masked.append(Draft(draft.masked(found[draft], stage.may_edit)))
            else:
                masked.append(Draft(Message("", draft.message.id, draft.options)))
            masked[-1].errors = [Failure(error.kind, error.reason) for error in draft.errors]
        return masked

    def _run_stage(self, stage: Stage, drafts: list[Draft]) -> Iterator[None]:
        long = []
        if _NEED_THE_WHOLE.isdisjoint(stage.produces):
            long = [draft for draft in drafts if len(draft.text) > parts.PART_LENGTH]
            drafts = [draft for draft in drafts if len(draft.text) <= parts.PART_LENGTH]
        self._accept(stage, self._process(stage, drafts))
        for draft in long:
            found = []
            for offset, part in parts.split(draft):
                found += [
                    (offset, f) for _, f in self._process(stage, _in_languages_of(stage, [part]))
                ]
                if part.errors:
                    draft.errors += part.errors
                    break
                yield
            else:
                self._accept(stage, [(draft, parts.join(found))])

    def _process(self, stage: Stage, drafts: list[Draft]) -> list[tuple[Draft, Findings]]:
        if not drafts:
            return []
        processor = self._processor(stage)
        started = perf_counter()
        found = _findings(stage, processor, drafts)
        self._statistics.stage_seconds[stage.name] += perf_counter() - started
        return found

    def _accept(self, stage: Stage, found: list[tuple[Draft, Findings]]) -> None:
        for draft, findings in found:
            try:
                for cause, count in draft.accept(findings, stage.may_edit).items():
                    self._statistics.refused_edits[stage.name, cause] += count
            except Exception as error:
                _record_failure(draft, stage, error)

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


def _in_languages_of(stage: Stage, drafts: list[Draft]) -> list[Draft]:
    if not (languages := stage.languages):
        return drafts
    return [draft for draft in drafts if any(s.language in languages for s in draft.sentences)]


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
