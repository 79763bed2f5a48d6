"""`/settings`. Each button names the value that it sets, so a second press changes nothing."""

from collections.abc import Sequence
from typing import Any

from nivaradi.bot.chat.moderation.policy import RULES, highest_step, right_for
from nivaradi.bot.chat.platform import Button, Place, Reply
from nivaradi.bot.chat.preferences import DAY, HOUR, MINUTE, Step, WordList
from nivaradi.bot.chat.room import Call, Click, Room
from nivaradi.bot.chat.text import Text, join
from nivaradi.bot.chat.wording import LANGUAGES

_CHOICES: dict[str, Sequence[Any]] = {"keep_english": (False, True), "language": LANGUAGES}
_LADDER_CHOICES: dict[str, Sequence[Any]] = {
    "mute_at": (1, 2, 3, 5),
    "ban_at": (1, 3, 5, 10),
    "mute_seconds": (10 * MINUTE, HOUR, DAY, 7 * DAY),
    "strike_seconds": (DAY, 7 * DAY, 30 * DAY),
}


async def open_settings(call: Call) -> None:
    reply = await _front(call.room, call.message.place)
    await call.answer(reply.text, reply.buttons)


async def show_front(click: Click) -> None:
    await click.show(await _front(click.room, click.press.place))


async def set_automatic(click: Click, channel: str, wanted: str) -> None:
    click.room.switch("automatic_channels", int(channel), wanted == "1")
    await show_front(click)


async def set_stage(click: Click, stage: str, wanted: str) -> None:
    click.room.switch("stages_off", click.room.stages[int(stage)], wanted == "0")
    await show_front(click)


async def set_choice(click: Click, name: str, choice: str) -> None:
    click.room.change(**{name: (_CHOICES | _LADDER_CHOICES)[name][int(choice)]})
    await (show_front if name in _CHOICES else show_ladder)(click)


async def show_rules(click: Click) -> None:
    room, say = click.room, click.room.say
    ceilings = {rule: say.name("step", room.preferences.ceiling(rule).key) for rule in RULES}
    rules = [room.button(f"{say.name('rule', r)}: {c}", "rule", r) for r, c in ceilings.items()]
    others = [
        room.button(say("panel.ladder"), "ladder"),
        room.button(say("panel.lists"), "lists"),
        room.button(say("button.back"), "panel"),
    ]
    await _show(click, say("panel.rules"), [*_rows(rules, 2), others])


async def show_rule(click: Click, rule: str) -> None:
    room, say = click.room, click.room.say
    ceiling, highest = room.preferences.ceiling(rule), highest_step(rule)
    steps = [
        room.button(_ticked(say.name("step", step.key), step is ceiling), "step", rule, step.value)
        for step in Step
        if step <= highest
    ]
    text = say("panel.rule", rule=say.name("rule", rule), meaning=say(f"meaning.{rule}"))
    await _show(click, text, [*_rows(steps, 3), [room.button(say("button.back"), "rules")]])


async def set_step(click: Click, rule: str, number: str) -> None:
    room, step = click.room, min(Step(int(number)), highest_step(rule))
    # Nobody may have the bot do what they could not do themselves.
    await room.require(click.press.sender, right_for(step))
    room.change(rules=room.preferences.rules | {rule: step})
    await show_rules(click)


async def show_ladder(click: Click) -> None:
    room = click.room
    rows = [[_choice(room, name, values)] for name, values in _LADDER_CHOICES.items()]
    back = room.button(room.say("button.back"), "rules")
    await _show(click, room.say("panel.ladder_text"), [*rows, [back]])


async def show_lists(click: Click) -> None:
    room = click.room
    lists = [_list_button(room, name) for name in WordList if name is not WordList.GLOSSARY]
    back = room.button(room.say("button.back"), "rules")
    await _show(click, room.say("panel.lists"), [*_rows(lists, 2), [back]])


async def _front(room: Room, place: Place) -> Reply:
    say, preferences = room.say, room.preferences
    stages = [
        room.button(_ticked(say.name("stage", name), is_on), "stage", number, int(not is_on))
        for number, name in enumerate(room.stages)
        if not (room.private and name == "moderate")
        for is_on in [name not in preferences.stages_off]
    ]
    choices = [_choice(room, name, values) for name, values in _CHOICES.items()]
    pages = [_list_button(room, WordList.GLOSSARY)]
    mode = []
    if not room.private:
        pages.append(room.button(say("panel.moderation"), "rules"))
    if not room.private and place.chat == room.id:
        automatic = place.channel in preferences.automatic_channels
        label = say("panel.automatic" if automatic else "panel.on_request")
        mode = [[room.button(label, "auto", place.channel, int(not automatic))]]
    rows = [*mode, *_rows(stages, 2 if len(stages) <= 4 else 5)[:2], choices, pages]
    return Reply(await room.with_hearing_advice([room.titled(say("panel.front"))]), rows)


async def _show(click: Click, text: Text, rows: Sequence[Sequence[Button]]) -> None:
    await click.show(Reply(click.room.titled(text), rows))


def _choice(room: Room, name: str, values: Sequence[Any]) -> Button:
    """Shows the present value, and sets the next."""
    say, value = room.say, getattr(room.preferences, name)
    if name in _CHOICES:
        label = say(f"choice.{name}_{str(value).lower()}")
    else:
        label = say(f"choice.{name}", value=say.duration(value) if "seconds" in name else value)
    return room.button(label, "set", name, (values.index(value) + 1) % len(values))


def _list_button(room: Room, name: WordList) -> Button:
    count = len(room.store.chats.lists(room.id)[name])
    return room.button(join([room.say.name("list", name), f" ({count})"]), "list", name)


def _ticked(label: str, is_on: bool) -> str:
    return f"{'☑' if is_on else '☐'} {label}"


def _rows(buttons: list[Button], width: int) -> list[list[Button]]:
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]
