import pytest

from nivaradi.processors import Link, Message, Span


def flagged(pipeline, text, hidden_links=(), protected=(), **options):
    options = pipeline.settings.options("moderate", **options)
    [result] = pipeline.run([Message(text, None, options, protected, hidden_links)])
    assert result.errors == ()
    rules = (flag for flag in result.flags if flag.score == 1)
    return [(flag.kind, text[flag.start : flag.end]) for flag in rules]


@pytest.mark.parametrize(
    ("hit", "near_miss"),
    [
        ("discord.gg/abc", "discord.com/channels/1/2"),
        ("https://discord.com/invite/abc", "https://notdiscord.com/invite/abc"),
        ("t.me/+AbCd", "t.me/+94770000000"),
        ("https://T.me/joinchat/x", "https://t.me/news/12"),
        ("https://chat.whatsapp.com/Xy", "https://www.whatsapp.com/download"),
        ("tg://join?invite=abc", "tg://settings"),
    ],
)
def test_detects_invites(pipeline, hit, near_miss):
    assert flagged(pipeline, f"see {hit} now") == [("invite", hit)]
    assert flagged(pipeline, f"see {near_miss} now") == []


@pytest.mark.parametrize(
    ("hit", "near_miss"),
    [
        ("https://EVIL.top/x", "https://notevil.top/x"),
        ("a.b.evil.top", "https://evil.top.example.com"),
        ("https://example.com@evil.top:8443", "https://evil.top@example.com"),
        ("https://evil.top./x", "https://example.com/evil.top"),
        ("https://ev\u200bil.top", "amal@evil.top"),
        ("https://evil.top\\@example.com", "evil top"),
        ("evil。top", "good。top"),
        ("https://example.com/bad/1", "https://example.com/badge"),
    ],
)
def test_detects_denied_links(pipeline, hit, near_miss):
    denied = ("evil.top", "https://www.example.com/bad")
    assert flagged(pipeline, f"see {hit} now", denied_links=denied) == [("link", hit)]
    assert flagged(pipeline, f"see {near_miss} now", denied_links=denied) == []


def test_an_allow_list_flags_every_other_link(pipeline):
    text = "hari.balanna docs.uom.lk, discord.gg/ours, discord.gg/theirs, notes.pdf, `other.com`"
    assert flagged(pipeline, text, allowed_links=("uom.lk", "discord.gg/ours")) == [
        ("invite", "discord.gg/theirs"),
        ("link", "other.com"),
    ]


def test_the_longer_entry_wins(pipeline):
    lists = {"allowed_links": ("ok.example.com",), "denied_links": ("example.com",)}
    assert flagged(pipeline, "ok.example.com a.example.com", **lists) == [("link", "a.example.com")]


def test_detects_hidden_links(pipeline):
    hidden = (Link(0, 5, "https://evil.top/x"),)
    assert flagged(pipeline, "click here", hidden, denied_links=("evil.top",)) == [
        ("link", "click")
    ]
    assert flagged(pipeline, "[uom.lk](https://evil.top)", allowed_links=("uom.lk",)) == [
        ("link", "https://evil.top")
    ]


def test_detects_mass_mentions(pipeline):
    five = "@amal @kamal <@1> <@&2> Nimal"
    assert flagged(pipeline, five, protected=(Span(24, 29, "mention"),)) == [("mentions", five)]
    assert flagged(pipeline, five) == []
    assert flagged(pipeline, "@amal " * 9) == []
    assert flagged(pipeline, "look @everyone") == [("mentions", "@everyone")]
    assert flagged(pipeline, "never type `@everyone`") == []
