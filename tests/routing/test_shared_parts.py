from random import Random

import numpy as np
import pytest

from nivaradi.models.hashing import WordCache, ngram_buckets
from nivaradi.models.romanize import TypingStyle, romanize


def test_a_word_hashes_alike_whatever_stands_beside_it():
    alone, _ = ngram_buckets(["මම"], 4, 16)
    among, starts = ngram_buckets(["one", "මම", "x"], 4, 16)
    assert (among[starts[1] : starts[2]] == alone).all()
    assert np.count_nonzero(alone) == 4 + 3 + 2 + 1


def test_the_memo_computes_a_word_once_until_it_is_full():
    asked = []

    def lengths(words):
        asked.extend(words)
        return np.array([[len(word), 0.0] for word in words])

    cache = WordCache(lengths, 2, megabytes=1)
    assert cache.rows(["a", "bb", "a"])[:, 0].tolist() == [1, 2, 1]
    cache.rows(["bb", "c" * 2**20])
    assert asked.count("bb") == 1
    assert cache.rows(["bb"]).tolist() == [[2, 0]]
    assert asked.count("bb") == 2


@pytest.mark.parametrize(
    ("style", "spelling"),
    [
        (TypingStyle(), "prashnaya netha, hodai ok"),
        (
            TypingStyle("ae", "t", sh="s", half_nasals=True, final_yi="yi"),
            "prasnaya naeta, hondayi ok",
        ),
        (TypingStyle(drops_a=1), "prshny neth, hodai ok"),
    ],
)
def test_romanizes_by_typing_style(style, spelling):
    assert romanize("ප්‍රශ්නය නැත, හොඳයි ok", style, Random(0)) == spelling
