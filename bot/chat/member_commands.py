"""The commands `/help`, `/auto`, `/teach` and `/forget`, and the greeting in a new group."""

from nivaradi.bot.chat.context import Chat, CommandContext
from nivaradi.bot.chat.platform import BotAdded, Reply, Right
from nivaradi.bot.chat.preferences import ListName
from nivaradi.bot.chat.rewriting import original_of
from nivaradi.bot.chat.text import LATIN_LETTER, SINHALA_LETTER, join, literal
from nivaradi.bot.chat.word_lists import add_entries
from nivaradi.bot.chat.wording import LANGUAGES, Wording

_LONGEST_LESSON = 300
_MOST_WAITING_PAIRS = 200


async def show_help(ctx: CommandContext) -> None:
    chat = ctx.chat
    if ctx.words.casefold() == "admin":
        await ctx.answer(chat.say("help.admin"))
        return
    bot = chat.platform.me.mention or ""
    languages = sorted(LANGUAGES, key=lambda language: language != chat.preferences.language)
    pages = (
        say("help.member", before_sending=say(f"help.{chat.platform.name}", bot=bot))
        for say in map(Wording, languages)
    )
    await ctx.answer(join(pages, "\n\n"))


async def greet(chat: Chat, joined: BotAdded) -> None:
    greetings = [Wording(language)("help.greeting") for language in LANGUAGES]
    await chat.send(joined.place, Reply(await chat.with_privacy_advice(greetings)))


async def switch_auto(ctx: CommandContext) -> None:
    chat, user = ctx.chat, ctx.message.sender.id
    if chat.private:
        raise chat.error("auto.private")
    choices = {"on": True, "off": False, "": not chat.store.chats.is_opted_in(chat.id, user)}
    if (wanted := choices.get(ctx.words.casefold())) is None:
        raise ctx.usage_error()
    chat.store.chats.set_opted_in(chat.id, user, wanted)
    if wanted:
        await ctx.answer(await chat.with_privacy_advice([chat.say("auto.on")]))
    else:
        await ctx.answer(chat.say("auto.off"))


async def teach(ctx: CommandContext) -> None:
    chat, teacher = ctx.chat, ctx.message.sender
    romanized, translated, author = _lesson(ctx)
    if max(len(romanized), len(translated)) > _LONGEST_LESSON:
        raise chat.error("teach.too_long", most=_LONGEST_LESSON)
    is_admin = Right.CONFIGURE in (await chat.permissions_of(teacher.id)).rights
    if is_admin:
        add_entries(chat, ListName.GLOSSARY, {romanized: translated}, teacher.id, author)
    if chat.store.pairs.waiting_from(teacher.id) < _MOST_WAITING_PAIRS:
        chat.store.pairs.add(teacher.id, author, romanized, translated)
        outcome = "learnt" if is_admin else "kept"
    elif is_admin:
        outcome = "learnt_only"
    else:
        raise chat.error("teach.too_many", most=_MOST_WAITING_PAIRS)
    lesson = join([literal(romanized), literal(translated)], " → ")
    await ctx.answer(chat.say(f"teach.{outcome}", lesson=lesson))


async def confirm_erasure(ctx: CommandContext) -> None:
    await ctx.answer(ctx.chat.say("forget.done"))


def _lesson(ctx: CommandContext) -> tuple[str, str, int]:
    """The text as typed, what it should become, and who typed it."""
    words, replied_to, author = (
        " ".join(ctx.words.split()),
        ctx.message.replied_to,
        ctx.message.sender,
    )
    sinhala = SINHALA_LETTER.search(words)
    if "=" in words:
        romanized, translated = words.split("=", 1)
    elif (
        replied_to
        and (source := original_of(ctx.chat, replied_to)).sender.id != ctx.chat.platform.me.id
    ):
        romanized, translated, author = " ".join(source.text.plain.split()), words, source.sender
    elif sinhala:
        romanized, translated = words[: sinhala.start()].rstrip("->→: "), words[sinhala.start() :]
    else:
        raise ctx.usage_error()
    romanized, translated = romanized.strip(), translated.strip()
    # A word taught as itself is to be left in Latin letters, as a brand is.
    is_reading = SINHALA_LETTER.search(translated) or translated.casefold() == romanized.casefold()
    if not LATIN_LETTER.search(romanized) or not is_reading:
        raise ctx.usage_error()
    return romanized, translated, author.id
