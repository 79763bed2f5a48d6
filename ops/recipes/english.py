"""Builds a shipped English model: python -m ops.recipes.english STEP DATA OUT

    spelling    the spelling model
    pretrain    a tagger from distilroberta-base and generated errors
    fine-tune   goes on from the tagger in OUT, with corrected pairs mixed in
    calibrate   fits the scores of the tagger in OUT, and adds the pairs that ship with it

The spelling model also reads the word lists of Debian's wbritish-large and wamerican-large,
and needs npm and wordfreq.
"""

import gzip
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from string import ascii_lowercase
from tempfile import TemporaryDirectory

import wordfreq
from spellchecker import SpellChecker

from nivaradi.bot.cli.common import report_progress, training_progress
from nivaradi.bot.files import read_lines, read_records
from nivaradi.models.folder import Source, copy_model, read_manifest
from nivaradi.models.spelling.words import from_tokens, split
from nivaradi.plugins.correct.evaluation import read_benchmark
from ops.recipes.english_calibration import dev_texts
from ops.recipes.english_splits import Split, chat, passages
from ops.recipes.english_text import choose, choose_like
from ops.recipes.inputs import check_inputs

HERE = Path(__file__).parent
PRETRAINING_STEPS, FINE_TUNING_STEPS = 6400, 3200
REHEARSAL_PAIRS, HELD_OUT_PAIRS = 5000, 600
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
PAIR_SOURCES = [Source("Learners' passages and chat", "Nivaradi, model-written", "Apache-2.0")]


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
    """New and informal words: those in common use that are not one typo from a far commoner."""
    shares = wordfreq.get_frequency_dict("en")
    one_typo_from = SpellChecker(language=None)
    one_typo_from.word_frequency.load_words([ascii_lowercase])
    for word, share in shares.items():
        if 1e-7 < share < 1e-5 and len(word) > 4 and word.isascii() and word.isalpha():
            near = one_typo_from.edit_distance_1(word)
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


def pretrain(data: Path, out: Path) -> None:
    from nivaradi.models.tagger.training.data import TaggerData
    from nivaradi.models.tagger.training.train import TaggerRecipe, train

    recipe = TaggerRecipe(steps=PRETRAINING_STEPS, bfloat16=True)
    text = TaggerData(choose(data / "text"))
    with training_progress() as advance:
        train(text, recipe, out, TEXT_SOURCES + TAGGER_SOURCES, report_progress, advance)


def written_pairs(part: Split) -> list[tuple[str, str]]:
    rows = [*(row for passage in passages(part) for row in passage), *chat(part)]
    return [(row.source, row.target) for row in rows]


def fine_tune(data: Path, out: Path) -> None:
    from nivaradi.models.tagger.model import Tagger
    from nivaradi.models.tagger.training.data import ExampleSource, TaggerData
    from nivaradi.models.tagger.training.errors.lexicon import CorpusLexicon
    from nivaradi.models.tagger.training.train import TaggerRecipe, train

    written = written_pairs("train")
    pairs = [(split(source), split(target)) for source, target in written]
    learners = (read_benchmark(data / "benchmarks" / n, []) for n in ("conll13.m2", "eracond.m2"))
    imitated = [
        (from_tokens(source.split()), from_tokens(references[0].split()))
        for benchmark in learners
        for source, references in zip(benchmark.sources, benchmark.references, strict=True)
    ]
    lexicon = CorpusLexicon([])
    lexicon.forms = Tagger(out).forms
    patterns = ExampleSource(TaggerData(pairs=pairs, imitated=imitated), lexicon).patterns
    lines = choose_like(data / "text", [target for _, target in written], patterns)
    recipe = TaggerRecipe(str(out), FINE_TUNING_STEPS, bfloat16=True)
    mixture = TaggerData(lines, pairs, imitated=imitated)
    with training_progress() as advance:
        train(mixture, recipe, out, PAIR_SOURCES, report_progress, advance)


def calibrate(data: Path, out: Path) -> None:
    from nivaradi.models.tagger.training import rehearsal
    from nivaradi.plugins.correct import calibrating

    calibrating.calibrate(out, [*dev_texts(data / "benchmarks")])
    shipped: list[tuple[str, Split, int]] = [
        (rehearsal.REHEARSAL, "train", REHEARSAL_PAIRS),
        (rehearsal.VALIDATION, "dev", HELD_OUT_PAIRS),
        (rehearsal.GENERAL, "test", HELD_OUT_PAIRS),
    ]
    with TemporaryDirectory() as scratch:
        for name, part, count in shipped:
            pairs = written_pairs(part)
            sample = Random(0).sample(pairs, min(count, len(pairs)))
            rehearsal.write_pairs(sample, Path(scratch, name))
        copy_model(out, out, read_manifest(out), *Path(scratch).iterdir())


# Each step, with what it reads under DATA/english.
STEPS = {
    "spelling": (
        spelling,
        "text/* spelling/toefl.tsv spelling/birkbeck.tsv spelling/wikipedia.tsv",
    ),
    "pretrain": (pretrain, "text/*"),
    "fine-tune": (fine_tune, "text/* benchmarks/conll13.m2 benchmarks/eracond.m2"),
    "calibrate": (
        calibrate,
        "benchmarks/conll13.m2 benchmarks/jfleg-dev.* benchmarks/cweb-s-dev.m2",
    ),
}


def main(step: str, data: Path, out: Path) -> None:
    run, inputs = STEPS[step]
    check_inputs(data, *(f"english/{name}" for name in inputs.split()))
    run(data / "english", out)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
