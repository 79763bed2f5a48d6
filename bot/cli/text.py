"""The five text commands, which differ only in the stages that they run."""

import sys
from typing import Annotated

import typer

from nivaradi.bot.cli.common import ConfigOption, JsonOption, ModelsOption, open_pipeline

SUMMARIES = {
    "fix": "Turn Singlish into Sinhala, correct English, and flag abuse.",
    "translate": "Turn Singlish into Sinhala.",
    "correct": "Correct English grammar and spelling.",
    "normalize": "Tidy Unicode, stretched letters and chat spellings.",
    "moderate": "Flag abuse, spam and blocked words.",
}


def process_text(
    context: typer.Context,
    texts: Annotated[list[str] | None, typer.Argument()] = None,
    as_json: JsonOption = False,
    keep_english: bool = False,
    tokenized: bool = False,
    config: ConfigOption = None,
    models: ModelsOption = None,
) -> None:
    lines = texts or (line.rstrip("\n") for line in sys.stdin)
    for result in open_pipeline(config, models).process_many(
        lines, str(context.info_name), keep_english=keep_english, tokenized=tokenized
    ):
        print(result.to_json().decode() if as_json else result.text)
