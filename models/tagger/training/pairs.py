"""Training examples from sentences that people wrote, and their corrections."""

from collections.abc import Iterator, Sequence
from random import Random

from nivaradi.models.spelling.words import capitalized
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.training.alignment import AlignedWords, label, runs
from nivaradi.models.tagger.training.errors.lexicon import CorpusLexicon
from nivaradi.models.tagger.training.example import Example

Pair = tuple[list[str], list[str]]

# Later passes see sentences that are partly corrected. It also varies a pair from epoch to epoch.
_ALREADY_CORRECTED = 0.2


def labelled_pairs(
    alignments: Sequence[list[AlignedWords]], lexicon: CorpusLexicon, random: Random
) -> Iterator[Example]:
    """Go through the pairs for ever, in a new order each time."""
    while True:
        for steps in random.sample(alignments, len(alignments)):
            partly = []
            for run in runs(steps):
                done = random.random() < _ALREADY_CORRECTED
                partly += (
                    [AlignedWords((w,), (w,)) for step in run for w in step.right] if done else run
                )
            yield _with_first_capital(label(partly, lexicon), steps)


def _with_first_capital(example: Example, steps: list[AlignedWords]) -> Example:
    """When the first word goes, or one comes before it, the capital moves by rule."""
    for item in example[:2]:
        moved = item is example[0] or example[0].action is EditTag.DELETE
        if moved and item.action in (EditTag.CAPITAL, EditTag.LOWER_CASE):
            item.action = EditTag.KEEP
    if any(word[0].isupper() for word in steps[0].wrong):
        example[0].word = capitalized(example[0].word)
    return example
