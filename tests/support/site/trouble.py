"""A third-party plugin that every test has installed. Its stages run only when asked for."""

import os
import signal
import socket
import threading
import time
from pathlib import Path

from nivaradi.bot.hooks import Stage, hookimpl
from nivaradi.processors import Edit, Findings, Flag, Output
from nivaradi.processors.tokens import LATIN


class Shout:
    """Puts every word in capitals."""

    def process(self, drafts):
        return [
            Findings([Edit(t.start, t.end, t.text.upper(), "shout") for t in words(draft)])
            for draft in drafts
        ]


class Threaded(Shout):
    def __init__(self):
        threading.Thread(target=threading.Event().wait, daemon=True).start()


class Connected(Shout):
    def __init__(self):
        self.sockets = socket.socketpair()


class Slow(Shout):
    def process(self, drafts):
        time.sleep(sum(len(draft.text) for draft in drafts) / 10_000)
        return super().process(drafts)


class Unlink:
    """Asks to replace every protected span."""

    def process(self, drafts):
        return [
            Findings([Edit(span.start, span.end, "gone", "unlink") for span in draft.protected])
            for draft in drafts
        ]


class Unsure:
    """Is half sure of `a` for `x`, and only suggests `b` for `y`."""

    def process(self, drafts):
        return [
            Findings(self.edits(draft, "x", "aaa"), suggestions=self.edits(draft, "y", "b"))
            for draft in drafts
        ]

    def edits(self, draft, old, new):
        return [
            Edit(t.start, t.end, new, "unsure", score=0.5) for t in words(draft) if t.text == old
        ]


class Trouble:
    """Does what the first word of a message says."""

    def process(self, drafts):
        return [self.obey(*draft.message.text.partition(" ")[::2]) for draft in drafts]

    def obey(self, order, rest):
        match order:
            case "!raise":
                raise KeyError(rest)
            case "!die":
                os.kill(os.getpid(), signal.SIGKILL)
            case "!sleep":
                time.sleep(float(rest))
            case "!wait":
                while not Path(rest).exists():
                    time.sleep(0.01)
            case "!print":
                print(rest, flush=True)
            case "!flag":
                return Findings(flags=[Flag("abuse", 1.0, 0, len(order), "it asked for a flag")])
            case "!pid":
                return Findings([Edit(0, len(order), str(os.getpid()), "pid")])
            case "!drop":
                return Findings([Edit(len(order) + 1, len(order) + 1 + len(rest), "", "drop")])
            case "!outside":
                return Findings([Edit(0, 1_000_000, "", "vandalism")])
        return Findings()


def words(draft):
    return [token for token in draft.tokens if token.kind == LATIN]


@hookimpl
def register_processors():
    yield Stage(
        "shout", "Puts every word in capitals.", lambda resources: Shout(), (), {Output.EDITS}
    )
    yield Stage("slow", "Takes its time.", lambda resources: Slow(), (), {Output.EDITS})
    yield Stage("unlink", "Removes links.", lambda resources: Unlink(), may_edit={"url"})
    yield Stage("unsure", "Scores its edits.", lambda resources: Unsure(), (), {Output.EDITS})
    yield Stage("trouble", "Fails on request.", lambda resources: Trouble())
    yield Stage("doomed", "Dies while it loads.", lambda resources: Trouble().obey("!die", ""))
    yield Stage("threaded", "Starts a thread.", lambda resources: Threaded())
    yield Stage("connected", "Holds a socket.", lambda resources: Connected())
