"""A faulty sentence with the labels that mend it."""

from dataclasses import dataclass

from nivaradi.models.tagger.labels import Action


@dataclass(slots=True)
class Labelled:
    word: str
    action: Action = Action.KEEP
    # The right word, for REPLACE and SPELL.
    target: str = ""
    # What is missing before this word.
    insertion: str = ""


# The last item has no word: it holds what is missing at the end.
Example = list[Labelled]
