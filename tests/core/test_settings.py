import pytest

from nivaradi.bot.config import load_settings
from nivaradi.models.errors import NivaradiError


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(toml="", **variables):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "nivaradi.toml").write_text(toml, encoding="utf-8")
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return load_settings()

    return load


def test_a_variable_overrides_its_own_key_and_no_other(load):
    engine = load("[engine]\nworkers = 3\ndeadline = 5", NIVARADI_ENGINE__WORKERS="7").engine
    assert (engine.workers, engine.deadline) == (7, 5)


@pytest.mark.parametrize("value", ['["scam", "free money"]', "scam, free money"])
def test_a_list_is_given_as_json_or_with_commas(load, value):
    settings = load(NIVARADI_MODERATION__BLOCKLIST=value)
    assert settings.options().blocklist == ("scam", "free money")


def test_a_glossary_is_read_from_a_file_with_a_byte_order_mark(load):
    settings = load('\ufeff[translation.glossary]\n"good night" = "සුබ රාත්‍රියක්"')
    assert settings.options().glossary == {"good night": "සුබ රාත්‍රියක්"}


@pytest.mark.parametrize(
    ("toml", "variables", "message"),
    [
        ("[engine]\nworker = 1", {}, "engine.worker. Did you mean engine.workers?"),
        ("[engin]\nworkers = 1", {}, "engin.workers. Did you mean engine.workers?"),
        ("workers = 1", {}, "workers. Did you mean engine.workers?"),
        ("[engin]", {}, "Unknown setting engin."),
        ("", {"NIVARADI_LOG__LEVL": "info"}, "Did you mean NIVARADI_LOG__LEVEL?"),
        ("", {"NIVARADI_LOG_LEVEL": "info"}, "Did you mean NIVARADI_LOG__LEVEL?"),
        ("[engine]\nworkers = 0", {}, "engine.workers: Input should be greater than 0"),
        ("[log]\nlevel = 3", {}, "log.level: Input should be"),
        ("", {"NIVARADI_ENGINE__DEADLINE": "soon"}, "engine.deadline: Input should be a valid"),
        ("", {"NIVARADI_TRANSLATION__GLOSSARY": "a=b"}, "translation"),
        ("[correction]\nignore = ['capitalisation']", {}, "Write capitalization"),
        ("[engine", {}, "nivaradi.toml is not valid TOML"),
    ],
)
def test_a_fault_is_named(load, toml, variables, message):
    with pytest.raises(NivaradiError) as raised:
        load(toml, **variables)
    assert message in str(raised.value)


def test_variables_that_kubernetes_sets_for_a_service_are_not_settings(load):
    assert load(NIVARADI_PORT="tcp://127.0.0.1:80", NIVARADI_SERVICE_HOST="x").log.level == "info"


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(NivaradiError, match="No such file"):
        load_settings(tmp_path / "absent.toml")


def test_a_model_may_be_under_the_home_folder(load, tmp_path):
    settings = load('[pipeline]\nmodels = ["~/mine"]', HOME=str(tmp_path))
    assert settings.pipeline.models == (tmp_path / "mine",)


def test_one_string_is_not_taken_for_a_list_of_its_letters(load):
    with pytest.raises(TypeError, match="blocklist takes a list"):
        load().options(blocklist="scam")
