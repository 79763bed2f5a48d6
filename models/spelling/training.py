"""Builds a spelling model from correct text, word lists and pairs of misspellings."""

import json
import lzma
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from spellchecker import SpellChecker

from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.ngram import kneser_ney, trie
from nivaradi.models.spelling.channel import TypoModel
from nivaradi.models.spelling.speller import FORMAT_VERSION, KIND, LEXICON
from nivaradi.models.spelling.words import PLAIN_WORD, split

_VOCABULARY = 42_000
_WORD_NGRAMS = 1_060_000
_LETTER_NGRAMS = 60_000
# Text has misspellings of its own, so it must use a word this often to vouch for it.
_VOUCHING_COUNT = 6


def train(
    lines: Sequence[str],
    words: Iterable[str],
    misspellings: Iterable[tuple[str, str]],
    out: Path,
    sources: list[Source],
    report: Callable[[str], None],
) -> None:
    """`words` are right as well as pyspellchecker's. `misspellings` are (wrong, right)."""
    report("Counting words")
    cased = Counter(word for line in lines for word in split(line)[1:])
    counts = Counter(word for line in lines for word in split(line.lower()))
    if not counts:
        raise NivaradiError("The text has no words to learn from.")
    pairs = [(wrong.lower(), right.lower().replace("_", " ")) for wrong, right in misspellings]
    ours = dict(_own_misspellings())
    listed = {word.lower() for word in (*SpellChecker().word_frequency.keys(), *words)}
    wrong_words = {wrong for wrong, _ in pairs}
    vouched = {
        word
        for word, count in counts.items()
        if count >= (_VOUCHING_COUNT if cased[word] else 2) and word not in wrong_words
    }
    known = {w for w in listed | vouched if PLAIN_WORD.fullmatch(w)}.difference(ours)
    # Dictionaries hold rarities, such as "surprize", that are far more often typos.
    known -= {wrong for (wrong, _), n in Counter(pairs).items() if n > 1 and cased[wrong] < 2}
    ranked = [word for word, _ in counts.most_common() if word in known or not word[0].isalnum()]
    usual = {word.lower(): word for word, _ in reversed(cased.most_common())}
    suggested = [
        word if cased[word] * 10 > counts[word] else usual.get(word, word)
        for word in ranked[:_VOCABULARY]
        if word in known and (word in listed or counts[word] > 40)
    ]
    lexicon = {
        "suggested": suggested,
        "accepted": sorted(w for w in known if not (w.endswith("'s") and w[:-2] in known)),
        "misspellings": _repeated(pairs, known),
        "certain": ours,
        "slips": TypoModel.learn(pairs).costs,
    }
    report("Estimating the language models")
    vocabulary = set(ranked[:_VOCABULARY])
    sentences = (split(line.lower()) for line in lines)
    word_model = kneser_ney.estimate(sentences, 3, vocabulary=vocabulary, max_ngrams=_WORD_NGRAMS)
    # What a right word outside the vocabulary looks like: a name, a loan or a term of art.
    rare = [word for word in counts if word not in vocabulary and PLAIN_WORD.fullmatch(word)]
    letter_model = kneser_ney.estimate(rare or list(counts), 4, max_ngrams=_LETTER_NGRAMS)
    recipe = {"sentences": len(lines), "misspellings": len(pairs), "words": len(known)}
    manifest = Manifest(kind=KIND, format_version=FORMAT_VERSION, recipe=recipe, sources=sources)
    with writing(out, manifest) as folder:
        (folder / LEXICON).write_bytes(lzma.compress(json.dumps(lexicon).encode()))
        trie.write(word_model, folder / "words.lm")
        trie.write(letter_model, folder / "letters.lm")


def _repeated(pairs: list[tuple[str, str]], known: set[str]) -> dict[str, list[str]]:
    """Misspellings that the examples show more than once. One writer's typo may be a name."""
    replacements = defaultdict(list)
    for (wrong, right), count in Counter(pairs).most_common():
        if count > 1 and len(wrong) > 3 and wrong not in known and known.issuperset(right.split()):
            replacements[wrong].append(right)
    return replacements


def _own_misspellings() -> Iterator[tuple[str, str]]:
    """What no count of letters would find: lost apostrophes and irregular forms."""
    for line in (files(__package__) / "misspellings.txt").read_text("utf-8").splitlines():
        right, _, wrongs = line.partition(":")
        for wrong in wrongs.split():
            yield wrong, right
