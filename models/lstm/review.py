"""The paper's rules for validating a parallel corpus from reviewers' ratings."""

from dataclasses import dataclass, field


@dataclass
class PairReview:
    """Every rating of one sentence pair."""

    translation: str
    passed: dict[str, bool] = field(default_factory=dict)
    """By reviewer."""
    alternatives: set[str] = field(default_factory=set)
    """From the reviewers who did not pass it."""
    final: str = ""
    """The translator's choice."""

    def agreed(self) -> str | None:
        """One objection is enough to replace a translation. The translator breaks ties."""
        if self.final:
            return self.final
        if all(self.passed.values()):
            return self.translation
        return min(self.alternatives) if len(self.alternatives) == 1 else None
