"""Packages as users install them: Nivaradi's wheel, and the tutorial's plugin."""

import os
import shutil
import subprocess
import sys

from tests.support import ROOT, run_cli

SOURCE = ["bot", "models", "plugins", "processors", "pyproject.toml", "README.md", "LICENSE"]
PIP = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"]


def install(paths, tmp_path, monkeypatch):
    """Build from a copy, since a build leaves files in its source."""
    (copy := tmp_path / "source").mkdir()
    for path in paths:
        (shutil.copytree if path.is_dir() else shutil.copy)(path, copy / path.name)
    site = tmp_path / "site"
    subprocess.run([*PIP, "--quiet", "--no-compile", "--target", site, copy], check=True)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    return site


def files(root):
    return {
        path.relative_to(root)
        for folder in SOURCE[:4]
        for path in (root / folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }


def test_the_wheel_holds_every_file_and_runs_without_tensorflow(tmp_path, monkeypatch):
    site = install([ROOT / name for name in SOURCE], tmp_path, monkeypatch)
    assert files(site / "nivaradi") == files(ROOT)
    assert not {path.name for path in site.iterdir()} & set(SOURCE)

    for library in ("tensorflow", "keras"):
        (site / f"{library}.py").write_text(f"raise ModuleNotFoundError(name={library!r})")
    done = run_cli("fix", "mama gedara yanawa", "We recieved it.")
    assert (done.stdout, done.stderr) == ("මම ගෙදර යනවා\nWe received it.\n", "")

    (pairs := tmp_path / "pairs.tsv").write_text("mama\tමම\napi\tඅපි\n")
    refused = run_cli("train", "lstm", "--pairs", pairs, "--out", tmp_path / "lstm", check=False)
    assert "keras is not installed. Training needs the train extra" in refused.stderr


def test_the_tutorial_plugin_works_through_the_cli_and_a_chat(tmp_path, monkeypatch):
    sample = [ROOT / "docs/sample-plugin" / name for name in ("pyproject.toml", "nivaradi_calm.py")]
    tutorial = (ROOT / "docs/plugins.md").read_text()
    assert all(path.read_text() in tutorial for path in sample)
    install(sample, tmp_path, monkeypatch)

    shouted, calm = "Please stop SHOUTING in #GENERAL", "Please stop shouting in #GENERAL"
    stages = {"pipeline__stages": "route,normalize,translate,correct,calm,moderate"}
    assert run_cli("fix", shouted, **stages).stdout == f"{calm}\n"
    assert "shouting" in run_cli("chat", stdin=f"{shouted}\n", **stages).stdout
