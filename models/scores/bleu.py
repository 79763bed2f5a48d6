"""Corpus BLEU (Papineni et al. 2002) by sacrebleu, ignoring punctuation, emoji and case."""

from collections.abc import Sequence

from sacrebleu.metrics.bleu import BLEU

from nivaradi.models.scores.bootstrap import Measured
from nivaradi.models.scores.wer import plain

_BLEU = BLEU(tokenize="none")


def bleu(references: Sequence[str], outputs: Sequence[str]) -> float:
    """From 0 to 100, with one reference for each output."""
    return float(_BLEU.corpus_score(plain(outputs), [plain(references)]).score)


def bleu_by_sentence(references: Sequence[str], outputs: Sequence[str]) -> Measured:
    pairs = zip(plain(references), plain(outputs), strict=True)
    scores = (_BLEU.corpus_score([output], [[reference]]) for reference, output in pairs)
    return Measured([[s.sys_len, s.ref_len, *s.counts, *s.totals] for s in scores], _of_counts)


def signature() -> str:
    """sacrebleu's record of its settings, which it knows once it has scored."""
    return str(_BLEU.get_signature())


def _of_counts(counts: Sequence[float]) -> float:
    length, reference_length, *ngrams = map(int, counts)
    matched, made = ngrams[: _BLEU.max_ngram_order], ngrams[_BLEU.max_ngram_order :]
    return BLEU.compute_bleu(matched, made, length, reference_length, _BLEU.smooth_method).score
