"""Expands a file of sentence patterns into labelled rows.

`name = a | b` defines a slot, and `[1]` or `[0]` sets the label of the patterns below it. In a
pattern, `{name}` is any filler of a slot and `(a|b|)` is any of the choices.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from nivaradi.bot.files import read_lines

_SLOT = re.compile(r"\{(\w+)\}")
_CHOICE = re.compile(r"\(([^()]*)\)")


def expand(stem: str, draws: int, random: Random) -> Iterator[tuple[str, bool]]:
    slots: dict[str, list[str]] = {}
    label = False
    for line in read_lines(Path(__file__).with_name(f"{stem}.txt")):
        if line in ("[0]", "[1]"):
            label = line == "[1]"
        elif " = " in line:
            name, fillers = line.split(" = ")
            slots[name] = fillers.split(" | ")
        elif line and not line.startswith("#"):
            yield from ((_draw(line, slots, random), label) for _ in range(draws))


def _draw(pattern: str, slots: dict[str, list[str]], random: Random) -> str:
    text = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), pattern)
    while _SLOT.search(text):
        text = _SLOT.sub(lambda slot: random.choice(slots[slot[1]]), text)
    text = re.sub(r"\ba (?=[aeio]|ug)", "an ", " ".join(text.split()).replace(" ,", ","))
    return text + random.choice(["", "", "", "", ".", "!", "!!"])
