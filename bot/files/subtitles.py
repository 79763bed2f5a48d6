"""SRT and WebVTT subtitles. The text of a cue is a message, and every other line is copied.

The subtitle libraries load a whole file and write it anew: pysubs2 1.8 renumbers cues and drops
their settings and speakers, and webvtt-py 0.6 respells times.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.document import Masker, TextBlock, rows_of, splice
from nivaradi.bot.files.formats import Format, format_of
from nivaradi.bot.files.lines import read_raw_lines
from nivaradi.bot.files.table import Table
from nivaradi.processors import Result

_TIME = r"-?\d+:[\d:.,]+"
_TIMING = re.compile(rf"\s*({_TIME})\s*-+ ?>\s*({_TIME})")
# Tags such as <v Nimal> and {\an8}, character references, and a speaker's name before a colon.
_MARKUP = re.compile(
    r"<[^<>\n]+>|\{\\[^{}\n]*\}|&#?\w+;|^(?:- ?)?[A-Z][\w.]*(?: [A-Z]\w*)?:(?=\s)", re.MULTILINE
)


def read_subtitles(path: Path, encoding: str) -> Table:
    rows = rows_of(_split(path, encoding, str), _MARKUP)
    return Table(path, ["cue", "start", "end", "text"], rows)


def rewrite_subtitles(
    path: Path, encoding: str, results: Iterable[Result], mask: Masker
) -> Iterator[str]:
    def render(cue: TextBlock, result: Result) -> str:
        # An empty line would end the cue.
        return re.sub(r"\n\n+", "\n", result.text.strip("\n")) + cue.ending

    return splice(_split(path, encoding, mask), results, render)


def _split(path: Path, encoding: str, mask: Masker) -> Iterator[str | TextBlock]:
    is_srt = format_of(path) is Format.SRT
    lines = chain([""], read_raw_lines(path, encoding, newline=None), [""])
    details: list[str] = []
    identifier, has_cues, after_gap = "", False, True
    cue: TextBlock | None = None
    for number, (line, following) in enumerate(pairwise(lines)):
        timing, is_blank = _TIMING.match(line), not line.strip()
        is_identifier = _TIMING.match(following) and (after_gap or line.strip().isdigit())
        after_gap = is_blank
        if details and not (timing or is_identifier or is_blank):
            cue = cue or TextBlock(path, number, details)
            cue.add(line)
            continue
        if cue:
            yield cue
            cue = None
        yield line if timing or is_identifier else mask(line)
        if timing:
            details, has_cues = [identifier, *timing.groups()], True
        elif line == "\n" and not is_srt:
            # In WebVTT a note or a style may follow. In SRT, players show such text with the cue.
            details = []
        identifier = line.strip() if is_identifier and not timing else ""
    if cue:
        yield cue
    if not has_cues:
        raise NivaradiError(f"{path} has no cue: no line such as 00:00:01.000 --> 00:00:04.000.")
