"""Corpus BLEU on the words that word error rate sees."""

from collections.abc import Sequence

from sacrebleu.metrics.bleu import BLEU

from nivaradi.models.scores.wer import plain


def bleu(references: Sequence[str], outputs: Sequence[str]) -> float:
    """From 0 to 100, with one reference for each output."""
    return BLEU(tokenize="none").corpus_score(plain(outputs), [plain(references)]).score
