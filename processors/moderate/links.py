"""Rules for links and mentions."""

import unicodedata
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

import regex

from nivaradi.processors.draft import Draft
from nivaradi.processors.flags import INVITE, LINK, MENTIONS
from nivaradi.processors.message import Flag, Link
from nivaradi.processors.protect import find_protected

MASS_MENTION = 5
"""This many different people or roles in one message."""

_EVERYONE = ("@everyone", "@here")
_INVITE = regex.compile(
    r"(?:discord\.gg|discord(?:app)?\.com/invite|dsc\.gg|chat\.whatsapp\.com|whatsapp\.com/channel"
    r"|invite\.viber\.com|signal\.group|(?:t|telegram)\.(?:me|dog)/(?:joinchat|addlist))/."
    r"|(?:t|telegram)\.(?:me|dog)/\+(?!\d+$).|join/\?invite="
)
_ADDRESS = regex.compile(r"(?:[a-z][a-z0-9+]*:/+)?(?:[^/?#]*@)?(?:www\.)?([^/?#:]*)(?::\d*)?(.*)")
_INVISIBLE = regex.compile(r"\p{Cf}")
# Anything shaped like a host. Most are words that a full stop joins, so only lists can tell.
_DOTTED = regex.compile(
    r"(?<![\w.@\p{Cf}-])(?:[\w\p{Cf}-]++[.。．]){1,8}+[\w\p{Cf}-]{2,}+(?:/[^\s<>`|)]*+)?"
)


def mention_flags(draft: Draft) -> Iterator[Flag]:
    text = draft.message.text
    mentions = [
        span
        for span in draft.original_protected
        if span.kind == "mention" or (span.kind == "markup" and text.startswith("<@", span.start))
    ]
    named = {text[span.start : span.end].lower().replace("!", ""): span for span in mentions}
    if len(named) >= MASS_MENTION:
        reason = f"mentions {len(named)} people or roles"
        yield Flag(MENTIONS, 1.0, mentions[0].start, mentions[-1].end, reason)
    elif name := next(filter(named.get, _EVERYONE), None):
        yield Flag(MENTIONS, 1.0, named[name].start, named[name].end, f"mentions {name[1:]}")


def link_flags(draft: Draft) -> Iterator[Flag]:
    options = draft.options
    for link, is_certain in _links(draft):
        address = _address(link.url)
        host = address.partition("/")[0]
        allowed, denied = (
            _closest(address, entries) for entries in (options.allowed_links, options.denied_links)
        )
        # The longer entry wins, so that a list can make an exception to the other.
        if denied and len(denied) >= len(allowed):
            yield Flag(LINK, 1.0, link.start, link.end, f"{host} is on the list of denied links")
        elif allowed:
            continue
        elif _INVITE.match(address):
            yield Flag(INVITE, 1.0, link.start, link.end, "an invite to another chat")
        elif options.allowed_links and is_certain:
            yield Flag(LINK, 1.0, link.start, link.end, f"{host} is not an allowed link")


def _links(draft: Draft) -> Iterator[tuple[Link, bool]]:
    """Each link, and whether it is certainly one."""
    text = draft.message.text
    spans = draft.original_protected
    if "`" in text or draft.message.protected:
        # A link inside code can still be copied.
        spans = find_protected(text.replace("`", " "))
    covered = bytearray(len(text))
    for span in spans:
        if span.kind in ("url", "domain") and not text.startswith("mailto:", span.start):
            covered[span.start : span.end] = b"\1" * (span.end - span.start)
            yield Link(span.start, span.end, text[span.start : span.end]), True
    if "/" in text or draft.options.denied_links:
        for match in _DOTTED.finditer(text):
            if not covered[match.start()]:
                yield Link(*match.span(), match[0]), False
    yield from ((link, True) for link in draft.message.hidden_links)


def _address(url: str) -> str:
    """`host/path` as a browser would read it, with no scheme, user, `www` or port."""
    url = unicodedata.normalize("NFKC", _INVISIBLE.sub("", url)).lower().strip()
    match = _ADDRESS.match(url.replace("\\", "/").replace("。", "."))
    assert match, "every part of the pattern is optional"
    host, path = map(unquote, match.groups())
    return f"{host.rstrip('.').removeprefix('*.')}/{path.removeprefix('/')}"


def _closest(address: str, entries: Iterable[str]) -> str:
    """The longest entry that covers the address. An entry covers its subdomains and subpaths."""
    host, _, path = address.partition("/")
    covering = [""]
    for entry in map(_address, entries):
        domain, _, prefix = entry.rstrip("/*").partition("/")
        in_path = path.startswith(prefix) and path[len(prefix) : len(prefix) + 1] in "/?#&"
        if domain and f".{host}".endswith(f".{domain}") and (in_path or not prefix):
            covering.append(entry)
    return max(covering, key=len)
