"""The `/settings` menu. Each button carries the value that it sets, so presses are idempotent."""

from collections.abc import Sequence
from typing import Any

from nivaradi.bot.chat.context import ButtonContext, Chat, CommandContext
from nivaradi.bot.chat.moderation.policy import JOINS, RAID, RULES, max_action, right_for
from nivaradi.bot.chat.platform import Button, Place, Reply, Right
from nivaradi.bot.chat.preferences import DAY, HOUR, MINUTE, EnglishWords, ListName, RuleAction
from nivaradi.bot.chat.text import Text, join
from nivaradi.bot.chat.wording import LANGUAGES
from nivaradi.bot.stages import producing
from nivaradi.processors import Output
from nivaradi.processors.flags import Sensitivity

_MOST_STAGES = 20
_RAIDS = RAID, JOINS
_FRONT_CHOICES: dict[str, Sequence[Any]] = {"english": list(EnglishWords), "language": LANGUAGES}
_RULE_CHOICES: dict[str, Sequence[Any]] = {
    "sensitivity": (Sensitivity.MEDIUM, Sensitivity.HIGH, Sensitivity.LOW),
    "join_check": (False, True),
}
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
    value = (_FRONT_CHOICES | _RULE_CHOICES | _LADDER_CHOICES)[name][int(choice)]
    if name == "join_check" and value:
        await ctx.chat.require(ctx.query.sender, Right.DELETE)
    ctx.chat.change(**{name: value})
    if name in _FRONT_CHOICES:
        await show_front(ctx)
    else:
        await (show_rules if name in _RULE_CHOICES else show_ladder)(ctx)


async def show_rules(ctx: ButtonContext) -> None:
    chat, say = ctx.chat, ctx.chat.say
    rules = [
        chat.button(f"{say.name('rule', rule)}: {_action_name(chat, rule, action)}", "rule", rule)
        for rule in RULES
        for action in [max_action(chat.preferences, rule)]
    ]
    choices = [_choice(chat, name, values) for name, values in _RULE_CHOICES.items()]
    others = [
        chat.button(say("settings.ladder"), "ladder"),
        chat.button(say("settings.lists"), "lists"),
        chat.button(say("button.back"), "panel"),
    ]
    await _show(ctx, say("settings.rules"), [*_rows(rules, 2), choices, others])


async def show_rule(ctx: ButtonContext, rule: str) -> None:
    chat, say = ctx.chat, ctx.chat.say
    chosen = max_action(chat.preferences, rule)
    actions = [
        chat.button(_ticked(_action_name(chat, rule, a), a is chosen), "step", rule, a.value)
        for a in RULES[rule]
    ]
    head = say("settings.rule", rule=say.name("rule", rule), meaning=say(f"meaning.{rule}"))
    text = join(
        [head, say("settings.raid_actions" if rule in _RAIDS else "settings.actions")], "\n\n"
    )
    await _show(ctx, text, [*_rows(actions, 3), [chat.button(say("button.back"), "rules")]])


async def set_action(ctx: ButtonContext, rule: str, number: str) -> None:
    chat, action = ctx.chat, max(action for action in RULES[rule] if action <= int(number))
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
    choices = [_choice(chat, name, values) for name, values in _FRONT_CHOICES.items()]
    pages = [_list_button(chat, ListName.GLOSSARY)]
    mode = []
    if not chat.private:
        pages.append(chat.button(say("settings.moderation"), "rules"))
    if not chat.private and place.chat == chat.id:
        automatic = place.channel in preferences.automatic_channels
        label = say("settings.automatic" if automatic else "settings.on_request")
        mode = [[chat.button(label, "auto", place.channel, int(not automatic))]]
    rows = [*mode, *_rows(stages[:_MOST_STAGES], 2), choices, pages]
    return Reply(await chat.with_privacy_advice([chat.titled(say("settings.front"))]), rows)


async def _show(ctx: ButtonContext, text: Text, rows: Sequence[Sequence[Button]]) -> None:
    await ctx.show(Reply(ctx.chat.titled(text), rows))


def _choice(chat: Chat, name: str, values: Sequence[Any]) -> Button:
    """Shows the present value, and sets the next."""
    say, value = chat.say, getattr(chat.preferences, name)
    if name not in _LADDER_CHOICES:
        label = say(f"choice.{name}_{str(value).lower()}")
    else:
        label = say(f"choice.{name}", value=say.duration(value) if "seconds" in name else value)
    return chat.button(label, "set", name, (values.index(value) + 1) % len(values))


def _action_name(chat: Chat, rule: str, action: RuleAction) -> str:
    locks = rule in _RAIDS and action is RuleAction.MUTE
    return chat.say("button.lock_down").plain if locks else chat.say.name("action", action.key)


def _list_button(chat: Chat, name: ListName) -> Button:
    count = len(chat.store.chats.lists(chat.id)[name])
    return chat.button(join([chat.say.name("list", name), f" ({count})"]), "list", name)


def _ticked(label: str, is_on: bool) -> str:
    return f"{'☑' if is_on else '☐'} {label}"


def _rows(buttons: list[Button], width: int) -> list[list[Button]]:
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]
