"""Fits processors/correct/confidence.json to the shipped tagger, on development sets.

    python -m ops.recipes.english_confidence DATA

Two logistic regressions weigh the signs of an edit and of a sentence. Each is then shifted, for
prose and for chat, so that its threshold lies at 0.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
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
from nivaradi.processors.correct.confidence import Evidence, Signs, edit_signs, odds, sentence_signs
from nivaradi.processors.correct.grammar import Grammar, Verdict

HERE = Path(__file__).parent
OUT = HERE.parents[1] / "processors/correct/confidence.json"
# An edit raises F0.5 if its chance of being right is above F0.5 / 1.25. One reference misses some.
LEAST_CHANCE = {"prose": 0.27, "chat": 0.45}
# The share of the web's correct sentences that the tagger may change. Spelling changes some more.
FALSE_ALARMS = 0.036
# In log odds. People's chat is right far more often than the development set's.
CHAT_CAUTION = 1.5
WEIGHT = {"chat": 2, "essays": 1, "web": 1}
# One essay topic must not teach that some word is always wrong.
MOST_REPEATS = 8


@dataclass
class Case:
    """A sentence for which the tagger has proposals."""

    source: str
    correct: bool
    words: list[str]
    evidence: Evidence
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


def collect(data: Path, speller: Speller) -> tuple[list[Case], int]:
    """The cases, and how many correct sentences from the web were read."""
    pipeline, cases, web_sentences, repeats = Pipeline(), [], 0, Counter()

    def record(
        grammar: Grammar, words: list[str], proposals: list[Proposal], evidence: Evidence, **_: bool
    ) -> Verdict:
        edits = []
        for proposal, change in grammar.allowed(words, proposals, evidence.prose):
            old = " ".join(words[proposal.start : proposal.end])
            repeats[old] += len(old) > 5
            if repeats[old] <= MOST_REPEATS or source != "essays":
                new = [*words[: change.start], *change.words, *words[change.end :]]
                signs = edit_signs(speller, words, proposal, change.kind, evidence)
                edits.append((signs, 0 if correct else rightness(words, new, references)))
        cases.append(Case(source, correct, words, evidence, edits))
        return Verdict([], settled=True)

    with patch.object(Grammar, "choose", record):
        for source, benchmark in dev_sets(data):
            for text, answers in zip(benchmark.sources, benchmark.references, strict=True):
                correct = all(answer == text for answer in answers)
                references = [
                    from_tokens(a.split()) if benchmark.tokenized else split(a) for a in answers
                ]
                web_sentences += correct and source == "web"
                if correct or source != "web":
                    pipeline.process(text, "correct", tokenized=benchmark.tokenized)
    return [case for case in cases if case.edits], web_sentences


def regression(rows: Sequence[tuple[Signs, float, float]]) -> Signs:
    """Rows of signs, the answer and its weight."""
    names = sorted({name for signs, _, _ in rows for name in signs})
    x = np.array([[signs.get(name, 0) for name in names] for signs, _, _ in rows], float)
    y, importance = np.array([row[1:] for row in rows], float).T
    weights = fit_logistic(x, y, pull=4, importance=importance)
    return dict(zip(names, weights.tolist(), strict=True))


def fit_edits(cases: list[Case]) -> Signs:
    learners = (case for case in cases if case.source != "web")
    weights = regression([(*edit, WEIGHT[c.source]) for c in learners for edit in c.edits])
    for style, chance in LEAST_CHANCE.items():
        weights[style] -= log(chance / (1 - chance))
    return weights


def fit_sentences(cases: list[Case], by_edit: Signs, web_sentences: int, speller: Speller) -> Signs:
    rows = []
    for case in cases:
        likely = [value for signs, _ in case.edits if (value := odds(by_edit, signs)) > 0]
        if likely:
            rows.append((case, sentence_signs(speller, case.words, likely, case.evidence)))
    weights = regression([(signs, not case.correct, WEIGHT[case.source]) for case, signs in rows])
    weights["chat"] -= CHAT_CAUTION
    web = [(c.evidence.prose, odds(weights, signs)) for c, signs in rows if c.source == "web"]
    allowed = round(FALSE_ALARMS * web_sentences) - sum(v > 0 for prose, v in web if not prose)
    weights["prose"] -= sorted(value for prose, value in web if prose)[-allowed]
    return weights


def main(data: Path) -> None:
    speller = Speller(BUNDLED / "spelling")
    cases, web_sentences = collect(data / "english/benchmarks", speller)
    by_edit = fit_edits(cases)
    fitted = {"edit": by_edit, "sentence": fit_sentences(cases, by_edit, web_sentences, speller)}
    rounded = {
        question: {name: round(value, 2) for name, value in weights.items() if abs(value) > 0.05}
        for question, weights in fitted.items()
    }
    OUT.write_text(json.dumps(rounded, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
