"""A place in a correct sentence where an error could be made, and the ways to make one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.training.errors.lexicon import Lexicon, Part


@dataclass(slots=True)
class Fault:
    """What a learner writes for the right word. By default, the word itself."""

    word: str | None = None
    action: Action = Action.KEEP
    # A needless word before it, or after it.
    lead: str = ""
    trail: str = ""
    # Whether the word before it is left out as well.
    drops_previous: bool = False


OMITTED = Fault("")
SWAPPED = Fault(action=Action.SWAP_NEXT)


def replaced(word: str) -> Fault:
    return Fault(word, Action.REPLACE)


@dataclass(slots=True)
class Site:
    lexicon: Lexicon
    random: Random
    words: list[str]  # in lower case
    parts: list[Part]
    index: int = 0

    @property
    def word(self) -> str:
        return self.words[self.index]

    @property
    def part(self) -> Part:
        return self.parts[self.index]

    def at(self, offset: int) -> str:
        index = self.index + offset
        return self.words[index] if 0 <= index < len(self.words) else ""

    def part_at(self, offset: int) -> Part:
        index = self.index + offset
        return self.parts[index] if 0 <= index < len(self.parts) else Part.OTHER

    @property
    def governor(self) -> str:
        """The word before, looking past adverbs, and past the subject in "did you go"."""
        offset = -1
        while self.part_at(offset) is Part.ADVERB:
            offset -= 1
        if self.at(offset) in classes.SUBJECTS and self.at(offset - 1) in classes.AUXILIARIES:
            offset -= 1
        return self.at(offset)

    def choose(self, words: str) -> str:
        return self.random.choice(words.split())


# A rule gives each fault that could be made at a site, with how often a typical learner makes it.
Chances = Iterator[tuple[float, Fault]]
Rule = Callable[[Site], Chances]
