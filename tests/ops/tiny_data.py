"""A tiny data folder with every file of inputs.toml, made from the project's own text."""

import lzma
import re
from collections import Counter
from itertools import chain, cycle, islice
from random import Random

from nivaradi.bot.files import read_records
from nivaradi.models.romanize import TypingStyle, romanize
from ops.recipes.inputs import WRITTEN_CHAT, listed_inputs

LINES, ROWS = 240, 40
SENTENCES = 12
"""Of a benchmark, all of which go through a model."""


def chat():
    """Each line's Sinhala, the same with its English kept, how it is typed, and its meaning."""
    random = Random(0)
    for _, (line, english) in islice(read_records(WRITTEN_CHAT, ["sinhala", "english"]), LINES):
        kept, translated = (re.sub(r"\{(.*?)\|(.*?)\}", group, line) for group in (r"\1", r"\2"))
        yield (
            translated,
            kept,
            romanize(kept, TypingStyle.sample(random), random),
            english.rstrip(".?!"),
        )


def write_data(data):
    translated, kept, typed, english = zip(*chat(), strict=True)
    words = Counter(re.findall("[\u0d80-\u0dff\u200d]+", " ".join(translated))).most_common(ROWS)
    words, counts = zip(*words, strict=True)
    english_words = list(dict.fromkeys(re.findall(r"\b[a-z]{5,}\b", " ".join(english))))
    typos = [word[:2] + word[3:] for word in english_words]
    faulty = [line.replace(" the ", " ", 1) for line in english]
    by_column = {
        **dict.fromkeys(["translated", "sinhala", "student"], translated),
        **dict.fromkeys(["english", "normalized", "original", "reference"], english),
        **dict.fromkeys(["right", "full"], english_words),
        **dict.fromkeys(["wrong", "short"], typos),
        **dict.fromkeys(["romanized", "text"], typed),
        "transliterated": kept,
        "output": faulty,
        "label": "01",
        "count": [*map(str, counts)],
        "functionality": ["slur", "negation", "quotation"],
        "split": ["train"],
        "language": ["fi", "de", "ru"],
        "source": ["cmcs", "tweeteval", "youtube"],
    }
    by_word = {"sinhala": words, "romanized": [*map(romanize, words)], "english": english_words}

    def table(name, columns):
        values = by_column | (by_word if re.search("dictionary|lexicon", name) else {})
        if "smishing" in name:
            values["label"] = ["ham", "smishing", "spam"]
        if "machine-translated" in name:
            values["output"] = [f"{line} now" for line in faulty]
        rows = zip(*(cycle(values.get(column, [""])) for column in columns), strict=True)
        return map("\t".join, [columns, *islice(rows, LINES if "machine" in name else ROWS)])

    def lines(name):
        if name.endswith(".m2"):
            return chain(*map(m2_block, english[:SENTENCES]))
        if "jfleg" in name:
            return (faulty if name.endswith(".src") else english)[:SENTENCES]
        if name.endswith(".dict"):
            return ["office AO1 F IH0 S", "bus B AH1 S", "phone F OW1 N"]
        if "other-languages" in name:
            return ["naan naalaikku varen", "main kal aaunga"] * 3
        if name.startswith("english"):
            return [f"{line}." for line in english]
        if "romanized/comments" in name:
            # A capital in the middle of a line marks a name.
            return [*typed, *["mama heta Nimal ekka enawa"] * 3]
        return kept if "mixed-script" in name else translated

    for name, entry in listed_inputs().items():
        text = "".join(
            f"{line}\n" for line in (table(name, entry.columns) if entry.columns else lines(name))
        )
        (path := data / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lzma.compress(text.encode()) if name.endswith(".xz") else text.encode())
    return data


def m2_block(sentence):
    words = sentence.split()
    if "the" not in words:
        return [f"S {sentence} .", ""]
    at = words.index("the")
    del words[at]
    return [f"S {' '.join(words)} .", f"A {at} {at}|||Det|||the|||REQUIRED|||-NONE-|||0", ""]
