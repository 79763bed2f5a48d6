"""Builds the shipped routing model: python -m ops.recipes.routing DATA OUT"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise
from pathlib import Path
from random import Random

import wordfreq
from rapidfuzz import process
from rapidfuzz.distance import OSA

from nivaradi.bot.files import read_lines
from nivaradi.models.folder import Source, copy_model, read_manifest
from nivaradi.models.romanize import TypingStyle, romanize
from nivaradi.models.routing.acronyms import find_acronyms
from nivaradi.models.routing.corpus import count_words, frequencies, without_loans, words_of
from nivaradi.models.routing.training import train
from nivaradi.plugins.route.commands import GENERAL_SET
from ops.recipes.inputs import WRITTEN_CHAT, check_inputs

OWN = Path(__file__).with_suffix("")
INPUTS = (
    "sinhala/romanized/comments.txt.xz",
    "sinhala/code-mixed/train.tsv",
    "sinhala/everyday/students-train.tsv.xz",
    "sinhala/dictionary/names.tsv",
    "sinhala/dictionary/word-counts.tsv.xz",
    "sinhala/other-languages/*",
    "english/text/*",
    "english/spelling/birkbeck.tsv",
    "english/spelling/lexnorm-train.tsv",
    "english/spelling/toefl.tsv",
)
SOURCES = [
    Source("Romanized YouTube comments", "De Saa and Ranathunga 2020", "MIT"),
    Source("Romanized telecom comments", "Rathnayake et al. 2022", "MIT"),
    Source("Sinhala word counts", "Sinhala comments and news: see docs/routing.md", "mixed"),
    Source("Dakshina", "Roark et al. 2020", "CC BY-SA 4.0"),
    Source("DravidianCodeMix", "Chakravarthi et al. 2022", "none stated"),
    Source("Sri Lankan names", "University of Moratuwa; Maduka Jayalath", "none stated; MIT"),
    Source("wordfreq 3.1", "Robyn Speer", "CC BY-SA 4.0"),
    Source("Everyday English", "Tatoeba and four dialogue corpora: see docs/routing.md", "mixed"),
    Source("Students' messages", "IT3040 students: see docs/singlish.md", "none stated"),
    Source("English news and Wikipedia", "See docs/english.md", "mixed"),
    Source("LexNorm 2015", "Baldwin et al. 2015", "none stated"),
    Source("TOEFL-Spell", "Flor, Fried and Rozovskaya 2019", "CC BY-SA 4.0"),
    Source("Birkbeck spelling errors", "Roger Mitton", "none stated"),
    Source("Chat words in ops/recipes/routing", "Nivaradi, model-written", "Apache-2.0"),
]


def column(path: Path, index: int = 0) -> list[str]:
    return [line.split("\t")[index] for line in islice(read_lines(path), 1, None)]


def blend(*parts: tuple[float, Mapping[str, float]]) -> Counter[str]:
    """Counts in a billion words, to which each part gives its share."""
    counts: Counter[str] = Counter()
    total = sum(share for share, _ in parts)
    for share, part in parts:
        for word, frequency in frequencies(part).items():
            counts[word] += round(share / total * frequency * 1e9)
    return +counts


def listed(language: str, size: int) -> Counter[str]:
    words = islice(wordfreq.get_frequency_dict(language, "best").items(), size)
    return count_words(f"{word}\t{round(share * 1e9)}" for word, share in words)


def own(name: str) -> Counter[str]:
    return count_words(read_lines(OWN / f"{name}.txt"))


def part_words(
    lines: Iterable[str], english: Mapping[str, float]
) -> tuple[Counter[str], Counter[str]]:
    """Part the words of mixed comments into English, misspelt or not, and the other language's.

    A word is English if a fair share of its uses stand among English words.
    """
    split = [words_of(line) for line in lines]
    counts = Counter(word for words in split for word in words)
    known = {word for word, rate in frequencies(counts).items() if english.get(word, 0) * 30 > rate}
    among_english: Counter[str] = Counter()
    for words in split:
        total = sum(word in known for word in words)
        among_english.update(w for w in words if total - (w in known) > 0.7 * (len(words) - 1))
    loans = {word for word, uses in among_english.items() if uses > 0.25 * (counts[word] + 2)}
    return (
        Counter({word: counts[word] for word in sorted(loans)}),
        Counter({word: count for word, count in counts.items() if word not in loans}),
    )


def capitalised(lines: Iterable[str]) -> Counter[str]:
    """Words that mostly have a capital in lines where their neighbours do not: names."""
    upper: Counter[str] = Counter()
    lower: Counter[str] = Counter()
    for line in lines:
        words = [word for word in line.split() if word.isascii() and word.isalpha()]
        lower.update(word for word in words if word.islower())
        # Keyboards give the first word a capital, but a name is seldom alone in having one.
        titles = [after for before, after in pairwise(words) if after.istitle()]
        if "." not in line and len(titles) < 0.4 * len(words):
            upper.update(word.lower() for word in titles)
    return Counter({w: n for w, n in upper.items() if n > 0.3 * lower[w] + 1 and len(w) > 3})


def suffixed(english: Counter[str]) -> Counter[str]:
    """English words with Sinhala endings, such as `teacherla`."""
    endings = ["la", "la", "lata", "lage", "ta", "ge", "eka", "ekak", "wala", "da", "ne"]
    stems = [word for word, _ in english.most_common(2500) if len(word) > 3]
    return Counter(stem + ending for stem in stems for ending in endings)


def romanized_vocabulary(path: Path, random: Random) -> Counter[str]:
    """Formal and vowel-less spellings, which comments have too few of."""
    styles = [TypingStyle.sample(random) for _ in range(200)]
    styles += [
        TypingStyle(long_vowels=True, w="v", aspirates=True, half_nasals=True, open_e="ae")
    ] * 30
    styles += [TypingStyle(drops_vowels=0.9)] * 15
    counts: Counter[str] = Counter()
    for rank, line in enumerate(islice(read_lines(path), 1, 60_000)):
        word, count, *_ = line.split("\t")
        typists = random.sample(styles, 40 if rank < 2000 else 4)
        for style in typists:
            counts[romanize(word, style, random)] += int(count) * 40 // len(typists)
    return count_words(f"{word}\t{count}" for word, count in counts.items())


def mistyped(counts: Counter[str], random: Random) -> Counter[str]:
    typos: Counter[str] = Counter()
    for word, count in counts.most_common(4000):
        for _ in range(6 if len(word) > 3 else 0):
            at = random.randrange(1, len(word) - 1)
            head, letter, tail = word[:at], word[at], word[at + 1 :]
            endings = [tail, tail[0] + letter + tail[1:], letter * 2 + tail]
            endings.append(random.choice("aeiou") + tail if letter in "aeiou" else tail)
            typos[head + random.choice(endings)] += round(count**0.6)
        if len(bare := word[0] + re.sub("[aeiou]", "", word[1:])) > 2:
            typos[bare] += round(count**0.6)
    return typos


def near_misses(words: list[str], english: list[str]) -> Iterator[str]:
    """The words that are an edit or two from a long English word."""
    targets = [word for word in english if len(word) > 5]
    for word in words:
        distance = 2 if len(word) > 6 else 1
        if len(word) > 4 and process.extractOne(
            word, targets, scorer=OSA.distance, score_cutoff=distance
        ):
            yield word


def only_names(line: str, names: Counter[str]) -> bool:
    """People tag their friends by writing their names."""
    words = words_of(line)
    return line.istitle() and len(words) > 1 and 2 * sum(w in names for w in words) >= len(words)


def local_origins(data: Path, general: Counter[str]) -> list[Counter[str]]:
    """English, Sinhala and names."""
    random = Random(0)
    sinhala, spelling = data / "sinhala", data / "english/spelling"
    names = count_words(column(sinhala / "dictionary/names.tsv")) + own("local-words")
    comments, tags = [], []
    for line in read_lines(sinhala / "romanized/comments.txt.xz"):
        (tags if only_names(line, names) else comments).append(line)
    local_english, typed = part_words(comments, frequencies(general))
    # The references leave English words as typed, which tells loans from Sinhala words.
    for word, uses in count_words(column(sinhala / "code-mixed/train.tsv", 2)).items():
        if uses >= 2 and uses * 200 > typed[word] > 0 and word not in names:
            local_english[word] += typed.pop(word)
    everyday = count_words(islice(read_lines(data / "english/text/everyday.txt.xz"), 200_000))
    learners = count_words(column(spelling / "toefl.tsv") + column(spelling / "birkbeck.tsv"))
    tweets = count_words(column(spelling / "lexnorm-train.tsv"))
    faulty = blend((0.77, tweets), (0.115, learners), (0.115, mistyped(everyday, random)))
    formal = romanized_vocabulary(sinhala / "dictionary/word-counts.tsv.xz", random)
    for word in sorted(typed.keys() & faulty.keys()):
        if typed[word] >= 100 and not everyday[word]:
            del faulty[word]
        elif typed[word] < 100 and len(word) > 4 and word not in formal:
            local_english[word] += typed.pop(word)
    rare = [word for word, uses in typed.items() if uses < 4 and word not in formal]
    for word in near_misses(rare, [word for word, _ in general.most_common(5000)]):
        local_english[word] += typed.pop(word)
    shorthand = count_words(column(OWN.with_name("normalization") / "shorthand.tsv"))
    chat = own("english") + shorthand
    english = blend(
        (0.35, general), (0.3, everyday), (0.19, local_english), (0.13, faulty), (0.04, chat)
    )
    mentioned = capitalised(comments) + count_words(tags)
    # A name says little about the language around it, however often Singlish comments use it.
    for word in names.keys() | mentioned.keys():
        if typed[word] < 100 or mentioned[word] * 4 > typed[word]:
            typed[word] //= 5
            formal[word] //= 5
    singlish = blend(
        (0.7, without_loans(typed, frequencies(english))),
        (0.18, formal),
        (0.02, suffixed(local_english)),
        (0.1, own("singlish")),
    )
    all_names = blend(
        (0.35, {word: 1 for word in names if len(word) > 3}),
        (0.35, own("local-words")),
        (0.3, {w: n**0.5 for w, n in mentioned.items() if len(w) > 3 and typed[w] < 20 * n}),
    )
    return [english, singlish, all_names]


def foreign_origins(data: Path, english: Counter[str]) -> list[Counter[str]]:
    """Tamil, Hindi, Romance, Malay, Tagalog and the rest."""
    rates = frequencies(english)
    common = {word for word, _ in english.most_common(6000) if len(word) > 4}

    def native(counts: Counter[str]) -> Counter[str]:
        return without_loans({w: n for w, n in counts.items() if w not in common}, rates)

    def lists(languages: str, size: int) -> list[tuple[float, Counter[str]]]:
        return [(1, native(listed(language, size))) for language in languages.split()]

    folder = data / "sinhala/other-languages"
    _, tamil = part_words(read_lines(folder / "romanized-tamil.txt.xz"), rates)
    hindi = count_words(read_lines(folder / "romanized-hindi.txt"))
    return [
        blend((0.7, native(tamil)), (0.3, own("tamil"))),
        blend((0.65, native(hindi)), (0.35, own("hindi"))),
        blend(*lists("es es fr fr pt it", 20_000)),
        blend(*lists("id id ms", 20_000)),
        blend(*lists("fil", 20_000)),
        blend(
            *lists("de de nl sv tr pl fi ro hu cs sh vi", 6000),
            (6, own("unfamiliar")),
        ),
    ]


def cased_text(data: Path) -> Iterator[str]:
    """Local chat, where `API` is shouted Sinhala, and edited English, for its many acronyms."""
    yield from read_lines(data / "sinhala/romanized/comments.txt.xz")
    yield from column(data / "sinhala/everyday/students-train.tsv.xz")
    yield from read_lines(WRITTEN_CHAT)
    for name in ("news", "wikipedia"):
        yield from islice(read_lines(data / f"english/text/{name}.txt.xz"), 200_000)


def main(data: Path, out: Path) -> None:
    check_inputs(data, *INPUTS)
    local = local_origins(data, listed("en", 60_000))
    train([*local, *foreign_origins(data, local[0])], find_acronyms(cased_text(data)), out, SOURCES)
    copy_model(out, out, read_manifest(out), OWN / GENERAL_SET.name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
