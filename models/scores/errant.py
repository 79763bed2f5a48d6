"""ERRANT (Bryant et al. 2017): edits found and typed by rule, alike in output and reference."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from nivaradi.models.errors import NivaradiError
from nivaradi.models.scores.maxmatch import Counts, best_annotators

Words = Sequence[str]
# From an edit's start, end and correction to its type.
_Edits = dict[tuple[int, int, str], str]


def counts_by_type(
    sources: Sequence[Words], references: Sequence[Sequence[Words]], outputs: Sequence[Words]
) -> dict[str, Counts]:
    """Counts for each type, such as DET or VERB:SVA, against each sentence's best reference."""
    annotator = _annotator()
    made: list[_Edits] = []
    wanted: list[list[_Edits]] = []
    for source, targets, output in zip(sources, references, outputs, strict=True):
        parsed = annotator.parse(" ".join(source))
        made.append(_edits(annotator, parsed, output))
        wanted.append([_edits(annotator, parsed, target) for target in targets])
    choices = [
        [Counts(len(ours.keys() & gold), len(ours), len(gold)) for gold in golds]
        for ours, golds in zip(made, wanted, strict=True)
    ]
    correct, proposed, needed = Counter[str](), Counter[str](), Counter[str]()
    for at, chosen in enumerate(best_annotators(choices)):
        gold = wanted[at][choices[at].index(chosen)]
        correct.update(gold[edit] for edit in made[at] if edit in gold)
        proposed.update(gold.get(edit, kind) for edit, kind in made[at].items())
        needed.update(gold.values())
    return {
        kind: Counts(correct[kind], proposed[kind], needed[kind])
        for kind in sorted(proposed | needed)
    }


def _edits(annotator: Any, source: Any, target: Words) -> _Edits:
    edits = annotator.annotate(source, annotator.parse(" ".join(target)))
    return {(edit.o_start, edit.o_end, edit.c_str): edit.type.partition(":")[2] for edit in edits}


def _annotator() -> Any:
    try:
        import errant

        return errant.load("en")
    except (ImportError, OSError) as error:
        raise NivaradiError(
            "Scores by type need ERRANT and its spaCy model: pip install errant, "
            "then python -m spacy download en_core_web_sm."
        ) from error
