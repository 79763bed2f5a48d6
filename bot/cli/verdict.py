"""Compares a newly trained model with the old on held-out data, and saves it if it passes."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from nivaradi.bot.cli.common import printable, report_progress
from nivaradi.bot.cli.comparison import print_table
from nivaradi.bot.errors import NivaradiError
from nivaradi.models.folder import check_replaceable, copy_model, read_manifest

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.models.scores.bootstrap import Difference, Estimate, Measured

T = TypeVar("T")

ForceOption = Annotated[
    bool, typer.Option("--force", help="Write the model even if it scores worse.")
]

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 1000
_FEWEST_TO_SPLIT = 20
_GENERAL_TOLERANCE = 0.7
"""In points: what adapting to a domain may cost on general text."""
_MOST_NAMED = 20
_CLEARLY_WORSE = "clearly worse"


@dataclass(frozen=True)
class EvaluationSet:
    """Rows that no training has seen.

    Attributes:
        rows: How many there are.
        measure: Scores a pipeline on them, in points out of 100. The first metric decides.
        lower_is_better: Of that first metric, as for an error rate.
    """

    rows: int
    measure: Callable[[Pipeline], Mapping[str, Measured]]
    lower_is_better: bool = False


@dataclass
class TrainingRun:
    """What the body of `judged` fills in.

    Attributes:
        folder: Where to write the new model.
        trial_folder: A kind that is quick to train writes here a model that lacks the held-out
            rows, and to `folder` one that has learnt them too. Those rows then score this one.
        unused_rows: The place of each row that was set aside or not learnt, and the reason.
    """

    folder: Path
    trial_folder: Path
    unused_rows: list[tuple[str, str]] = field(default_factory=list)


def hold_out(rows: Sequence[T], key: Callable[[T], str], seed: int = 0) -> tuple[list[T], list[T]]:
    """The rows to train on and the rows to score on, which are none if there are too few.

    Rows with the same key, such as their text, stay together, so that no copy leaks across.
    """
    keys = [_folded(key(row)) for row in rows]
    distinct = sorted(set(keys), key=lambda text: blake2b(f"{seed} {text!a}".encode()).digest())
    count = min(round(len(distinct) * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    held = set(distinct[:count] if len(distinct) >= _FEWEST_TO_SPLIT else ())
    keyed = list(zip(keys, rows, strict=True))
    return [row for k, row in keyed if k not in held], [row for k, row in keyed if k in held]


def unseen_rows(dev: Sequence[T], training: Iterable[str], key: Callable[[T], str]) -> list[T]:
    """The rows of the user's `--dev` whose key is not among the `training` texts."""
    keys = [_folded(key(row)) for row in dev]
    seen = set(keys).intersection(map(_folded, training))
    rows = [row for row, text in zip(dev, keys, strict=True) if text not in seen]
    if len(rows) < len(dev):
        print(
            f"Rows of --dev that are in the training data, and not scored: {len(dev) - len(rows):,}"
        )
    return rows


@contextmanager
def judged(
    out: Path,
    held_out: EvaluationSet | None,
    general: EvaluationSet | None,
    *,
    base: Path | None,
    force: bool = False,
) -> Iterator[TrainingRun]:
    """Train inside the block. The model then gets its verdict, and goes to `out` if it passes.

    Args:
        out: Where the user wants the model.
        held_out: The user's `--dev`, or else what `hold_out` kept back.
        general: The set that ships with the model, which shows what was forgotten.
        base: The model that is being adapted. One that is built from nothing has None: it is
            compared with the shipped model, and written whatever it scores.
        force: Write a model that is clearly worse than its base.

    Raises:
        NivaradiError: If the model is clearly worse, in which case `out` is left alone.
    """
    check_replaceable(out)
    # The same names in every run, so that an interrupted one finds its checkpoints beside them.
    resolved = out.resolve()
    folders = [resolved.with_name(f".{resolved.name}.{name}") for name in ("new", "trial")]
    run = TrainingRun(folders[0], folders[1])
    try:
        shutil.rmtree(run.trial_folder, ignore_errors=True)
        yield run
        _print_unused(run.unused_rows, resolved.with_name(f"{resolved.name}.unused-rows.txt"))
        scores, outcomes = _compare(run, held_out, general, base)
        worse = [name for name, outcome in outcomes.items() if outcome == _CLEARLY_WORSE]
        if worse and base and not force:
            raise NivaradiError(
                f"The new model is {_CLEARLY_WORSE} on {' and on '.join(worse)}, so {out} is left "
                "alone. --force writes it anyway."
            )
        manifest = read_manifest(run.folder)
        manifest.scores |= scores
        copy_model(run.folder, out, manifest)
        print(_summary(outcomes, base))
        print(f"The model is written to {out}.")
    finally:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)


