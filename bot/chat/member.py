"""What a member can ask besides a fix: help, automatic replies, teaching and forgetting."""

from nivaradi.bot.chat.lists import add_entries
from nivaradi.bot.chat.platform import Joined, Reply, Right
from nivaradi.bot.chat.preferences import WordList
from nivaradi.bot.chat.rewriting import behind
from nivaradi.bot.chat.room import Call, Room
from nivaradi.bot.chat.text import LATIN_LETTER, SINHALA_LETTER, join, literal
from nivaradi.bot.chat.wording import LANGUAGES, Wording

_LONGEST_LESSON = 300
_MOST_WAITING_PAIRS = 200


async def show_help(call: Call) -> None:
    room = call.room
    if call.words.casefold() == "admin":
        await call.answer(room.say("help.admin"))
        return
    bot = room.platform.me.handle or ""
    languages = sorted(LANGUAGES, key=lambda language: language != room.preferences.language)
    pages = (
        say("help.member", before_sending=say(f"help.{room.platform.name}", bot=bot))
        for say in map(Wording, languages)
    )
    await call.answer(join(pages, "\n\n"))


async def greet(room: Room, joined: Joined) -> None:
    greetings = [Wording(language)("help.greeting") for language in LANGUAGES]
    await room.send(joined.place, Reply(await room.with_hearing_advice(greetings)))


async def switch_auto(call: Call) -> None:
    room, user = call.room, call.message.sender.id
    if room.private:
        raise room.declined("auto.private")
    choices = {"on": True, "off": False, "": not room.store.chats.is_opted_in(room.id, user)}
    if (wanted := choices.get(call.words.casefold())) is None:
        raise call.misused()
    room.store.chats.set_opted_in(room.id, user, wanted)
    if wanted:
        await call.answer(await room.with_hearing_advice([room.say("auto.on")]))
    else:
        await call.answer(room.say("auto.off"))


async def teach(call: Call) -> None:
    room, teacher = call.room, call.message.sender
    romanized, translated, author = _lesson(call)
    if max(len(romanized), len(translated)) > _LONGEST_LESSON:
        raise room.declined("teach.too_long", most=_LONGEST_LESSON)
    is_admin = Right.CONFIGURE in (await room.standing(teacher)).rights
    if is_admin:
        add_entries(room, WordList.GLOSSARY, {romanized: translated}, teacher.id, author)
    if room.store.pairs.waiting_from(teacher.id) < _MOST_WAITING_PAIRS:
        room.store.pairs.add(teacher.id, author, romanized, translated)
        outcome = "learnt" if is_admin else "kept"
    elif is_admin:
        outcome = "learnt_only"
    else:
        raise room.declined("teach.too_many", most=_MOST_WAITING_PAIRS)
    lesson = join([literal(romanized), literal(translated)], " → ")
    await call.answer(room.say(f"teach.{outcome}", lesson=lesson))


def erase(call: Call) -> None:
    room, user = call.room, call.message.sender.id
    room.store.forget(user)
    room.services.exchanges.discard_where(lambda e: user in (e.asker, e.source.sender.id))
    room.services.handles.discard_where(lambda person: person.id == user)


async def confirm_erasure(call: Call) -> None:
    await call.answer(call.room.say("forget.done"))


def _lesson(call: Call) -> tuple[str, str, int]:
    """The text as typed, what it should become, and who typed it."""
    words, quoted, author = " ".join(call.words.split()), call.message.quoted, call.message.sender
    sinhala = SINHALA_LETTER.search(words)
    if "=" in words:
        romanized, translated = words.split("=", 1)
    elif quoted and (source := behind(call.room, quoted)).sender.id != call.room.platform.me.id:
        romanized, translated, author = " ".join(source.text.plain.split()), words, source.sender
    elif sinhala:
        romanized, translated = words[: sinhala.start()].rstrip("->→: "), words[sinhala.start() :]
    else:
        raise call.misused()
    romanized, translated = romanized.strip(), translated.strip()
    # A word taught as itself is to be left in Latin letters, as a brand is.
    is_reading = SINHALA_LETTER.search(translated) or translated.casefold() == romanized.casefold()
    if not LATIN_LETTER.search(romanized) or not is_reading:
        raise call.misused()
    return romanized, translated, author.id
