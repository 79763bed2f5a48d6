"""Replies with the corrected text, and buttons to pick alternatives for low-confidence edits."""

from msgspec.structs import replace

from nivaradi.bot.chat.context import ButtonContext, Chat, RecentRewrite
from nivaradi.bot.chat.platform import Button, Reply
from nivaradi.bot.chat.text import clip, join
from nivaradi.processors import Edit

DOUBTFUL_SCORE = 0.8
"""An edit that scores under this is offered for choosing, if it has alternatives."""

_MOST_WORDS, _MOST_ALTERNATIVES, _LONGEST_LABEL = 3, 2, 24


def reply(chat: Chat, rewrite: RecentRewrite) -> Reply:
    text = rewrite.source.text.marked(chosen_edits(rewrite))
    # A press can rewrite one message only, and another reading may be longer.
    is_one_message = chat.platform.fits(join([text, " " * _MOST_WORDS * _LONGEST_LABEL]))
    rows = [_row(chat, rewrite, number) for number in _doubtful(rewrite) if is_one_message]
    if rewrite.can_post:
        rows.append([chat.button(chat.say("rewrite.post"), "post", rewrite.request)])
    return Reply(text, rows, for_copying=True)


def chosen_edits(rewrite: RecentRewrite) -> list[Edit]:
    return [
        replace(edit, replacement=_readings(edit)[rewrite.choices.get(number, 0)])
        for number, edit in enumerate(rewrite.edits)
    ]


async def choose(ctx: ButtonContext, request: str, number: str, reading: str) -> None:
    """Only whoever asked, or whoever wrote the text, may choose."""
    chat = ctx.chat
    rewrite = chat.services.rewrites.get((chat.id, "request", int(request)))
    if not rewrite or int(number) not in _doubtful(rewrite):
        raise chat.error("button.expired")
    if ctx.query.sender.id not in (rewrite.asker, rewrite.source.sender.id):
        raise chat.error("rewrite.not_yours")
    rewrite.choices[int(number)] = range(len(_readings(rewrite.edits[int(number)])))[int(reading)]
    await ctx.show(reply(chat, rewrite))


def _doubtful(rewrite: RecentRewrite) -> list[int]:
    """The indexes of the least sure edits, in the order of the text."""
    scored = sorted(
        (edit.score, number)
        for number, edit in enumerate(rewrite.edits)
        if edit.alternatives and edit.score is not None and edit.score < DOUBTFUL_SCORE
    )
    return sorted(number for _, number in scored[:_MOST_WORDS])


def _readings(edit: Edit) -> tuple[str, ...]:
    return edit.replacement, *edit.alternatives[:_MOST_ALTERNATIVES]


def _row(chat: Chat, rewrite: RecentRewrite, number: int) -> list[Button]:
    labels = [clip(r.strip(), _LONGEST_LABEL) or "∅" for r in _readings(rewrite.edits[number])]
    shown = rewrite.choices.get(number, 0)
    return [
        chat.button(f"{labels[shown]} → {label}", "reading", rewrite.request, number, reading)
        for reading, label in enumerate(labels)
        if reading != shown
    ]
