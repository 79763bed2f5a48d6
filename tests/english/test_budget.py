"""No shape of text may cost much more than prose. Work is counted, not timed."""

from random import Random
from string import ascii_lowercase

import pytest

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.tagger.model import Tagger

LENGTH = 1400
PROSE = "The committee met on Friday and agreed to repair the roof before the rains begin. "
RANDOM = Random(0)
SHAPES = {
    "brackets": "(" * (LENGTH // 2) + "he go home" + ")" * (LENGTH // 2),
    "commas": "he go home" + ", " * LENGTH,
    "words and marks": "the (a) is, " * LENGTH,
    "no punctuation": "he go to the shop and buy two book " * LENGTH,
    "tiny sentences": "He go. " * LENGTH,
    "unknown words": "".join(
        f"it is the {''.join(RANDOM.choices(ascii_lowercase, k=7))} " for _ in range(LENGTH)
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_costs_little_more_than_prose(correct, monkeypatch, shape):
    work = []
    predict, candidates = Tagger.predict, Speller.candidates

    def counted_predict(self, sentences):
        work.extend(map(self.cost, sentences))
        return predict(self, sentences)

    def counted_candidates(self, words, suspects):
        work.append(10 * len(suspects))
        return candidates(self, words, suspects)

    monkeypatch.setattr(Tagger, "predict", counted_predict)
    monkeypatch.setattr(Speller, "candidates", counted_candidates)
    correct((PROSE * LENGTH)[:LENGTH])
    for_prose = sum(work)
    correct(SHAPES[shape][:LENGTH])
    assert sum(work) - for_prose <= 1.5 * for_prose


def test_words_inside_a_long_run_of_marks_are_still_corrected(correct):
    assert (
        correct("(" * 300 + "We recieved it" + ")" * 300)
        == "(" * 300 + "We received it" + ")" * 300
    )
