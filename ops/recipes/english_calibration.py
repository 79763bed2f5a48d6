"""The development sets on which the shipped tagger's scores are calibrated."""

from collections.abc import Iterator
from pathlib import Path

from nivaradi.plugins.correct.evaluation import read_benchmark
from nivaradi.processors.correct.calibration import CorrectedText
from ops.benchmarks.english_passages import as_lines
from ops.recipes.english_splits import chat, passages

# Edited text has few errors, so a sample of it supplies enough false alarms.
_WEB_STRIDE = 5


def dev_texts(benchmarks: Path) -> Iterator[CorrectedText]:
    for passage in passages("dev"):
        yield CorrectedText(as_lines(passage), [[row.target] for row in passage])
    for row in chat("dev"):
        yield CorrectedText([row.source], [[row.target]])
    for name, stride in (("conll13.m2", 1), ("jfleg-dev.src", 1), ("cweb-s-dev.m2", _WEB_STRIDE)):
        references = sorted(benchmarks.glob(f"{Path(name).stem}.ref?"))
        benchmark = read_benchmark(benchmarks / name, references)
        for source, own in [*zip(benchmark.sources, benchmark.references, strict=True)][::stride]:
            yield CorrectedText([source], [own], tokenized=True)
