"""The `/settings` menu. Each button carries the value that it sets, so presses are idempotent."""

from collections.abc import Sequence
from typing import Any

from nivaradi.bot.chat.context import ButtonContext, Chat, CommandContext
from nivaradi.bot.chat.moderation.policy import RULES, highest_action, right_for
from nivaradi.bot.chat.platform import Button, Place, Reply
from nivaradi.bot.chat.preferences import DAY, HOUR, MINUTE, ListName, RuleAction
from nivaradi.bot.chat.text import Text, join
from nivaradi.bot.chat.wording import LANGUAGES
from nivaradi.bot.stages import producing
from nivaradi.processors import Output

_CHOICES: dict[str, Sequence[Any]] = {"keep_english": (False, True), "language": LANGUAGES}
_LADDER_CHOICES: dict[str, Sequence[Any]] = {
    "mute_at": (1, 2, 3, 5),
    "ban_at": (1, 3, 5, 10),
    "mute_seconds": (10 * MINUTE, HOUR, DAY, 7 * DAY),
    "strike_seconds": (DAY, 7 * DAY, 30 * DAY),
}


async def open_settings(ctx: CommandContext) -> None:
    reply = await _front(ctx.chat, ctx.message.place)
    await ctx.answer(reply.text, reply.buttons)


async def show_front(ctx: ButtonContext) -> None:
    await ctx.show(await _front(ctx.chat, ctx.query.place))


async def set_automatic(ctx: ButtonContext, channel: str, wanted: str) -> None:
    ctx.chat.set_membership("automatic_channels", int(channel), wanted == "1")
    await show_front(ctx)


async def set_stage(ctx: ButtonContext, stage: str, wanted: str) -> None:
    ctx.chat.set_membership("stages_off", ctx.chat.stages[int(stage)], wanted == "0")
    await show_front(ctx)


async def set_choice(ctx: ButtonContext, name: str, choice: str) -> None:
    ctx.chat.change(**{name: (_CHOICES | _LADDER_CHOICES)[name][int(choice)]})
    await (show_front if name in _CHOICES else show_ladder)(ctx)


async def show_rules(ctx: ButtonContext) -> None:
    chat, say = ctx.chat, ctx.chat.say
    max_actions = {
        rule: say.name("action", chat.preferences.max_action(rule).key) for rule in RULES
    }
    rules = [chat.button(f"{say.name('rule', r)}: {c}", "rule", r) for r, c in max_actions.items()]
    others = [
        chat.button(say("settings.ladder"), "ladder"),
        chat.button(say("settings.lists"), "lists"),
        chat.button(say("button.back"), "panel"),
    ]
    await _show(ctx, say("settings.rules"), [*_rows(rules, 2), others])


async def show_rule(ctx: ButtonContext, rule: str) -> None:
    chat, say = ctx.chat, ctx.chat.say
    max_action, highest = chat.preferences.max_action(rule), highest_action(rule)
    actions = [
        chat.button(
            _ticked(say.name("action", action.key), action is max_action),
            "step",
            rule,
            action.value,
        )
        for action in RuleAction
        if action <= highest
    ]
    text = say("settings.rule", rule=say.name("rule", rule), meaning=say(f"meaning.{rule}"))
    await _show(ctx, text, [*_rows(actions, 3), [chat.button(say("button.back"), "rules")]])


async def set_action(ctx: ButtonContext, rule: str, number: str) -> None:
    chat, action = ctx.chat, min(RuleAction(int(number)), highest_action(rule))
    # Nobody may have the bot do what they could not do themselves.
    await chat.require(ctx.query.sender, right_for(action))
    chat.change(rules=chat.preferences.rules | {rule: action})
    await show_rules(ctx)


async def show_ladder(ctx: ButtonContext) -> None:
    chat = ctx.chat
    rows = [[_choice(chat, name, values)] for name, values in _LADDER_CHOICES.items()]
    back = chat.button(chat.say("button.back"), "rules")
    await _show(ctx, chat.say("settings.ladder_text"), [*rows, [back]])


async def show_lists(ctx: ButtonContext) -> None:
    chat = ctx.chat
    lists = [_list_button(chat, name) for name in ListName if name is not ListName.GLOSSARY]
    back = chat.button(chat.say("button.back"), "rules")
    await _show(ctx, chat.say("settings.lists"), [*_rows(lists, 2), [back]])


async def _front(chat: Chat, place: Place) -> Reply:
    say, preferences = chat.say, chat.preferences
    stages = [
        chat.button(_ticked(say.name("stage", name), is_on), "stage", number, int(not is_on))
        for number, name in enumerate(chat.stages)
        if not chat.private or producing(Output.EDITS, [name])
        for is_on in [name not in preferences.stages_off]
    ]
    choices = [_choice(chat, name, values) for name, values in _CHOICES.items()]
    pages = [_list_button(chat, ListName.GLOSSARY)]
    mode = []
    if not chat.private:
        pages.append(chat.button(say("settings.moderation"), "rules"))
    if not chat.private and place.chat == chat.id:
        automatic = place.channel in preferences.automatic_channels
        label = say("settings.automatic" if automatic else "settings.on_request")
        mode = [[chat.button(label, "auto", place.channel, int(not automatic))]]
    rows = [*mode, *_rows(stages, 2 if len(stages) <= 4 else 5)[:2], choices, pages]
    return Reply(await chat.with_privacy_advice([chat.titled(say("settings.front"))]), rows)


async def _show(ctx: ButtonContext, text: Text, rows: Sequence[Sequence[Button]]) -> None:
    await ctx.show(Reply(ctx.chat.titled(text), rows))


def _choice(chat: Chat, name: str, values: Sequence[Any]) -> Button:
    """Shows the present value, and sets the next."""
    say, value = chat.say, getattr(chat.preferences, name)
    if name in _CHOICES:
        label = say(f"choice.{name}_{str(value).lower()}")
    else:
        label = say(f"choice.{name}", value=say.duration(value) if "seconds" in name else value)
    return chat.button(label, "set", name, (values.index(value) + 1) % len(values))


def _list_button(chat: Chat, name: ListName) -> Button:
    count = len(chat.store.chats.lists(chat.id)[name])
    return chat.button(join([chat.say.name("list", name), f" ({count})"]), "list", name)


def _ticked(label: str, is_on: bool) -> str:
    return f"{'☑' if is_on else '☐'} {label}"


def _rows(buttons: list[Button], width: int) -> list[list[Button]]:
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]
