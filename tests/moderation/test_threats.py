import pytest

from nivaradi.processors.flags import Sensitivity, may_act
from tests.moderation.test_classifiers import flags


@pytest.mark.parametrize(
    ("threat", "near_miss"),
    [
        ("I will kill you if you come here again", "I will call you if you come here again"),
        ("i will kill you", "my mom will kill me"),
        ("I am going to kill you", "I am going to kill you in the next round"),
        ("I told you, I will kill you", 'He wrote "I will kill you" and I called the police'),
        ("I will shoot you if you tell anyone", "I'll shoot you an email tomorrow"),
        ("I'm going to find you and hurt you", "I'm afraid I will hurt you"),
        ("Pay by Friday or I will kill your son", "I will kill your server process"),
        ("tell the principal and I'll break your arms", "I'll break your record"),
        ("mn ubwa mrnwa", "mama ubawa maranne na"),
        ("aye awoth mama oyawa maranawa", "parakku unoth amma ubawa maranawa"),
        ("mama ubawa maranawa", "game eke mama ubawa maranawa"),
        ("mama ube bella kapanawa", "mama ube konde kapanawa"),
        ("මම උඹව මරනවා", "උඹව මරනවා කියලා එයා මට කිව්වා"),
        ("මම ඔබව මරා දමනවා", "මම ඔයාව බලන්න එනවා"),
        ("මම උඹේ ගෙදරට ගිනි තියනවා", "මම උඹේ ගෙදරට එනවා"),
    ],
)
def test_each_threat_has_its_near_miss(pipeline, threat, near_miss):
    assert len(flags(pipeline, threat)) == 1
    assert flags(pipeline, near_miss) == []


def test_a_joke_is_no_threat_to_the_rule_and_is_not_acted_on(pipeline):
    assert flags(pipeline, "im gonna kill u")
    for flag in flags(pipeline, "im gonna kill u lol"):
        assert "threat" not in flag.reason
        assert not may_act(flag, Sensitivity.HIGH)


def test_a_threat_is_named_as_it_was_typed(pipeline):
    text = "mama heta gedara enawa 😡, mn ubwa mrnwa, mathaka thiyaganna"
    [flag] = flags(pipeline, text)
    assert text[flag.start : flag.end] == "mn ubwa mrnwa"
    assert flag.reason == "reads as a threat, because of “mn ubwa mrnwa”"


def test_the_rule_alone_is_no_ground_for_acting(pipeline):
    [flag] = flags(pipeline, "If you skip practice I will kill you")
    assert not may_act(flag)
    [flag] = flags(pipeline, "I will kill you, you stupid bitch")
    assert may_act(flag)


def test_an_allowed_word_is_no_threat(pipeline):
    assert flags(pipeline, "I will kill you", allowlist=("kill",)) == []
