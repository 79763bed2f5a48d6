"""Puts shouted English in lower case."""

from collections.abc import Iterator, Sequence

from nivaradi.bot.hooks import Stage, hookimpl
from nivaradi.processors import Draft, Edit, Findings, Language, Output

LONGEST_ACRONYM = 4


class Calm:
    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        return [Findings(edits=list(self.edits(draft))) for draft in drafts]

    def edits(self, draft: Draft) -> Iterator[Edit]:
        for word in draft.tokens:
            if word.text.isupper() and len(word.text) > LONGEST_ACRONYM:
                reason = "Capitals read as shouting."
                yield Edit(word.start, word.end, word.text.lower(), "shouting", reason)


@hookimpl
def register_processors() -> Iterator[Stage]:
    yield Stage(
        name="calm",
        summary="Puts shouted English in lower case.",
        build=lambda resources: Calm(),
        languages={Language.ENGLISH},
        produces={Output.EDITS},
    )
