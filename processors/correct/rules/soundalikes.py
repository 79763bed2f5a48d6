"""Real-word errors: confusion sets, decided by the trigram model (Mays et al. 1991)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from nivaradi.processors.correct.passage import Change

if TYPE_CHECKING:
    from nivaradi.models.spelling.speller import Speller

NAME = "soundalike"
EXAMPLES = ("I can't [here>hear] you", "get [ride>rid] of it", "tie it at the waist")

# In log10: how much likelier the trigram model must find the other word, to propose it.
_LEAST_GAIN = 1.0
# As typed, then as meant. With "=", each is typed for the other.
_PAIRS = """accept=except advice=advise affect>effect aloud>allowed angel>angle bare=bear
belief=believe board>bored breaks>brakes breath>breathe calender>calendar cause>course coarse>course
complaint>complain costumer>customer costumers>customers dairy>diary defiantly>definitely
desert=dessert fair>fare felling>feeling fill>feel here>hear hole>whole knew=new live=life
loose=lose mail>male meat=meet passed>past patients>patience peace=piece plain>plane
planing>planning principle=principal quite=quiet red>read replay>reply ride>rid safe>save seat>sit
sight>here sole>soul stares>stairs stationary>stationery steel>steal suite>suit then>than tire>tired
trail>trial waist>waste wait=weight wander>wonder wear>where weather=whether week=weak
worse=worst"""


def _meant_by() -> dict[str, list[str]]:
    meant = defaultdict(list)
    for pair in _PAIRS.split():
        typed, other = pair.replace("=", ">").split(">")
        meant[typed].append(other)
        if "=" in pair:
            meant[other].append(typed)
    return meant


_MEANT_BY = _meant_by()


def soundalikes(words: list[str], speller: Speller) -> Iterator[Change]:
    for at, word in enumerate(words):
        for meant in _MEANT_BY.get(word, ()):
            if speller.gain(words, at, at + 1, [meant]) > _LEAST_GAIN:
                reason = f"“{word}” sounds like “{meant}”, which is the word meant here."
                yield Change(at, at + 1, (meant,), "confusion", reason, rule=NAME)