def _compare(
    run: TrainingRun,
    held_out: EvaluationSet | None,
    general: EvaluationSet | None,
    base: Path | None,
) -> tuple[dict[str, float], dict[str, str]]:
    """Print the table. Returns the scores, and the outcome on each set that has rows."""
    from nivaradi.models.scores.bootstrap import CONFIDENCE, compare

    if not (held_out and held_out.rows):
        print("No rows could be held out, so nothing shows how it does on new text like yours.")
    trial = run.trial_folder if run.trial_folder.exists() else run.folder
    sets = {
        "held-out rows": (held_out, trial, 0.0),
        "general text": (general, run.folder, _GENERAL_TOLERANCE),
    }
    table = [
        ["", "before" if base else "shipped", "after", f"change, with {CONFIDENCE}% intervals"]
    ]
    scores, outcomes = {}, {}
    for name, (examples, folder, tolerance) in sets.items():
        if not (examples and examples.rows):
            continue
        report_progress(f"Scoring on {name}")
        before, after = (examples.measure(_pipeline(model)) for model in (base, folder))
        for position, metric in enumerate(before):
            (old, new), (change,) = compare([before[metric], after[metric]])
            title = f"{metric} on {name} ({examples.rows:,})"
            table.append([title, _cell(old), _cell(new), _cell(change, "+")])
            scores[f"{metric} on {name}"] = round(new.value, 2)
            if position == 0:
                outcomes[name] = _outcome(change, examples.lower_is_better, tolerance)
    if scores:
        print_table(table)
    if trial != run.folder:
        print("The held-out rows scored a trial without them. The model has learnt them too.")
    return scores, outcomes


def _outcome(change: Difference, lower_is_better: bool, tolerance: float) -> str:
    sign = -1 if lower_is_better else 1
    least_gain, most_gain = sorted([sign * change.low, sign * change.high])
    if most_gain < 0:
        return _CLEARLY_WORSE if sign * change.value < -tolerance else "slightly worse"
    return "clearly better" if least_gain > 0 else "not clearly different"


def _summary(outcomes: Mapping[str, str], base: Path | None) -> str:
    if not outcomes:
        return "Nothing could be scored, so it is not known whether the model is any good."
    findings = ", and ".join(f"{outcome} on {name}" for name, outcome in outcomes.items())
    return f"Against {'its base' if base else 'the shipped one'}, the new model is {findings}."


def _folded(text: str) -> str:
    return " ".join(text.lower().split())


def _cell(score: Estimate | Difference, sign: str = "") -> str:
    return f"{score.value:{sign}.1f} ({score.low:{sign}.1f} to {score.high:{sign}.1f})"


def _pipeline(model: Path | None) -> Pipeline:
    """With default settings: a glossary or a word list would hide what the model does."""
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.bot.settings import Settings

    return Pipeline(Settings().with_overrides("pipeline", models=(model,) if model else ()))


def _print_unused(rows: Sequence[tuple[str, str]], overflow: Path) -> None:
    lines = [printable(f"{place}: {reason}") for place, reason in rows]
    if lines:
        print(f"Rows that were set aside or not learnt: {len(lines):,}")
    for line in lines[:_MOST_NAMED]:
        print(f"  {line}")
    overflow.unlink(missing_ok=True)
    if len(lines) > _MOST_NAMED:
        overflow.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        print(f"  All of them are listed in {overflow}.")
