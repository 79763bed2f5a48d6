"""Word error rate, ignoring punctuation, emoji and case."""

from collections.abc import Sequence

import jiwer
import regex

from nivaradi.models.scores.bootstrap import Measured, percentage

# A joiner is spelling inside a Sinhala word, and nothing between two emoji.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200D]*")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def plain(texts: Sequence[str]) -> list[str]:
    """Each text as its lower-case words, parted by single spaces."""
    return [" ".join(words_of(text)) for text in texts]


def word_error_rate(references: Sequence[str], outputs: Sequence[str]) -> float:
    """Words substituted, dropped or added, for each hundred words of the references."""
    return 100 * float(jiwer.wer(plain(references), plain(outputs)))


def word_errors_by_sentence(references: Sequence[str], outputs: Sequence[str]) -> Measured:
    counts = []
    for reference, output in zip(plain(references), plain(outputs), strict=True):
        found = jiwer.process_words(reference, output)
        errors = found.substitutions + found.deletions + found.insertions
        counts.append((errors, len(reference.split())))
    return Measured(counts, percentage)
