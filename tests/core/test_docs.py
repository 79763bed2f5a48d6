"""The manual says what the code does."""

import doctest
import re
import shlex

import pytest
from typer.main import get_command

from nivaradi.bot.cli import build_app
from nivaradi.bot.cli.text import SUMMARIES
from nivaradi.bot.config import load_settings, sections
from nivaradi.processors.correct.kinds import KINDS
from tests.support import ROOT, run_cli

PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
MANUAL = "\n".join(PAGES.values())
CLI = get_command(build_app())


def page(name):
    return PAGES[ROOT / "docs" / name]


def options(command):
    return {name for parameter in command.params for name in parameter.opts if name[0] == "-"}


def examples():
    """Each text command that is shown with its output, and needs no file and no shell."""
    shown = rf"^\$ (?:\.venv/bin/)?nivaradi ((?:{'|'.join(SUMMARIES)}) .*\")\n((?:[^$`\n].*\n)+)"
    return re.findall(shown, MANUAL, re.MULTILINE)


@pytest.mark.parametrize(("command", "output"), examples(), ids=[c for c, _ in examples()])
def test_a_command_prints_what_is_shown(command, output):
    assert run_cli(*shlex.split(command)).stdout == output


def test_the_library_example_runs():
    outcome = doctest.testfile(str(ROOT / "docs/cli.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


def test_the_cli_page_has_every_command_and_every_option_of_the_text_commands():
    assert set(re.findall(r"^\| `nivaradi ([a-z-]+)`", page("cli.md"), re.M)) == set(CLI.commands)
    documented = set(re.findall(r"`(--?[a-z-]+)[` ]", page("cli.md")))
    assert documented == options(CLI.commands["fix"])


@pytest.mark.parametrize("group", ["train", "evaluate"])
def test_the_training_page_has_every_kind(group):
    documented = set(re.findall(rf"nivaradi {group} ([a-z-]+)", page("training.md")))
    assert documented == set(CLI.commands[group].commands)


def test_every_command_in_the_manual_exists_with_its_options():
    for line in re.findall(r"(?:`|\$ |^|bin/)nivaradi ([a-z][^`\n|]*)", MANUAL, re.MULTILINE):
        command, words = CLI, line.split()
        while words and words[0].islower() and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert {word for word in words if word.startswith("--")} <= {"--help", *options(command)}


def test_every_setting_is_documented():
    index = page("settings.md")
    pages = dict(re.findall(r"\[`(\w+)`\]\((\w+\.md)", index))
    keys = {(name, key) for name, kind in sections().items() for key in kind.model_fields}
    assert set(re.findall(r"^\| `(\w+)\.(\w+)`", index, re.M)) == {
        (name, key) for name, key in keys if name not in pages
    }
    for name, key in keys:
        assert name not in pages or re.search(rf"`({name}\.)?{key}`", page(pages[name])), key


def test_every_kind_of_correction_is_documented():
    assert [kind for kind in KINDS if f"`{kind}`" not in page("english.md")] == []


def test_every_example_of_settings_loads(tmp_path):
    for example in re.findall(r"```toml\n(?!\[project)(.*?)```", MANUAL, re.DOTALL):
        (path := tmp_path / "example.toml").write_text(example)
        assert load_settings(path) != load_settings()


def test_every_link_leads_somewhere():
    for path, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / name).resolve() if name else path
            assert target.exists(), f"{path.name}: {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, f"{path.name}: {name}#{anchor}"
