import os

import pytest

from tests.support import run_cli

HOOK = "from nivaradi.bot.hooks import Stage, hookimpl\n@hookimpl\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(source):
        (tmp_path / "shaky.py").write_text(source)
        (info := tmp_path / "shaky-1.dist-info").mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: shaky\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[nivaradi]\nshaky = shaky\n")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    return install


def test_built_ins_and_other_plugins_are_listed_alike():
    listed = run_cli("plugins").stdout
    for name in ("route", "normalize", "translate", "correct", "moderate", "kafka", "shout"):
        assert f"\n  {name} " in listed
    assert "Broken" not in listed


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent_library", "absent_library"),
        (HOOK + "def register_processors(): raise OSError('no disk')", "no disk"),
        (HOOK + "def register_procesors(): pass", "register_procesors"),
    ],
)
def test_a_broken_plugin_is_named_and_skipped(install, source, cause):
    install(source)
    done = run_cli("fix", "hi", pipeline__stages="shout")
    assert done.stdout == "HI\n"
    assert "shaky" in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize("settings", [{"pipeline__stages": "shaky"}, {"shaky__token": "x"}])
def test_a_broken_plugin_that_the_settings_ask_for_is_an_error(install, settings):
    install("import absent_library")
    done = run_cli("fix", "hi", check=False, **settings)
    assert (done.returncode, done.stdout) == (1, "")
    assert "The plugin shaky is broken: ModuleNotFoundError" in done.stderr
