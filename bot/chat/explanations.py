"""The answer to `/explain`: each edit with its reason, and then the suggestions."""

from collections.abc import Sequence

from nivaradi.bot.chat.text import Text, join, literal
from nivaradi.bot.chat.wording import Wording
from nivaradi.processors import Edit, Result

_MOST_EXPLAINED = 40


def explanation(say: Wording, result: Result) -> Text:
    lines = _lines(say, result.original, result.edits)
    if result.suggestions:
        lines += [say("explain.suggestions"), *_lines(say, result.original, result.suggestions)]
    return join(lines, "\n")


def _lines(say: Wording, original: str, edits: Sequence[Edit]) -> list[Text]:
    lines = [_line(say, original, edit) for edit in edits[:_MOST_EXPLAINED]]
    if more := len(edits) - len(lines):
        lines.append(say("explain.more", count=more))
    return lines


def _line(say: Wording, original: str, edit: Edit) -> Text:
    old, new = original[edit.start : edit.end], edit.replacement
    if old.strip() or new.strip():
        form = "replaced" if old.strip() and new.strip() else "removed" if old.strip() else "added"
    else:
        form = "spacing"
    reason = edit.reason or say.name("edit", edit.kind)
    line = say(f"explain.{form}", old=literal(old), new=literal(new), reason=reason)
    if not edit.alternatives:
        return line
    others = join(map(literal, edit.alternatives), ", ")
    return join([line, say("explain.alternatives", others=others)], " ")
