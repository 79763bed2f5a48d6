"""Builds the shipped Singlish model: python ops/recipes/singlish.py DATA OUT"""

import sys
from itertools import islice
from pathlib import Path

from nivaradi.bot.cli.common import open_pipeline, read_settings, report_progress
from nivaradi.bot.files import read_lines
from nivaradi.bot.resources import Resources
from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.singlish.model import FORMAT_VERSION, KIND
from nivaradi.models.singlish.training.materials import SentencePair, TrainingData
from nivaradi.models.singlish.training.refinement import finish
from nivaradi.models.singlish.training.scratch import learn
from nivaradi.plugins.translate.evaluation import score
from nivaradi.plugins.translate.training import record_scores

OWN = Path(__file__).with_name("singlish_data")
HELD_OUT = 20_000
"""The last romanized comments stay unseen, for the benchmark."""
YOUTUBE_LINES = 100_081
"""The file of comments goes on with those of a newspaper's readers."""
SOURCES = [
    Source("YouTube comments", "De Saa and Ranathunga 2020", "MIT"),
    Source("Telecom comments", "Rathnayake et al. 2022", "MIT"),
    Source("Lankadeepa articles and comments", "theisuru/sentiment-tagger", "none stated"),
    Source("lk_news", "Nuwan Senaratna; the publishers", "MIT; none stated for the articles"),
    Source("Sinhala speech prompts", "Google; Kjartansson et al. 2018", "CC BY-SA 4.0; CC BY 4.0"),
    Source("Dakshina lexicon, train split", "Google; Roark et al. 2020", "CC BY-SA 4.0"),
    Source("Sinhala BANKING77", "Nivin-Sithija; Casanueva et al. 2020", "none stated"),
    Source("Sri Lankan names", "University of Moratuwa; Maduka Jayalath", "none stated; MIT"),
    Source(
        "English-Sinhala dictionary",
        "LTRL, University of Colombo; University of Moratuwa",
        "GNU, no version; none stated",
    ),
    Source("Everyday English", "Tatoeba and four dialogue corpora: see docs/routing.md", "mixed"),
    Source("English news", "Baly et al. 2020; the publishers", "Apache-2.0; none stated"),
    Source("Code-mixed references", "model-labelled", "as the comments"),
    Source("Glossary, spellings and example sentences", "Nivaradi, model-labelled", "Apache-2.0"),
]


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in islice(read_lines(path), 1, None)]


def gather(data: Path) -> TrainingData:
    sinhala, english = data / "sinhala", data / "english/text"
    mixed_script = [*read_lines(sinhala / "romanized/mixed-script.txt.xz")]
    comments = [*read_lines(sinhala / "text/comments.txt.xz")]
    lexicon = [row for row in rows(sinhala / "pairs/dakshina-lexicon.tsv.xz") if row[3] == "train"]
    return TrainingData(
        chat=[*comments[:YOUTUBE_LINES], *mixed_script],
        informal=[*comments[YOUTUBE_LINES:], *read_lines(sinhala / "text/speech.txt.xz")],
        edited=[*read_lines(sinhala / "text/news.txt.xz")],
        dialogue=[row[1] for row in rows(sinhala / "pairs/banking.tsv.xz")],
        everyday=[*read_lines(OWN / "everyday.txt")],
        written=[*read_lines(OWN / "written.txt")],
        english=[
            *islice(read_lines(english / "everyday.txt.xz"), 0, None, 2),
            *islice(read_lines(english / "news.txt.xz"), 0, None, 8),
        ],
        comments=[*read_lines(sinhala / "romanized/comments.txt.xz")][:-HELD_OUT] + mixed_script,
        examples=[SentencePair(*row) for row in rows(sinhala / "code-mixed/train.tsv")],
        spellings=[(row[0], row[1]) for row in lexicon + rows(sinhala / "dictionary/names.tsv")],
        words=[row[1] for row in rows(sinhala / "dictionary/english-sinhala.tsv.xz")],
    )


def main(data: Path, out: Path) -> None:
    materials = gather(data)
    slang = Resources(read_settings(None)).model("normalization").english_readings
    recipe = {"script": "ops/recipes/singlish.py"}
    manifest = Manifest(kind=KIND, format_version=FORMAT_VERSION, recipe=recipe, sources=SOURCES)
    with writing(out, manifest) as folder:
        knowledge = learn(materials, slang, report_progress)
        finish(knowledge, materials, folder, slang, report_progress)
    score_on_dev(data, out)


def score_on_dev(data: Path, out: Path) -> None:
    pipeline, dev = open_pipeline(None, [out]), rows(data / "sinhala/code-mixed/dev.tsv")
    kept = score(pipeline, [(row[0], row[2]) for row in dev], keep_english=True)
    translated = score(pipeline, [(row[0], row[1]) for row in dev])
    record_scores(out, {"dev_wer_english_kept": kept["wer"], "dev_bleu": translated["bleu"]})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
