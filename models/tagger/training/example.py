"""A faulty sentence with the labels that correct it."""

from dataclasses import dataclass

from nivaradi.models.tagger.labels import EditTag


@dataclass(slots=True)
class LabelledWord:
    word: str
    action: EditTag = EditTag.KEEP
    # The right word, for REPLACE and SPELL.
    target: str = ""
    # What is missing before this word.
    insertion: str = ""


# The last item has no word: it holds what is missing at the end.
Example = list[LabelledWord]
