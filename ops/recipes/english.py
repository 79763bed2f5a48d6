"""Builds a shipped English model: python -m ops.recipes.english spelling|tagger DATA OUT

The spelling model also reads the word lists of Debian's wbritish-large and wamerican-large,
and needs npm and wordfreq.
"""

import gzip
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory

import wordfreq
from spellchecker import SpellChecker

from nivaradi.bot.cli.common import report_progress
from nivaradi.bot.files import read_lines, read_records
from nivaradi.models.folder import Source
from ops.recipes.english_text import choose

HERE = Path(__file__).parent
STEPS = 6400
SOFTWARE_TERMS = "@cspell/dict-software-terms@5.4.11"
WORD_LISTS = [
    Path("/usr/share/dict/british-english-large"),
    Path("/usr/share/dict/american-english-large"),
    HERE / "english_data" / "jargon.txt",
    HERE / "routing" / "local-words.txt",
]
TEXT_SOURCES = [
    Source("News articles", "Baly et al. 2020; the publishers", "Apache-2.0 for the collection"),
    Source("English Wikipedia", "Wikipedia contributors", "CC BY-SA 3.0"),
    Source("Tatoeba", "Tatoeba contributors", "CC BY 2.0 FR"),
    Source("Self-dialogue Corpus", "Fainberg et al. 2018", "BSD-3-Clause"),
    Source("Schema-Guided Dialogue", "Rastogi et al. 2020", "CC BY-SA 4.0"),
    Source("Common Voice prompts", "Mozilla Common Voice contributors", "CC0"),
    Source("Topical-Chat", "Gopalakrishnan et al. 2019", "CDLA-Sharing-1.0"),
]
SPELLING_SOURCES = [
    Source("pyspellchecker's word list", "Tyler Barrus", "MIT"),
    Source("SCOWL", "Kevin Atkinson", "SCOWL's permissive notice"),
    Source("wordfreq 3.1", "Robyn Speer", "CC BY-SA 4.0"),
    Source("CSpell's software terms", "Street Side Software", "MIT"),
    Source("TOEFL-Spell", "Flor, Fried and Rozovskaya 2019", "CC BY-SA 4.0"),
    Source("Common misspellings", "Wikipedia contributors", "CC BY-SA"),
    Source("Birkbeck spelling errors", "Roger Mitton", "none stated"),
    Source("Jargon and Sri Lankan words", "Nivaradi, model-written", "Apache-2.0"),
]
TAGGER_SOURCES = [Source("LemmInflect's word forms", "Brad Jascob", "MIT")]


def software_terms() -> list[str]:
    with TemporaryDirectory() as scratch:
        subprocess.run(["npm", "pack", "--silent", SOFTWARE_TERMS], cwd=scratch, check=True)
        with tarfile.open(next(Path(scratch).iterdir())) as package:
            package.extractall(scratch, filter="data")
        lists = Path(scratch, "package", "dict")
        text = gzip.decompress((lists / "softwareTerms.txt.gz").read_bytes()).decode()
        text += (lists / "software-tools.txt").read_text()
    return [line for line in text.splitlines() if line.isalpha()]


def words_of_the_web() -> Iterator[str]:
    """New and informal words: those in common use that are not one slip from a far commoner."""
    shares = wordfreq.get_frequency_dict("en")
    one_slip_from = SpellChecker(language=None)
    one_slip_from.word_frequency.load_words([ascii_lowercase])
    for word, share in shares.items():
        if 1e-7 < share < 1e-5 and len(word) > 4 and word.isascii() and word.isalpha():
            near = one_slip_from.edit_distance_1(word)
            if max(shares[other] for other in shares.keys() & near) < 20 * share:
                yield word


def spelling(data: Path, out: Path) -> None:
    from nivaradi.models.spelling.training import train

    lines = [line for path in sorted(data.glob("text/*.txt.xz")) for line in read_lines(path)]
    words = [word for path in WORD_LISTS for line in read_lines(path) for word in line.split()]
    # Only a repeated pair counts as a well-known misspelling, and all of Wikipedia's are.
    pairs = [
        (row.cells[0], row.cells[1])
        for name in ("toefl", "birkbeck", "wikipedia", "wikipedia")
        for row in read_records(data / "spelling" / f"{name}.tsv", ["wrong", "right"])
    ]
    wrong = {typed.lower() for typed, _ in pairs}
    words += [word for word in (*software_terms(), *words_of_the_web()) if word not in wrong]
    train(lines, words, pairs, out, TEXT_SOURCES + SPELLING_SOURCES, report_progress)


def tagger(data: Path, out: Path) -> None:
    from nivaradi.models.tagger.training.train import Recipe, train

    recipe = Recipe(steps=STEPS, bfloat16=True)
    train(choose(data / "text"), [], recipe, out, TEXT_SOURCES + TAGGER_SOURCES, report_progress)


if __name__ == "__main__":
    kind, data, out = sys.argv[1:]
    {"spelling": spelling, "tagger": tagger}[kind](Path(data, "english"), Path(out))
