"""WhatsApp's chat export, from Android or iOS. Times, senders and WhatsApp's notices are copied.

The libraries for it, whatstk and chat-miner, load a whole chat into a data frame for analysis,
and cannot write it back as it was.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from nivaradi.bot.files.document import Masker, TextBlock, rows_of, splice
from nivaradi.bot.files.lines import read_raw_lines
from nivaradi.bot.files.table import Table
from nivaradi.processors import Result

_SAMPLE_LINES = 20
# The order of the date and the word for AM or PM, such as ප.ව., follow the phone's language.
_HALF_DAY = r"[^\s\d\]:,-]{1,12}(?:\s[mM]\.)?"
_TIME = (
    r"\d{1,4}(?:\u200f?[./-] ?\d{1,4}){2}\.?[,،]?\s"
    rf"(?:{_HALF_DAY}\s?)?\d{{1,2}}[:.]\d\d(?:[:.]\d\d)?(?:\s?{_HALF_DAY})?"
)
_STAMP = re.compile(rf"\u200e?(?:\[(?P<ios>{_TIME})\] |(?P<android>{_TIME}) [-–] )")
# A colon inside quotes is part of a notice, such as a new name for the group.
_SENDER = re.compile(r'((?:[^:"“\n]|["“][^:"“”\n]{0,100}["”]){1,100}?): ')
# What stands in for a message. iOS starts each such text with a left-to-right mark.
_PLACEHOLDER = re.compile(
    r"\u200e|(?:<[^<>]+>|This message was deleted\.?|You deleted this message\.?|null"
    r"|Waiting for this message|Missed (?:group )?(?:voice|video) call|live location shared)$"
)
# Mentions by name, and the notes that WhatsApp adds to a message.
_MARKUP = re.compile(
    r"@\u2068[^\u2068\u2069]*\u2069|\u200e?<This message was edited>|\A.+ \(file attached\)$"
    r"|\A[^\n\u200e]{0,255} • [^\n]{0,40}(?=\u200e)"
    r"|\u200e(?:<attached: [^<>]*>|[\w ]+ omitted)"
    r"|\Alocation:|\APOLL:$|^OPTION:|\(\d+ votes?\)$",
    re.MULTILINE,
)


def is_whatsapp(path: Path, encoding: str) -> bool:
    """An export starts with a time, or has many if someone has trimmed it."""
    lines = islice(read_raw_lines(path, encoding, newline=None), _SAMPLE_LINES)
    stamps = [(line, _STAMP.match(line)) for line in lines if line.strip()]
    has_sender = any(stamp and _SENDER.match(line, stamp.end()) for line, stamp in stamps)
    stamped = [bool(stamp) for _, stamp in stamps]
    return has_sender and (stamped[0] or 2 * sum(stamped) >= len(stamped))


def read_whatsapp(path: Path, encoding: str) -> Table:
    return Table(path, ["time", "sender", "text"], rows_of(_split(path, encoding, str), _MARKUP))


def rewrite_whatsapp(
    path: Path, encoding: str, results: Iterable[Result], mask: Masker
) -> Iterator[str]:
    parts = _split(path, encoding, mask)
    return splice(parts, results, lambda message, result: result.text + message.ending)


def _split(path: Path, encoding: str, mask: Masker) -> Iterator[str | TextBlock]:
    message: TextBlock | None = None
    for number, line in enumerate(read_raw_lines(path, encoding, newline=None), 1):
        stamp = _STAMP.match(line)
        if message and not stamp:
            message.add(line)
            continue
        if message:
            yield message
            message = None
        start = stamp.end() if stamp else 0
        sender = _SENDER.match(line, start)
        if stamp and sender and not _PLACEHOLDER.match(line, sender.end()):
            yield line[:start] + mask(sender[0])
            message = TextBlock(path, number, [stamp["ios"] or stamp["android"], sender[1]])
            message.add(line[sender.end() :])
        else:
            yield line[:start] + mask(line[start:])
    if message:
        yield message
