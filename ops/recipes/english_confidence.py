"""Fits processors/correct/confidence.json to the shipped tagger, on development sets.

    python -m ops.recipes.english_confidence DATA

For prose and for chat, two logistic regressions weigh the signs of an edit and of a sentence. Each
is then shifted so that its threshold lies at 0.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import log
from pathlib import Path
from unittest.mock import patch

import numpy as np
from rapidfuzz.distance import Levenshtein

from nivaradi.bot import Pipeline
from nivaradi.models.folder import BUNDLED
from nivaradi.models.logistic import fit_logistic
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import from_tokens, split
from nivaradi.models.tagger.proposals import Proposal
from nivaradi.plugins.correct.evaluation import Benchmark, read_benchmark
from nivaradi.processors.correct.confidence import Clues, Evidence, Signs, odds
from nivaradi.processors.correct.grammar import Grammar, Verdict, independent
from nivaradi.processors.correct.prose import is_prose

HERE = Path(__file__).parent
OUT = HERE.parents[1] / "processors/correct/confidence.json"
# An edit raises F0.5 if its chance of being right is above F0.5 / 1.25. One reference misses some.
LEAST_CHANCE = {"prose": 0.25, "chat": 0.4}
# The share of correct sentences that the tagger may change. Spelling changes some more.
FALSE_ALARMS = {"prose": ("web", 0.038), "chat": ("chat", 0.007)}
# A sign that is seen less often would be fitted to a few sentences.
FEWEST_SIGHTINGS = 12
PULL = 4
# One essay topic must not teach that some word is always wrong.
MOST_REPEATS = 8


@dataclass
class Case:
    """A reading of a sentence for which the tagger has proposals."""

    source: str
    correct: bool
    evidence: Evidence
    clues: Clues
    edits: list[tuple[Signs, float]]
    """Each with the share of the references that it brings nearer."""


def dev_sets(data: Path) -> Iterator[tuple[str, Benchmark]]:
    yield "chat", read_benchmark(HERE / "english_data/chat-dev.tsv", [])
    yield "essays", read_benchmark(data / "conll13.m2", [])
    yield "essays", read_benchmark(data / "jfleg-dev.src", sorted(data.glob("jfleg-dev.ref?")))
    for path in sorted(data.glob("cweb-?-dev.m2")):
        yield "web", read_benchmark(path, [])


def rightness(old: list[str], new: list[str], references: list[list[str]]) -> float:
    def distance(*pair: list[str]) -> int:
        first, second = (["a" if w.lower() in ("a", "an") else w for w in words] for words in pair)
        return Levenshtein.distance(first, second)

    # One reference in four that agrees is worth more than a quarter, since they rewrite freely.
    return float(np.mean([distance(new, ref) < distance(old, ref) for ref in references]) ** 0.7)


def collect(sets: Iterable[tuple[str, Benchmark]]) -> tuple[list[Case], Counter[tuple[str, str]]]:
    """The cases, and how many correct texts of each style and source were read."""
    pipeline, speller = Pipeline(), Speller(BUNDLED / "spelling")
    cases, correct_texts, repeats = [], Counter(), Counter()

    def record(
        grammar: Grammar, words: list[str], proposals: list[Proposal], evidence: Evidence
    ) -> Verdict:
        """Makes the right edits, so that later readings are learnt from too."""
        candidates = [*grammar.candidates(words, proposals, evidence.prose)]
        clues, edits, right = Clues(speller, words, candidates, evidence), [], []
        for candidate in sorted(candidates, key=lambda c: -c.probability):
            change = candidate.change
            new = [*words[: change.start], *change.words, *words[change.end :]]
            share = 0 if correct else rightness(words, new, references)
            right += [candidate] * (share > 0.5 and candidate.probability > 0.4)
            old = " ".join(words[change.start : change.end])
            repeats[old] += len(old) > 5
            if repeats[old] <= MOST_REPEATS or source != "essays":
                edits.append((clues.of_edit(candidate), share))
        cases.append(Case(source, correct, evidence, clues, edits))
        return Verdict([*independent(right)], settled=False)

    with patch.object(Grammar, "choose", record):
        for source, benchmark in sets:
            for text, answers in zip(benchmark.sources, benchmark.references, strict=True):
                correct = all(answer == text for answer in answers)
                references = [
                    from_tokens(a.split()) if benchmark.tokenized else split(a) for a in answers
                ]
                correct_texts["prose" if is_prose(text) else "chat", source] += correct
                if correct or source != "web":
                    pipeline.process(text, "correct", tokenized=benchmark.tokenized)
    return [case for case in cases if case.edits], correct_texts


def regression(rows: Sequence[tuple[Signs, float]]) -> Signs:
    """Rows of signs and the answer."""
    sightings = Counter(name for signs, _ in rows for name in signs if signs[name])
    names = sorted(name for name, count in sightings.items() if count >= FEWEST_SIGHTINGS)
    x = np.array([[signs.get(name, 0) for name in names] for signs, _ in rows], float)
    weights = fit_logistic(x, np.array([answer for _, answer in rows], float), pull=PULL)
    return {n: round(w, 2) for n, w in zip(names, weights.tolist(), strict=True) if abs(w) > 0.05}


def shifted(weights: Signs, threshold: float) -> Signs:
    return weights | {"bias": round(weights.get("bias", 0) - threshold, 2)}


def fit(style: str, cases: list[Case], correct_texts: Counter[tuple[str, str]]) -> dict[str, Signs]:
    cases = [case for case in cases if case.evidence.style == style]
    by_edit = regression([edit for case in cases if not case.correct for edit in case.edits])
    by_edit = shifted(by_edit, log(LEAST_CHANCE[style] / (1 - LEAST_CHANCE[style])))
    rows = [
        (case, case.clues.of_sentence(likely))
        for case in cases
        if not case.evidence.faulty and (likely := case.clues.likely(by_edit))
    ]
    by_sentence = regression([(signs, not case.correct) for case, signs in rows])
    source, share = FALSE_ALARMS[style]
    alarms = [odds(by_sentence, s) for case, s in rows if case.correct and case.source == source]
    threshold = sorted(alarms)[-round(share * correct_texts[style, source])]
    return {"edit": by_edit, "sentence": shifted(by_sentence, threshold)}


def main(data: Path) -> None:
    cases, correct_texts = collect(dev_sets(data / "english/benchmarks"))
    fitted = {style: fit(style, cases, correct_texts) for style in LEAST_CHANCE}
    OUT.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
