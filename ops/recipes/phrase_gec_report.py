"""Tables and plots from the results of `ops.recipes.phrase_gec`.

    python -m ops.recipes.phrase_gec_report DATA WORK/SIZES docs/images

It needs matplotlib, and the `errant` extra with spaCy's en_core_web_sm.
"""

import json
from collections.abc import Iterable
from operator import itemgetter
from pathlib import Path

import typer
from matplotlib.figure import Figure

from nivaradi.bot.files import read_lines
from nivaradi.models.phrase_gec.settings import Refinement
from nivaradi.models.scores import bootstrap, errant, maxmatch
from nivaradi.plugins.correct.evaluation import read_benchmark
from ops.recipes.phrase_gec import MAIN, benchmark_files

METRICS = {"conll14": "f0.5", "jfleg-test": "gleu"}
TITLES = {"conll14": "CoNLL-14, F0.5", "jfleg-test": "JFLEG test, GLEU"}
FLOOR = "spelling alone adapted"
BY_TYPE = (f"{MAIN} adapted forward 1 before", f"{MAIN} published forward 1 before")
LINES = ("adapted forward", "adapted backward", "published forward")
# The paper's Table 2, by iteration.
PAPER = {
    ("conll14", "forward"): {0: 23.75, 1: 27.04, 2: 26.51, 3: 24.54},
    ("conll14", "backward"): {1: 23.97, 2: 25.36, 3: 24.87},
    ("jfleg-test", "forward"): {0: 49.94, 1: 50.65, 2: 50.19, 3: 50.40},
    ("jfleg-test", "backward"): {1: 49.02, 2: 48.90, 3: 48.75},
}
FREQUENT_TYPE = 100

Scores = dict[str, dict[str, float]]


def print_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells), "|")
    print()


def print_rows(data: Path, results: Path, test: str, scores: Scores) -> None:
    """Every row, with its 95% interval and its lead over spelling alone."""
    benchmark = read_benchmark(*benchmark_files(data, test))
    names = sorted(scores, key=lambda name: (name != FLOOR, name))
    outputs = (list(read_lines(results / test / name / "output.txt")) for name in names)
    estimates, leads = bootstrap.compare([benchmark.measures(o)[METRICS[test]] for o in outputs])
    columns = ["dev", "precision", "recall", METRICS[test], "correct_changed"]
    print_table(
        [TITLES[test], *columns, "interval", "lead"],
        (
            [
                name,
                *(scores[name].get(column, "") for column in columns),
                f"{estimate.low:.1f} to {estimate.high:.1f}",
                f"{lead.low:.1f} to {lead.high:.1f}" if lead else "",
            ]
            for name, estimate, lead in zip(names, estimates, [None, *leads], strict=True)
        ),
    )


def print_types(data: Path, results: Path) -> None:
    benchmark = read_benchmark(*benchmark_files(data, "conll14"))
    outputs = (list(read_lines(results / "conll14" / name / "output.txt")) for name in BY_TYPE)
    systems = [errant.counts_by_type(*benchmark.in_words(output)) for output in outputs]
    frequent = [kind for kind, counts in systems[0].items() if counts.gold >= FREQUENT_TYPE]
    rows = [
        [kind, systems[0][kind].gold, *(maxmatch.f_score(system[kind]) for system in systems)]
        for kind in frequent
    ]
    print_table(["Type", "Errors", *BY_TYPE], sorted(rows, key=itemgetter(2), reverse=True))


def plot_iterations(scores: dict[str, Scores], path: Path) -> None:
    figure = Figure(figsize=(8, 3.5), layout="constrained")
    for axes, (test, metric) in zip(figure.subplots(1, 2), METRICS.items(), strict=True):
        for colour, name in enumerate(LINES):
            rows = {n: scores[test].get(f"{MAIN} {name} {n} before") for n in range(10)}
            if ours := {n: row[metric] for n, row in rows.items() if row}:
                axes.plot(ours.keys(), ours.values(), f"C{colour}o-", label=name)
        for colour, refinement in enumerate(Refinement):
            paper = PAPER[test, refinement]
            axes.plot(
                paper.keys(), paper.values(), f"C{colour}x:", label=f"the paper, {refinement}"
            )
        axes.axhline(scores[test][FLOOR][metric], color="grey", linewidth=1, label="spelling alone")
        axes.set(title=TITLES[test], xlabel="Iteration", xticks=range(4))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(handles=figure.axes[0].lines, loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


def main(data: Path, work: Path, images: Path) -> None:
    data, results = data / "english", work / "results"
    scores = {
        test: {
            path.parent.name: json.loads(path.read_bytes())
            for path in (results / test).glob("*/scores.json")
        }
        for test in METRICS
    }
    plot_iterations(scores, images / "phrase-gec-iterations.png")
    for test in METRICS:
        print_rows(data, results, test, scores[test])
    print_types(data, results)


if __name__ == "__main__":
    typer.run(main)
