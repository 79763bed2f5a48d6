"""A position in a correct sentence, and the corruptions that could be made there."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.training.errors.lexicon import CorpusLexicon, Pos


@dataclass(slots=True)
class Corruption:
    """What a learner writes for the right word. By default, the word itself."""

    word: str | None = None
    action: EditTag = EditTag.KEEP
    # A needless word before it, or after it.
    lead: str = ""
    trail: str = ""
    # Whether the word before it is left out as well.
    drops_previous: bool = False


OMITTED = Corruption("")
SWAPPED = Corruption(action=EditTag.SWAP_NEXT)


def replaced(word: str) -> Corruption:
    return Corruption(word, EditTag.REPLACE)


@dataclass(slots=True)
class Position:
    lexicon: CorpusLexicon
    random: Random
    words: list[str]  # in lower case
    parts: list[Pos]
    index: int = 0

    @property
    def word(self) -> str:
        return self.words[self.index]

    @property
    def part(self) -> Pos:
        return self.parts[self.index]

    def at(self, offset: int) -> str:
        index = self.index + offset
        return self.words[index] if 0 <= index < len(self.words) else ""

    def part_at(self, offset: int) -> Pos:
        index = self.index + offset
        return self.parts[index] if 0 <= index < len(self.parts) else Pos.OTHER

    @property
    def governor(self) -> str:
        """The word before, looking past adverbs, and past the subject in "did you go"."""
        offset = -1
        while self.part_at(offset) is Pos.ADVERB:
            offset -= 1
        if self.at(offset) in classes.SUBJECTS and self.at(offset - 1) in classes.AUXILIARIES:
            offset -= 1
        return self.at(offset)

    def choose(self, words: str) -> str:
        return self.random.choice(words.split())


# Each corruption that a rule could make at a position, with how often a typical learner makes it.
Corruptions = Iterator[tuple[float, Corruption]]
