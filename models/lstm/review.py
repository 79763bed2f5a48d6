"""The paper's check of a parallel corpus: reviewers pass each translation, or offer a better."""

from dataclasses import dataclass, field


@dataclass
class Review:
    """All that was said of one pair."""

    translation: str
    passed: dict[str, bool] = field(default_factory=dict)
    """By reviewer."""
    alternatives: set[str] = field(default_factory=set)
    """From the reviewers who did not pass it."""
    final: str = ""
    """The translator's choice."""

    def agreed(self) -> str | None:
        """One objection is enough to replace a translation. Only the translator settles rivals."""
        if self.final:
            return self.final
        if all(self.passed.values()):
            return self.translation
        return min(self.alternatives) if len(self.alternatives) == 1 else None
