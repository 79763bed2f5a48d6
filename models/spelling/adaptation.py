"""Adds a user's words and misspellings to a spelling model, which keeps all that it knew."""

import json
import lzma
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from nivaradi.models.folder import Source, verify, writing
from nivaradi.models.spelling.speller import FORMAT_VERSION, KIND, LEXICON
from nivaradi.models.spelling.words import PLAIN_WORD, split

# Text has typos of its own, so it must use a word this often to vouch for it.
_VOUCHING_COUNT = 2


def adapt(
    base: Path,
    lines: Sequence[str],
    words: Iterable[str],
    misspellings: Sequence[tuple[str, str]],
    out: Path,
    sources: list[Source],
) -> dict[int, str]:
    """Returns why each of `misspellings` that was not learnt was not, by its index."""
    manifest = verify(base, KIND, FORMAT_VERSION)
    lexicon = json.loads(lzma.decompress((base / LEXICON).read_bytes()))
    pairs = [(wrong.lower(), right.lower().replace("_", " ")) for wrong, right in misspellings]
    known_typos = {*lexicon["misspellings"], *lexicon["certain"], *(wrong for wrong, _ in pairs)}
    written = Counter(word for line in lines for word in split(line))
    counts = Counter(map(str.lower, written.elements()))
    vouched = {
        w for w, count in counts.items() if count >= _VOUCHING_COUNT and w not in known_typos
    }
    listed = [*words, *(word for _, right in pairs for word in right.split())]
    right_words = set(filter(PLAIN_WORD.fullmatch, vouched.union(map(str.lower, listed))))
    # A word is suggested in lower case, unless it is never written so.
    usual = {word.lower(): word for word in sorted((*written, *listed), key=str.islower)}
    new = sorted(right_words.difference(map(str.lower, lexicon["suggested"])))
    lexicon["suggested"] += [usual[word] for word in new]
    accepted = right_words.union(lexicon["accepted"])
    unused = {}
    for index, (wrong, right) in enumerate(pairs):
        if wrong in accepted:
            unused[index] = f"“{wrong}” is a word, and only the tagger corrects those."
        elif right not in (rights := lexicon["misspellings"].setdefault(wrong, [])):
            rights.insert(0, right)
    manifest.recipe = {"base": base.name, "sentences": len(lines), "new words": len(new)}
    manifest.sources += sources
    manifest.scores = {}
    with writing(out, manifest) as folder:
        for name in ("words.lm", "letters.lm"):
            shutil.copyfile(base / name, folder / name)
        (folder / LEXICON).write_bytes(lzma.compress(json.dumps(lexicon).encode(), preset=1))
    return unused
