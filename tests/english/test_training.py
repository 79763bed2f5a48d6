"""Trains tiny models through the CLI, and serves them."""

import lzma
import shutil
import subprocess
from itertools import islice, product
from random import Random

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import ByteLevelBPETokenizer

from nivaradi.models.folder import BUNDLED, Manifest, writing
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.training import train
from nivaradi.models.spelling.words import split
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.model import Tagger
from nivaradi.models.tagger.training.alignment import align, label
from nivaradi.models.tagger.training.errors.generator import corrupt
from nivaradi.models.tagger.training.errors.lexicon import CorpusLexicon
from nivaradi.models.tagger.training.errors.patterns import ErrorPatterns
from tests.support import NIVARADI, run_cli, wait_until

SENTENCES = [
    " ".join(parts)
    for parts in product(
        ["She walks", "He has walked", "They are walking", "We want to walk", "My friends walked"],
        ["to the market", "with two dogs", "in a garden"],
        ["every day.", "because it is cheap."],
    )
]


def corrected(example, forms):
    words = []
    items = iter(example)
    for item in items:
        words += item.insertion.split()
        if item.action is EditTag.SWAP_NEXT:
            words += [next(items).word, item.word]
        elif item.action is EditTag.JOIN_NEXT:
            words.append(item.word + next(items).word)
        elif item.action is not EditTag.DELETE and item.word:
            words += (item.target or forms.apply(item.action, item.word)).split()
    return [word.lower() for word in words]


@pytest.fixture(scope="module")
def lexicon():
    return CorpusLexicon(map(split, SENTENCES))


def test_labels_undo_the_generated_errors(lexicon):
    random = Random(0)
    actions = set()
    patterns = ErrorPatterns()
    patterns.add_listed(lexicon.forms)
    for line in SENTENCES * 40:
        words = split(line)
        tagged = [*zip(words, lexicon.tag(words), strict=True)]
        example = corrupt(tagged, lexicon, patterns, random, 2)
        assert corrected(example, lexicon.forms) == split(line.lower())
        actions.update(item.action for item in example)
    assert len(actions) >= 12


@pytest.mark.parametrize(
    "faulty", ["She walk to market every days.", "She walks at to the mar ket evry day."]
)
def test_labels_undo_a_users_errors(lexicon, faulty):
    example = label(align(split(faulty), split(SENTENCES[0]), lexicon.forms), lexicon)
    assert corrected(example, lexicon.forms) == split(SENTENCES[0].lower())


def write_tiny_roberta(folder, width=64):
    folder.mkdir()
    tokenizer = ByteLevelBPETokenizer()
    spaced = [f" {line}" for line in SENTENCES]
    tokenizer.train_from_iterator(spaced, 400, special_tokens=["<s>", "</s>", "<mask>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    random = np.random.default_rng(0)
    block = "roberta.encoder.layer.0."
    attention = ["self.query", "self.key", "self.value", "output.dense"]
    dense = [*(f"attention.{name}" for name in attention), "intermediate.dense", "output.dense"]
    norms = [f"{block}attention.output.", f"{block}output.", "roberta.embeddings."]
    arrays = {
        f"roberta.embeddings.{name}_embeddings.weight": random.normal(0, spread, (400, width))
        for name, spread in (("word", 1), ("position", 0.1), ("token_type", 0.1))
    }
    for name in (*(block + name for name in dense), "lm_head.dense"):
        arrays[f"{name}.weight"] = random.normal(0, 0.05, (width, width))
        arrays[f"{name}.bias"] = np.zeros(width)
    for name in (*(f"{name}LayerNorm" for name in norms), "lm_head.layer_norm"):
        arrays[f"{name}.weight"], arrays[f"{name}.bias"] = np.ones(width), np.zeros(width)
    save_file({n: a.astype(np.float32) for n, a in arrays.items()}, folder / "model.safetensors")


@pytest.mark.training
def test_a_tagger_is_trained_resumed_fine_tuned_and_served(tmp_path):
    write_tiny_roberta(tmp_path / "base")
    (tmp_path / "text.txt").write_text("\n".join(SENTENCES))
    first, second = tmp_path / "first", tmp_path / "second"
    command = ["train", "tagger", "--text", tmp_path / "text.txt", "--base", tmp_path / "base"]
    command += ["--rate", "0.003", "--out", first]
    with subprocess.Popen([*NIVARADI, *map(str, command), "--steps", "100000"]) as interrupted:
        try:
            wait_until(lambda: [*tmp_path.glob(".*.stages/checkpoint.npz")], 200)
        finally:
            interrupted.kill()
    resumed = run_cli(*command, "--steps", 5)
    assert "Resuming after step 1" in resumed.stderr
    assert "clearly worse on general text" in resumed.stdout
    assert not [*tmp_path.glob(".*.stages")]

    # No shipped model would make this change, so it shows which model is served.
    rows = [f"{line}\t{line.replace('market', 'garden')}\n" for line in SENTENCES]
    (tmp_path / "pairs.tsv").write_text("source\ttarget\nYes.\tThe bus left.\n" + "".join(rows))
    tuning = ["--pairs", tmp_path / "pairs.tsv", "--base", first, "--steps", 250, "--rate", 0.01]
    verdict = run_cli("train", "tagger", *tuning, "--force", "--out", second).stdout
    assert "line 2: The target is not a correction of the source." in verdict
    assert "errors removed on held-out rows (6)" in verdict
    served = run_cli("correct", "--model", second, *islice(SENTENCES, 0, 3, 2)).stdout
    assert served == "She walks to the garden every day.\nShe walks with two dogs every day.\n"
    assert Tagger(second).calibration != Tagger(first).calibration


def test_a_folder_of_format_1_is_served_with_the_shipped_calibration(tmp_path, correct):
    shipped, old = BUNDLED / "tagger", tmp_path / "old"
    with writing(old, Manifest(kind="tagger", format_version=1)) as folder:
        for name in ("encoder.onnx", "pieces.npz", "replacements.json", "tokenizer.json"):
            shutil.copyfile(shipped / name, folder / name)
        (folder / "forms.tsv").write_bytes(lzma.decompress((shipped / "forms.tsv.xz").read_bytes()))
    typed = "She walk to work with two book."
    assert run_cli("correct", "--model", old, typed).stdout.strip() == correct(typed) != typed


def test_a_spelling_model_learns_a_users_words_and_keeps_its_own(tmp_path):
    text, typos, model = tmp_path / "text.txt", tmp_path / "typos.tsv", tmp_path / "model"
    text.write_text("\n".join(line.replace("market", "zorbulator") for line in SENTENCES))
    typos.write_text("wrong\tright\nform\tfrom\n")
    verdict = run_cli("train", "spelling", "--text", text, "--misspellings", typos, "--out", model)
    assert "line 2: “form” is a word" in verdict.stdout
    assert "errors removed on general text" in verdict.stdout
    served = run_cli("correct", "--model", model, "We recieved the zorbulatr today.")
    assert served.stdout == "We received the zorbulator today.\n"


def test_a_spelling_model_can_be_built_from_nothing(tmp_path):
    train(SENTENCES * 50, [], [("markit", "market")] * 2, tmp_path / "model", [], print)
    found = Speller(tmp_path / "model").candidates(split("to the markit every day"), [2])
    assert found[2].spellings[0] == "market"


def test_training_needs_data(tmp_path):
    failed = run_cli("train", "tagger", "--out", tmp_path / "model", check=False)
    assert "Give --text, --pairs or both" in failed.stderr
