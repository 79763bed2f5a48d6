"""The stream of training examples: corrected pairs, rehearsal, and generated errors, by turns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from random import Random

from nivaradi.models.spelling.words import split
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.training.alignment import AlignedWords, align, label
from nivaradi.models.tagger.training.batches import ROW_LENGTH
from nivaradi.models.tagger.training.errors.generator import generate
from nivaradi.models.tagger.training.errors.lexicon import CorpusLexicon
from nivaradi.models.tagger.training.errors.patterns import ErrorPatterns
from nivaradi.models.tagger.training.example import Example
from nivaradi.models.tagger.training.pairs import Pair, labelled_pairs

_OUTPUT_WORDS = 8000
_SAMPLED_LINES = 30_000
# How many examples each source gives in a round.
_FROM_TEXT = 3
_FROM_PAIRS_WITH_REHEARSAL, _FROM_OWN_TARGETS = 3, 2
# An error in a set of pairs that is not trained on must recur to be imitated.
_MIN_COUNT_TO_IMITATE = 3


@dataclass(frozen=True)
class TaggerData:
    lines: Sequence[str] = ()
    """Correct sentences, in which errors are generated."""
    pairs: Sequence[Pair] = ()
    rehearsal: Sequence[Pair] = ()
    """Pairs of the kind that the base model learnt from."""
    imitated: Sequence[Pair] = ()
    """Pairs whose recurring errors are generated too. Their sentences are not trained on."""
    validation: Sequence[Sequence[Pair]] = field(default_factory=tuple)
    """Held-out sets. Training stops when their mean loss no longer falls."""

    def correct_sentences(self) -> Iterator[list[str]]:
        targets = (target for _, target in (*self.pairs, *self.rehearsal))
        return chain(map(split, self.lines), targets)


class ExampleSource:
    def __init__(self, data: TaggerData, lexicon: CorpusLexicon) -> None:
        self._lexicon = lexicon
        if data.rehearsal:
            # The speller knows nothing of a user's recurring errors, so the tagger must learn
            # them as replacements of known words and not only point them out as typos.
            typed = Counter(word.lower() for source, _ in data.pairs for word in source)
            lexicon.counts.update({w: n for w, n in typed.items() if lexicon.counts[w] < 2})
        self._lines = data.lines or [" ".join(target) for _, target in data.rehearsal]
        self._targets = [" ".join(target) for _, target in data.pairs]
        Random(0).shuffle(self._targets)
        self._pairs, self._rehearsal = self._aligned(data.pairs), self._aligned(data.rehearsal)
        self.patterns = ErrorPatterns()
        self.patterns.add_listed(lexicon.forms, self._lines[:_SAMPLED_LINES])
        self.patterns.mine([*self._pairs, *self._rehearsal], lexicon.forms)
        self.patterns.mine(self._aligned(data.imitated), lexicon.forms, _MIN_COUNT_TO_IMITATE)

    def labelled(self, pairs: Sequence[Pair]) -> list[Example]:
        return [label(steps, self._lexicon) for steps in self._aligned(pairs)]

    def stream(self, random: Random, seen: int = 0) -> Iterator[Example]:
        """For ever, going on in the text after the examples already `seen`."""
        streams = []
        if self._pairs:
            turns = _FROM_PAIRS_WITH_REHEARSAL if self._rehearsal else 1
            streams += [labelled_pairs(self._pairs, self._lexicon, random)] * turns
        if self._rehearsal:
            streams.append(labelled_pairs(self._rehearsal, self._lexicon, random))
        if self._rehearsal and self._targets:
            # A user's recurring errors have few places to be planted in but the user's own text.
            own = generate(self._targets, self._lexicon, self.patterns, random)
            streams += [own] * _FROM_OWN_TARGETS
        if lines := self._lines:
            at = seen * _FROM_TEXT // (_FROM_TEXT + len(streams)) % len(lines)
            generated = generate([*lines[at:], *lines[:at]], self._lexicon, self.patterns, random)
            streams += [generated] * _FROM_TEXT
        return chain.from_iterable(zip(*streams, strict=True))

    def output_vocabulary(self, replacements: dict[str, list[str]]) -> list[str]:
        """What the replacement head chooses among. A phrase must recur to be one of them."""
        patterns = self.patterns
        listed = [p.steps for phrase in sorted(patterns.listed) for p in patterns.by_phrase[phrase]]
        targets = Counter(
            item.target.lower()
            for steps in (*self._pairs, *self._rehearsal, *listed, *listed)
            for item in label(steps, self._lexicon)
            if item.action is EditTag.REPLACE
        )
        taught = (target for target, count in targets.items() if count > 1 or " " not in target)
        common = (word.lower() for word, _ in self._lexicon.counts.most_common(2 * _OUTPUT_WORDS))
        return [*dict.fromkeys(chain(taught, common, *replacements.values()))][:_OUTPUT_WORDS]

    def _aligned(self, pairs: Sequence[Pair]) -> list[list[AlignedWords]]:
        fitting = (pair for pair in pairs if max(map(len, pair)) < ROW_LENGTH)
        return [align(source, target, self._lexicon.forms) for source, target in fitting]
