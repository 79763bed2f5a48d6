"""Flags denied links, invites to other chats, and mass mentions."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

import regex

from nivaradi.processors.caching import cache_by_size
from nivaradi.processors.draft import Draft
from nivaradi.processors.flags import INVITE, LINK, MENTIONS
from nivaradi.processors.message import Flag, Link
from nivaradi.processors.protect import find_protected

MASS_MENTION = 5
"""This many different people or roles in one message."""

_CACHED_CHARACTERS = 1_000_000
"""Of all the indexed link lists together."""
_MOST_PARTS = 32
"""Of an entry's domain, and of its path."""
_PATH_BREAK = regex.compile("[/?#&]")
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


def check_links(draft: Draft) -> tuple[list[Flag], list[Link]]:
    """The flags for a message's links, and the links in its text that are on the allow list."""
    options = draft.options
    flags, allowed_links = [], []
    for link, is_certain in _links(draft):
        address = _address(link.url)
        host = address.partition("/")[0]
        allowed, denied = (
            _longest_match(address, _link_index(tuple(entries))) if entries else 0
            for entries in (options.allowed_links, options.denied_links)
        )
        span = link.start, link.end
        # The longer entry wins, so that a list can make an exception to the other.
        if denied and denied >= allowed:
            flags.append(Flag(LINK, 1.0, *span, f"{host} is on the list of denied links"))
        elif allowed:
            # The words over a hidden link are the sender's own, wherever it leads.
            allowed_links += [link] if draft.message.text[slice(*span)] == link.url else []
        elif _INVITE.match(address):
            flags.append(Flag(INVITE, 1.0, *span, "an invite to another chat"))
        elif options.allowed_links and is_certain:
            flags.append(Flag(LINK, 1.0, *span, f"{host} is not an allowed link"))
    return flags, allowed_links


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


def _index_links(entries: tuple[str, ...]) -> dict[str, set[str]]:
    """The paths that a list has for each domain. The empty path stands for all."""
    paths = defaultdict(set)
    for entry in map(_address, entries):
        domain, _, path = entry.rstrip("/*").partition("/")
        paths[domain].add(path)
    return paths


_link_index = cache_by_size(
    _index_links, lambda entries: len(entries) + sum(map(len, entries)), _CACHED_CHARACTERS
)


def _longest_match(address: str, paths: dict[str, set[str]]) -> int:
    """The length of the longest entry that covers the address as a subdomain or subpath, or 0."""
    host, _, path = address.partition("/")
    labels = host.split(".")[-_MOST_PARTS:]
    domains = {".".join(labels[first:]) for first in range(len(labels))} - {""}
    cuts = [cut.start() for cut in islice(_PATH_BREAK.finditer(path), _MOST_PARTS)]
    prefixes = {"", path, *(path[:cut] for cut in cuts)}
    covering = (d + prefix for d in domains if d in paths for prefix in prefixes & paths[d])
    return max(map(len, covering), default=0)
