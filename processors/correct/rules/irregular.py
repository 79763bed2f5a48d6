"""An irregular verb with a regular ending. By its letters alone, "rised" is nearest "raised"."""

from collections.abc import Callable, Iterator

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.forms import WordForms
from nivaradi.processors.correct.passage import Change

NAME = "irregular_verb"
EXAMPLES = ("the river [rised>rose] overnight", "he was [bited>bitten] by a crab", "she stoped")

_BEFORE_PARTICIPLE = classes.HAVE | classes.BE | {"get", "gets", "got"}


def irregular_verbs(
    words: list[str], forms: WordForms, knows: Callable[[str], bool]
) -> Iterator[Change]:
    for at, word in enumerate(words):
        if not word.endswith("ed") or not word.islower() or knows(word):
            continue
        doubled = word[-3:-2] == word[-4:-3]
        for stem in (word[:-1], word[: -2 - doubled], word[:-2]):
            row = forms.verbs.get(stem)
            if row and row[0] == stem and _is_irregular(stem, row[2]):
                base, _, past, participle, _ = row
                before = {earlier.lower() for earlier in words[max(at - 2, 0) : at]}
                new = past if _BEFORE_PARTICIPLE.isdisjoint(before) else participle
                reason = f"“{base}” is irregular: “{new}”."
                yield Change(at, at + 1, (new,), "spelling", reason, rule=NAME)
                break


def _is_irregular(base: str, past: str) -> bool:
    return not past.endswith("ed") or len(past) <= len(base)
