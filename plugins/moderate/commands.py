"""`nivaradi train abuse`, `nivaradi train spam` and `nivaradi evaluate moderation`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from nivaradi.bot.cli.common import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    ModelsOption,
    OutOption,
    SeedOption,
    open_pipeline,
    print_scores,
    report_progress,
)
from nivaradi.bot.files import read_records
from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import (
    BUNDLED,
    Manifest,
    Source,
    check_replaceable,
    read_manifest,
    writing,
)
from nivaradi.processors.flags import may_act

_TABLE = "with the columns text and label (1 or 0)"


def train_classifier(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help=f"Tables {_TABLE}.")],
    out: OutOption,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the shipped model.")
    ] = False,
    seed: SeedOption = 0,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Teach the model your own labelled messages, such as a chat's exported marks."""
    from nivaradi.models.moderation.classifier import FORMAT_VERSION, Classifier
    from nivaradi.models.moderation.fitting import Example
    from nivaradi.models.moderation.training import Start, train_on

    kind = context.info_name or ""
    check_replaceable(out)
    examples = [Example(text, label) for f in files for text, label, _ in _labelled(f, encoding)]
    sources = [Source(file.name) for file in files]
    if not from_scratch:
        start = Start.after(Classifier.load(BUNDLED / kind, kind))
        sources += read_manifest(BUNDLED / kind).sources
    elif len({example.label for example in examples}) == 2:
        start = Start.fresh(kind, seed)
    else:
        raise NivaradiError("Training from scratch needs rows labelled 1 and rows labelled 0.")
    model = train_on(examples, start, seed, report_progress)
    recipe = {"rows": len(examples), "from_scratch": from_scratch}
    manifest = Manifest(
        kind=kind, format_version=FORMAT_VERSION, recipe=recipe, seed=seed, sources=sources
    )
    with writing(out, manifest) as folder:
        model.save(folder)


def evaluate_moderation(
    file: Annotated[Path, typer.Argument(help=f"A table {_TABLE}.")],
    kind: Annotated[Literal["abuse", "spam"], typer.Option(help="The flag to score.")] = "abuse",
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Add the accuracy for each of its values.")
    ] = None,
    models: ModelsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Score the flags of `nivaradi moderate`, as they are reported and as they may be acted on."""
    texts, labels, groups = zip(*_labelled(file, encoding, by), strict=True)
    results = open_pipeline(config, models).process_many(texts, "moderate")
    flags = [[flag for flag in result.flags if flag.kind == kind] for result in results]
    reported = [*map(bool, flags)]
    acted = [any(map(may_act, found)) for found in flags]
    scores = {
        "messages": len(labels),
        "macro_f1": (_f1(labels, reported, True) + _f1(labels, reported, False)) / 2,
        "caught": _share(reported, labels, True),
        "innocent_flagged": _share(reported, labels, False),
        "caught_to_act": _share(acted, labels, True),
        "innocent_to_act": _share(acted, labels, False),
    }
    outcomes = defaultdict(list)
    for group, label, flagged in zip(groups, labels, reported, strict=True):
        outcomes[f"accuracy:{group}" if by else "accuracy"].append(label == flagged)
    scores |= {name: sum(right) / len(right) for name, right in sorted(outcomes.items())}
    print_scores(scores, as_json)


def _labelled(file: Path, encoding: str, by: str | None = None) -> Iterator[tuple[str, bool, str]]:
    rows = list(read_records(file, ["text", "label", *filter(None, [by])], encoding))
    if not rows:
        raise NivaradiError(f"{file} has no rows.")
    for row in rows:
        text, label = row.cells[0], row.cells[1].strip()
        if label not in ("0", "1"):
            raise NivaradiError(f"{file}, line {row.line}: the label must be 1 or 0.")
        yield text, label == "1", row.cells[-1]


def _f1(labels: Sequence[bool], guesses: Sequence[bool], of: bool) -> float:
    right = sum(label == guess == of for label, guess in zip(labels, guesses, strict=True))
    return 2 * right / max(labels.count(of) + guesses.count(of), 1)


def _share(flagged: Sequence[bool], labels: Sequence[bool], among: bool) -> float:
    chosen = [flag for flag, label in zip(flagged, labels, strict=True) if label == among]
    return sum(chosen) / max(len(chosen), 1)
