"""Decides how far up the ladder a message takes its sender. It reads and changes nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nivaradi.bot.chat.platform import Right
from nivaradi.bot.chat.preferences import Preferences, Step
from nivaradi.bot.chat.store.cases import Case
from nivaradi.processors import Flag
from nivaradi.processors.flags import is_model_score, may_act

FLOOD, REPEAT = "flood", "repeat"
RULES = ("abuse", "spam", "blocklist", "link", "invite", "mentions", FLOOD, REPEAT)
"""Each is a kind of flag. A kind that a plugin adds is recorded, and never acted on."""


@dataclass(frozen=True)
class Verdict:
    flag: Flag
    step: Step

    @property
    def steps(self) -> list[Step]:
        """What is to be done, in order. From deleting upwards, the message always goes."""
        if self.step <= Step.DELETE:
            return [step for step in (Step.DELETE, Step.WARN) if step <= self.step]
        return [Step.DELETE, self.step]


def decide(
    flags: Iterable[Flag], preferences: Preferences, strikes: Sequence[Case]
) -> Verdict | None:
    """The gravest verdict that any one flag earns, given the sender's live strikes."""
    verdicts = [Verdict(flag, _step(flag, preferences, strikes)) for flag in flags]
    # Of equals, what a message says matters more than how fast it came.
    gravest = max(
        verdicts,
        key=lambda v: (v.step, v.flag.kind not in (FLOOD, REPEAT), v.flag.score),
        default=None,
    )
    return gravest if gravest and gravest.step > Step.OFF else None


def highest_step(rule: str) -> Step:
    if rule not in RULES:
        raise KeyError(rule)
    return Step.MUTE if is_model_score(Flag(rule, 1, 0, 0, "")) else Step.BAN


def right_for(step: Step) -> Right:
    """What a person needs in order to take the step, or to take it back."""
    rights = {Step.WARN: Right.MUTE, Step.DELETE: Right.DELETE, Step.MUTE: Right.MUTE}
    return Right.BAN if step is Step.BAN else rights.get(step, Right.NONE)


def _step(flag: Flag, preferences: Preferences, strikes: Sequence[Case]) -> Step:
    ceiling = preferences.ceiling(flag.kind)
    if not may_act(flag):
        return min(ceiling, Step.RECORD)
    # Strikes that rest on a model's score count towards a mute, but never towards a ban.
    firm_strikes = sum(case.firm for case in strikes) + 1
    if ceiling is Step.BAN and not is_model_score(flag) and firm_strikes >= preferences.ban_at:
        return Step.BAN
    return min(ceiling, Step.MUTE if len(strikes) + 1 >= preferences.mute_at else Step.DELETE)
