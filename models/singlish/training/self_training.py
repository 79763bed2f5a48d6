"""Self-training: decodes unlabelled comments, to count their spellings and context."""

from collections import Counter

from nivaradi.models.singlish.candidates import CandidateGenerator
from nivaradi.models.singlish.lattice import FirstPass
from nivaradi.models.singlish.training.corpus import Text
from nivaradi.models.singlish.training.knowledge import Pairs

_BATCH = 2000
_MAX_UNKNOWN = 0.25
"""With a greater share of unknown words, a comment is in another language or in none."""


def decode(generator: CandidateGenerator, comments: Text) -> tuple[list[list[str]], Pairs]:
    """The comments as the model reads them, and what each typed word became."""
    language, first_pass = generator.model.language, FirstPass(generator)
    decoded, pairs = [], Counter[tuple[str, str]]()
    for start in range(0, len(comments), _BATCH):
        for path in map(first_pass.decode, first_pass.lattices(comments[start : start + _BATCH])):
            chosen = [(s, s.candidates[i]) for s, i in zip(path.slots, path.choices, strict=True)]
            words = [word for _, c in chosen if c.words for word in c.text.split()]
            if sum(word not in language for word in words) <= _MAX_UNKNOWN * len(words) + 1:
                decoded.append(words)
                pairs.update(
                    (slot.key, c.text) for slot, c in chosen if slot.key and slot.span == 1
                )
    return decoded, pairs
