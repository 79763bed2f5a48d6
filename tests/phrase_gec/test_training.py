import json
import lzma
import subprocess

import pytest

from nivaradi.models.folder import read_manifest
from nivaradi.plugins.phrase_gec.commands import read_corpus
from tests.phrase_gec import toy
from tests.support import NIVARADI, run_cli


def evaluate(model, folder):
    test = folder / "test.tsv"
    test.write_text("".join(f"{a}\t{b}\n" for a, b in [("source", "target"), *toy.pairs(200, 1)]))
    return json.loads(run_cli("evaluate", "correction", test, "--model", model, "--json").stdout)


@pytest.mark.training("gensim")
def test_learns_planted_errors_without_a_corrected_sentence(model, tmp_path):
    scores = evaluate(model, tmp_path)
    assert scores["faulty_made_right"] > 80
    assert scores["correct_changed"] < 2
    assert read_manifest(model).scores["correct_changed on held-out rows"] < 5


@pytest.mark.training("gensim")
def test_goes_on_after_sigkill_and_makes_the_same_model(corpora, model, tmp_path):
    command = ["train", "phrase-gec", *corpora, "--out", tmp_path / "model"]
    with subprocess.Popen([*NIVARADI, *command], stderr=subprocess.PIPE, text=True) as killed:
        next(line for line in killed.stderr if "self-learning" in line)
        killed.kill()
    stages = run_cli(*command).stderr.splitlines()
    assert "truecasing and BPE: resumed" in stages
    assert "faulty embeddings" not in stages
    assert read_manifest(tmp_path / "model") == read_manifest(model)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.training("gensim")
def test_refines_backward_as_published_and_keeps_the_best_iteration(corpora, tmp_path):
    for name, column in zip(
        ("dev.src", "dev.ref"), zip(*toy.pairs(80, 2), strict=True), strict=True
    ):
        (tmp_path / name).write_text("".join(f"{line[:-1]} .\n" for line in column))
    dev = ["--dev", tmp_path / "dev.src", "--reference", tmp_path / "dev.ref"]
    options = ["--method=published", "--refinement=backward", "--iterations=2"]
    progress = run_cli(
        "train", "phrase-gec", *corpora, *dev, *options, "--out", tmp_path / "model"
    ).stderr
    assert "table 1 to faulty" in progress
    manifest = read_manifest(tmp_path / "model")
    tuned = {number: manifest.scores[f"dev gleu, iteration {number}"] for number in (1, 2)}
    assert tuned[manifest.recipe["iteration"]] == max(tuned.values())
    assert manifest.scores["gleu on held-out rows"] > 50
    assert evaluate(tmp_path / "model", tmp_path)["faulty_made_right"] > 20


@pytest.mark.training("gensim")
def test_tuning_by_maxmatch_learns_to_leave_what_the_dev_set_leaves(corpora, tmp_path):
    blocks = []
    for wrong, _ in toy.pairs(120, 2):
        words = wrong[:-1].split()
        blocks.append(f"S {' '.join(words)} .\n")
        if "about" in words:
            at = words.index("about")
            blocks.append(f"A {at} {at + 1}|||Prep||||||REQUIRED|||-NONE-|||0\n")
    (tmp_path / "dev.m2").write_text("".join(blocks))
    options = ["--dev", tmp_path / "dev.m2", "--iterations", 0, "--out", tmp_path / "model"]
    run_cli("train", "phrase-gec", *corpora, *options)
    texts = ["He cook rice at night.", "We discussed about the plan yesterday."]
    assert run_cli("correct", "--model", tmp_path / "model", *texts).stdout.splitlines() == [
        "He cook rice at night.",
        "We discussed the plan yesterday.",
    ]


def test_reads_only_the_output_column_of_a_table(tmp_path):
    pairs = toy.pairs(60, 3)
    rows = "".join(f"fi\t{a}\t{b}\n" for a, b in pairs)
    (tmp_path / "mt.tsv.xz").write_bytes(
        lzma.compress(f"language\toutput\treference\n{rows}".encode())
    )
    assert read_corpus(tmp_path / "mt.tsv.xz", "output", "utf-8") == [a for a, _ in pairs]


@pytest.mark.parametrize(
    ("option", "name", "content", "complaint"),
    [
        ("--faulty", "empty.txt", "\n\n", "empty.txt has 0 sentences"),
        ("--clean", "pairs.txt", "One.\nHe go.\tHe goes.\n", "pairs.txt, line 2: a tab"),
        ("--clean", "binary.txt", "One.\nT\0w\0o\n", "binary.txt, line 2: a NUL"),
        ("--clean", "ids.txt", "".join(f"a{n} b{n} c{n}\n" for n in range(99)), "too few words"),
        ("--faulty", "table.tsv", "a\tb\n1\t2\n", "no column named output"),
        ("--dev", "dev.m2", "S He go .\nA 7 8|||X|||goes|||-|||-|||0\n", "dev.m2, line 2"),
        ("--dev", "dev.m2", "", "dev.m2 has no sentences"),
        ("--reference", "dev.ref", "He goes .\n", "--dev, which is missing"),
    ],
    ids=lambda value: value[:12],
)
def test_refuses_bad_data_before_training(corpora, tmp_path, option, name, content, complaint):
    (bad := tmp_path / name).write_text(content)
    done = run_cli(
        "train", "phrase-gec", *corpora, option, bad, "--out", tmp_path / "m", check=False
    )
    assert done.returncode
    assert complaint in done.stderr
    assert list(tmp_path.iterdir()) == [bad]
