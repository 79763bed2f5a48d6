"""The development sets on which the shipped tagger's scores are calibrated."""

from collections.abc import Iterator
from pathlib import Path

from nivaradi.plugins.correct.evaluation import read_benchmark
from nivaradi.processors.correct.calibration import CorrectedText
from ops.benchmarks.english_passages import as_lines
from ops.recipes.english_splits import chat, passages

# Every how many sentences to take, and the share of the tagger's surest edits that the references
# make, over that share in the model-written sets.
_HUMAN_SETS = {"conll13.m2": (1, 0.78), "jfleg-dev.src": (1, 0.87), "cweb-s-dev.m2": (5, 1.0)}


def dev_texts(benchmarks: Path) -> Iterator[CorrectedText]:
    for passage in passages("dev"):
        yield CorrectedText(as_lines(passage), [[row.target] for row in passage])
    for row in chat("dev"):
        yield CorrectedText([row.source], [[row.target]])
    for name, (stride, coverage) in _HUMAN_SETS.items():
        references = sorted(benchmarks.glob(f"{Path(name).stem}.ref?"))
        benchmark = read_benchmark(benchmarks / name, references)
        for source, own in [*zip(benchmark.sources, benchmark.references, strict=True)][::stride]:
            yield CorrectedText([source], [own], tokenized=True, coverage=coverage)
