"""Scores English correction on whole letters, essays and stories that it was not trained on.

    python -m ops.benchmarks.english_passages dev|test [MODEL ...]

Errors are counted as the edit distance, in words and marks, from a sentence to its reference.
"""

import json
import sys
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from nivaradi.bot import Pipeline
from nivaradi.bot.config import load_settings
from nivaradi.models.spelling.words import split
from nivaradi.processors.edits import apply_edits
from ops.recipes.english_splits import Row, passages


def as_lines(passage: list[Row]) -> list[str]:
    """Each sentence with what follows it. A greeting or a chat message ends its line."""
    return [
        row.source + (" " if row.genre != "chat" and row.source[-1] in '.?!"' else "\n")
        for row in passage
    ]


def corrected(pipeline: Pipeline, given: list[list[Row]]) -> Iterator[tuple[Row, str]]:
    texts = ["".join(as_lines(passage)).rstrip() for passage in given]
    # The references keep chat shorthand, which normalization would write out.
    results = pipeline.process_many(texts, "correct", stages=("route", "correct"))
    for passage, result in zip(given, results, strict=True):
        starts = [*accumulate(map(len, as_lines(passage)), initial=0)]
        for index, (row, start) in enumerate(zip(passage, starts, strict=False), 1):
            own = (edit for edit in result.edits if bisect_right(starts, edit.start) == index)
            moved = (replace(edit, start=edit.start - start, end=edit.end - start) for edit in own)
            yield row, apply_edits(row.source, moved)


def scores(outputs: list[tuple[Row, str]]) -> dict[str, float]:
    errors = [
        [Levenshtein.distance(split(text), split(row.target)) for text in (row.source, output)]
        for row, output in outputs
    ]
    before, after = map(sum, zip(*errors, strict=True))
    changed = [new > 0 for old, new in errors if not old]
    return {
        "sentences": len(errors),
        "errors_removed": round(100 * (before - after) / before, 1),
        "made_worse": round(100 * sum(new > old for old, new in errors) / len(errors), 1),
        "correct_changed": round(100 * sum(changed) / len(changed), 1),
    }


if __name__ == "__main__":
    given = passages("test" if sys.argv[1] == "test" else "dev")
    settings = load_settings().with_overrides("pipeline", models=[*map(Path, sys.argv[2:])])
    print(json.dumps(scores([*corrected(Pipeline(settings), given)])))
