"""How sure the tagger must be of each kind of edit."""

from nivaradi.models.tagger.proposals import Proposal

FIRST: dict[str, float] = {}
LATER: dict[str, float] = {}
DEFAULT = [0.7, 0.4]


def key(kind: str, proposal: Proposal) -> str:
    return kind + ("+" if proposal.start == proposal.end else "" if proposal.words else "-")


def threshold(kind: str, proposal: Proposal, first: bool) -> float:
    return (FIRST if first else LATER).get(key(kind, proposal), DEFAULT[not first])
