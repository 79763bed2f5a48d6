import json

import pytest

from nivaradi.bot.files import read_records
from nivaradi.models.errors import NivaradiError
from nivaradi.models.scores.kappa import fleiss_kappa
from nivaradi.plugins.lstm.check import check_corpus
from tests.support import run_cli

HEADER = "source\ttranslation\treviewer\trating\talternative\tfinal"
RATINGS = [
    "gedara\tගෙදර\tA\tFC\tN/A",
    "gedara\tගෙදර\tB\tFC\tනිවස",
    "heta\tහෙට\tA\tfc",
    "heta\tහෙට\tB\tFC",
    "price\tප්‍රයිස්\tA\tFC",
    "price\tප්‍රයිස්\tB\tCR\tමිල",
    "calm\tකාම්\tA\tCR\tසන්සුන්\tනිසල",
    "calm\tකාම්\tB\tCR\tනිසල",
    "place\tප්ලේස්\tC\tCR\tතැන",
    "place\tප්ලේස්\tD\tCR\tස්ථානය",
]


def written(folder, rows):
    path = folder / "ratings.tsv"
    path.write_text("\n".join([HEADER, *rows]) + "\n", "utf-8")
    return path


def test_reports_kappa_and_writes_the_agreed_corpus(tmp_path):
    out = tmp_path / "agreed.tsv"
    done = run_cli("check-corpus", written(tmp_path, RATINGS), "--out", out, "--json")
    # Four pairs in five agree, and half the ratings are FC: (0.8 - 0.5) / (1 - 0.5).
    counts = {"pairs": 5, "ratings": 10, "kappa": 0.6, "kept": 2, "changed": 2, "unsettled": 1}
    assert json.loads(done.stdout) == pytest.approx(counts)
    agreed = dict(row.cells for row in read_records(out, ["romanized", "translated"]))
    assert agreed == {"gedara": "ගෙදර", "heta": "හෙට", "price": "මිල", "calm": "නිසල"}
    assert "line 10: left out, with conflicting alternatives" in done.stderr


@pytest.mark.parametrize(
    ("items", "kappa"),
    [
        (["ggg", "bbb"], 1),
        (["gb", "bg"], -1),
        # Observed (1 + 1 + 1/3 + 1/3) / 4 = 2/3, and expected 1/2.
        (["ggg", "bbb", "ggb", "gbb"], 1 / 3),
        # Observed 2/3, and expected (3² + 2² + 1²) / 6² = 7/18.
        (["aa", "bb", "ac"], 5 / 11),
    ],
)
def test_kappa_worked_by_hand(items, kappa):
    assert fleiss_kappa(items) == pytest.approx(kappa)


def test_kappa_is_undefined_when_one_rating_is_all_there_is():
    assert fleiss_kappa(["gg", "gg"]) is None


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("heta\tහෙට\tC\tmaybe", "line 12: the rating must be FC"),
        ("heta\tහෙට\tA\tCR\tහෙටත්", "line 12: A has rated this pair already"),
        ("ada\tඅද\tA\tFC", "line 12: a pair needs two reviewers"),
        ("ada\t\tA\tFC", "line 12: the translation is empty"),
        ("calm\tකාම්\tC\tFC\t\tසන්සුන්", "line 12: the pair has another final"),
    ],
)
def test_refuses_a_bad_rating_by_its_line(tmp_path, row, fault):
    with pytest.raises(NivaradiError, match=f"ratings.tsv, {fault}"):
        check_corpus(written(tmp_path, [*RATINGS, row]), tmp_path / "agreed.tsv")
    assert not (tmp_path / "agreed.tsv").exists()


def test_never_writes_over_the_ratings(tmp_path):
    path = written(tmp_path, RATINGS)
    with pytest.raises(NivaradiError, match="would lose the ratings"):
        check_corpus(path, path)
