"""`nivaradi check-corpus`."""

from pathlib import Path
from typing import Annotated

import typer

from nivaradi.bot.cli.common import EncodingOption, JsonOption, print_scores, report_progress
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import Format, format_of, open_output, read_table, write_table
from nivaradi.models.lstm.review import PairReview
from nivaradi.models.scores.kappa import fleiss_kappa

_REQUIRED = ("source", "translation", "reviewer", "rating")
_OPTIONAL = ("alternative", "final")
_PASSES = {"fc": True, "cr": False, "good": True, "bad": False}

# A source, and the line on which it first stands.
_Place = tuple[str, int]


def check_corpus(
    file: Annotated[
        Path,
        typer.Argument(
            help="A row for each rating, with the columns source, translation, reviewer, rating "
            "(FC or CR, good or bad) and, if you have them, alternative and final."
        ),
    ],
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Write the agreed pairs here.")
    ] = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Report how well a corpus's reviewers agree (Fleiss' kappa), and apply their corrections."""
    if out and out.exists() and file.exists() and out.samefile(file):
        raise NivaradiError(f"Writing to {out} would lose the ratings. Choose another file.")
    reviews = _read_reviews(file, encoding)
    agreed = []
    changed = 0
    for (source, line), review in reviews.items():
        if translation := review.agreed():
            agreed.append((source, translation))
            changed += translation != review.translation
        else:
            cause = "conflicting alternatives" if review.alternatives else "no alternative"
            report_progress(f"{file}, line {line}: left out, with {cause}. Fill in its final.")
    if out:
        kind = Format.TSV if format_of(out) is Format.TEXT else format_of(out)
        with open_output(out) as output:
            write_table(output, kind, ["romanized", "translated"], agreed)
    kappa = fleiss_kappa([list(review.passed.values()) for review in reviews.values()])
    scores: dict[str, float | str] = {
        "pairs": len(reviews),
        "ratings": sum(len(review.passed) for review in reviews.values()),
        "kappa": "undefined: all ratings are the same" if kappa is None else kappa,
        "kept": len(agreed) - changed,
        "changed": changed,
        "unsettled": len(reviews) - len(agreed),
    }
    print_scores(scores, as_json)


def _read_reviews(path: Path, encoding: str) -> dict[_Place, PairReview]:
    table = read_table(path, _REQUIRED, encoding)
    columns = {name: table.column(name) for name in (*_REQUIRED, *filter(table.has, _OPTIONAL))}
    first_lines: dict[tuple[str, str], int] = {}
    reviews: dict[_Place, PairReview] = {}
    for line, cells in table.rows:
        row = {name: cells[at].strip() for name, at in columns.items()}
        place = row["source"], first_lines.setdefault((row["source"], row["translation"]), line)
        try:
            _add_rating(reviews.setdefault(place, PairReview(row["translation"])), row)
        except ValueError as fault:
            raise NivaradiError(f"{path}, line {line}: {fault}.") from None
    if not reviews:
        raise NivaradiError(f"{path} has no ratings.")
    for (_, line), review in reviews.items():
        if len(review.passed) < 2:
            raise NivaradiError(f"{path}, line {line}: a pair needs two reviewers or more.")
    return reviews


def _add_rating(review: PairReview, row: dict[str, str]) -> None:
    if empty := [name for name in _REQUIRED if not row[name]]:
        raise ValueError(f"the {empty[0]} is empty")
    if (passed := _PASSES.get(row["rating"].lower())) is None:
        raise ValueError("the rating must be FC (fully correct), CR (change required), good or bad")
    if row["reviewer"] in review.passed:
        raise ValueError(f"{row['reviewer']} has rated this pair already")
    alternative, final = (_unless_not_applicable(row.get(name, "")) for name in _OPTIONAL)
    if final and review.final not in ("", final):
        raise ValueError("the pair has another final translation already")
    review.passed[row["reviewer"]] = passed
    review.final = review.final or final
    if alternative and not passed:
        review.alternatives.add(alternative)


def _unless_not_applicable(cell: str) -> str:
    return "" if cell.upper() == "N/A" else cell
