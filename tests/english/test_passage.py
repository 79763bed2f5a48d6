import pytest

from nivaradi.processors import Draft, Language, Message, Options, Sentence
from nivaradi.processors.correct.articles import article_for
from nivaradi.processors.correct.passage import Change, Passage
from nivaradi.processors.edits import apply_edits


def passage_of(text, **options):
    draft = Draft(Message(text, options=Options(**options)))
    return Passage(draft, Sentence(0, len(text), Language.ENGLISH))


@pytest.mark.parametrize(
    ("text", "start", "end", "new", "expected"),
    [
        ("go to home now", 1, 2, "", "go home now"),
        ("come back.", 1, 2, "", "come."),
        ("return back, please", 1, 2, "", "return, please"),
        ("so, it is", 1, 2, "", "so it is"),
        ("so,it is", 1, 2, "", "so it is"),
        ("well  it is", 1, 1, ",", "well,  it is"),
        ("I like.", 2, 2, "it", "I like it."),
        ('see "big dog"', 2, 2, "the", 'see "the big dog"'),
        ("I came, I saw", 2, 3, "and", "I came and I saw"),
        ("may be 🙂 so", 0, 2, "maybe", "maybe 🙂 so"),
        ("may 🙂 be so", 0, 2, "maybe", "may 🙂 be so"),
        ("ask @amal's friend", 1, 2, "", "ask @amal's friend"),
    ],
)
def test_a_change_leaves_natural_spacing(text, start, end, new, expected):
    passage = passage_of(text)
    passage.apply([Change(start, end, tuple(new.split()), "test", "")])
    assert apply_edits(text, passage.edits) == expected


def test_models_see_stand_ins_and_whole_words():
    words = ["I", "don't", "use", "<mask>", "or", "<mask>", "on", "well-known", "days", "."]
    assert passage_of("I don’t use `x y` or කිරි 🙂 on well-known days.").words == words
    assert (
        passage_of("I do n't use a.pdf or a_b on well - known days .", tokenized=True).words
        == words
    )


@pytest.mark.parametrize(
    ("article", "words"),
    [
        ("a", "university European one-off unit house user year 100 PDF USB man"),
        ("an", "umbrella hour honest uninvited apple 8 80s 11 MP HTML onion"),
        (None, "NASA herb historic SQL <mask> 1800s mri"),
    ],
)
def test_the_article_goes_by_sound(article, words):
    assert {w: article_for(w, lambda word: word != "mri") for w in words.split()} == dict.fromkeys(
        words.split(), article
    )
