"""Adapts a model to a user's own pairs, text, glossary and comments.

New counts are added to the old, and the first pass is built again. The rescorer is kept: it reads
the counts and the language model as features, so it follows them.
"""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

from nivaradi.models.singlish import model as files
from nivaradi.models.singlish.candidates import CandidateGenerator, Slang, key_of
from nivaradi.models.singlish.glossary import Glossary, GlossaryEntry
from nivaradi.models.singlish.lattice import FirstPass
from nivaradi.models.singlish.model import SinglishModel
from nivaradi.models.singlish.script import is_sinhala, is_well_formed
from nivaradi.models.singlish.symbols import MARKS
from nivaradi.models.singlish.training.alignment import align_pair
from nivaradi.models.singlish.training.building import build, with_fitted_weights
from nivaradi.models.singlish.training.cleaning import (
    CleanPair,
    PairCleaner,
    Rendering,
    is_house_style,
)
from nivaradi.models.singlish.training.corpus import Pairs, tokens
from nivaradi.models.singlish.training.counting import count_words, latin_only, word_pairs
from nivaradi.models.singlish.training.data import Corpora, SentencePair
from nivaradi.models.singlish.training.english_tables import clause_memory
from nivaradi.models.singlish.training.estimation import estimate_counts
from nivaradi.models.singlish.training.model_counts import RULING, ModelCounts
from nivaradi.models.singlish.training.orthography import part_plural
from nivaradi.models.singlish.training.self_training import decode, with_decoded

_MAX_WEIGHT = 0.3
_HALF_WEIGHT_AT = 3_000
"""New text of so many words gets half of the most weight that any text gets."""
_PAIR_WEIGHT = 2
"""A user's pair counts as so many of those that the model was built from."""
_CONSISTENT = 2, 0.6
"""A translation is learnt if it is used this often, and for this share of its English word."""
_KEEPS_ENGLISH = 0.25
"""Pairs that leave this share of English words in Latin letters are taken not to translate."""
_KEPT_FILES = (files.RESCORER, files.CALIBRATION, files.CLAUSES, files.PRONUNCIATIONS)


@dataclass
class UserData:
    pairs: Sequence[SentencePair] = ()
    text: Sequence[str] = ()
    glossary: Sequence[tuple[str, str]] = ()
    comments: Sequence[str] = ()
    tuning: Sequence[tuple[str, str]] = ()
    """Sentences that are no part of the rest: as typed, and with only their English kept."""


def adapt(
    base: Path | None, data: UserData, out: Path, slang: Slang, progress: Callable[[str], None]
) -> dict[int, str]:
    """Write the adapted model to `out`. With no `base`, start from the user's text alone.

    Returns the index of each pair that was set aside, with the reason.
    """
    # Models are built apart from `out`, because Windows cannot move a file while it is mapped.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folders = (Path(scratch, str(number)) for number in range(4))
        if base is None:
            written = [text for pair in data.pairs for text in pair[1:]]
            counts = estimate_counts(Corpora(chat=data.text, standard=written), progress)[0]
            build(counts, counts.channels(), base := next(folders), slang)
            clause_memory().save(str(base / files.CLAUSES))
        progress("Reading the model")
        counts = ModelCounts.recover(base)
        channels = counts.channels()

        progress("Aligning the pairs")
        first_pass = FirstPass(CandidateGenerator(SinglishModel.open(base), slang))
        counts, set_aside = _learn(counts, data, PairCleaner(first_pass, counts, channels.chat))

        comments = [*map(tokens, data.comments)]
        typed = latin_only(count_words(comments))
        progress("Working out the candidates of frequent words")
        builder = build(counts, channels, folder := next(folders), slang, typed)
        if comments:
            progress(f"Decoding {len(comments):,} comments")
            counts = with_decoded(counts, *decode(builder, comments))
            builder = build(counts, channels, folder := next(folders), slang, typed)
        if data.tuning:
            progress("Fitting the weights")
            counts = with_fitted_weights(counts, builder, [align_pair(*p) for p in data.tuning])
            build(counts, channels, folder := next(folders), slang, typed)
        for path in (*folder.iterdir(), *filter(Path.exists, map(base.joinpath, _KEPT_FILES))):
            shutil.copyfile(path, out / path.name)
    return set_aside


def count_steps(base: Path | None, data: UserData) -> int:
    """How many times `adapt` reports progress."""
    return 3 + 3 * (base is None) + bool(data.comments) + bool(data.tuning)


def is_ruling(pair: SentencePair) -> bool:
    """A row of one word settles how that word is written."""
    return sum(token not in MARKS for token in tokens(pair.romanized)) == 1


def _learn(
    counts: ModelCounts, data: UserData, cleaner: PairCleaner
) -> tuple[ModelCounts, dict[int, str]]:
    english = _english_only(counts)
    entries = {_key(phrase): sinhala for phrase, sinhala in data.glossary}
    rulings: dict[str, tuple[int, str]] = {}
    sentences, set_aside = {}, {}
    for index, pair in enumerate(data.pairs):
        key = _key(pair.romanized)
        if key in english and is_sinhala(pair.translated):
            entries[key] = pair.translated
        elif is_ruling(pair):
            text = part_plural(" ".join(_words(pair.transliterated or pair.translated)))
            if key in rulings and rulings[key][1] != text:
                set_aside[rulings[key][0]] = "a later row gives this word another spelling"
            rulings[key] = index, key if text.isascii() else text
        else:
            sentences[index] = pair

    def cleaned(references: Iterable[str]) -> list[CleanPair | None]:
        typed = (pair.romanized for pair in sentences.values())
        return cleaner.clean([*map(align_pair, typed, references, repeat(english))])

    results = cleaned(pair.transliterated or pair.translated for pair in sentences.values())
    for index, result in zip(sentences, results, strict=True):
        if result is None:
            set_aside[index] = "its two sides do not match word for word"
        elif overruled := [
            key
            for key, text in word_pairs([result.pair])
            if key in rulings and rulings[key][1] != text
        ]:
            set_aside[index] = f"a row of one word rules otherwise on `{overruled[0]}`"
    clean = [r for i, r in zip(sentences, results, strict=True) if r and i not in set_aside]
    if any(pair.transliterated for pair in sentences.values()):
        results = cleaned(pair.translated for pair in sentences.values())

    glossary = Glossary(counts.glossary)
    glossary.update(_consistent_entries(counts.glossary, filter(None, results)))
    borrowed = _borrowed(clean, english)
    for key, sinhala in borrowed.items():
        # It is a Sinhala word from now on, and no longer a spelling of the English one.
        glossary.update(
            (word, entry._replace(loan=tuple(loan for loan in entry.loan if loan != sinhala)))
            for word, entry in [*glossary.items()]
            if sinhala in entry.loan
        )
        rulings.setdefault(key, (-1, sinhala))
    for key, sinhala in entries.items():
        glossary[key] = GlossaryEntry((sinhala,), (sinhala,), (), _loans(glossary, key))
    settled = {key: text for key, (_, text) in rulings.items()}
    settled |= {key: key for key in entries if " " not in key}
    lines = [
        *([borrowed.get(word, word) for word in result.text] for result in clean),
        *map(tokens, [*data.text, *entries, *entries.values(), *settled.values()]),
    ]
    size = sum(map(len, lines))
    counts = replace(
        counts,
        glossary=glossary,
        taught=_taught(counts.taught, word_pairs(result.pair for result in clean), settled),
    )
    return counts.with_text(lines, _MAX_WEIGHT * size / (size + _HALF_WEIGHT_AT)), set_aside


def _words(text: str) -> list[str]:
    return [token for token in tokens(text) if token not in MARKS]


def _key(phrase: str) -> str:
    return " ".join(map(key_of, _words(phrase)))


def _loans(glossary: Glossary, key: str) -> tuple[str, ...]:
    return glossary.get(key, GlossaryEntry()).loan


def _english_only(counts: ModelCounts) -> set[str]:
    """English words and phrases, less those such as `one` that are also typed for Sinhala."""
    pairs = counts.taught + counts.decoded
    sinhala = {key for (key, text), n in pairs.items() if is_sinhala(text) and n > pairs[key, key]}
    return {*counts.english, *counts.glossary} - sinhala


def _borrowed(pairs: Sequence[CleanPair], english: set[str]) -> dict[str, str]:
    """In pairs that keep English as typed, the English words that they always spell in Sinhala."""
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        for rendering in pair.renderings:
            uses[rendering.english][rendering.text] += 1
    kept = sum(n for texts in uses.values() for text, n in texts.items() if text.isascii())
    if kept < _KEEPS_ENGLISH * sum(texts.total() for texts in uses.values()):
        return {}
    return {
        word: text
        for word, texts in uses.items()
        for text, count in texts.items()
        if word in english and is_well_formed(text) and is_house_style(count, texts.total())
    }


def _consistent_entries(
    glossary: Glossary, pairs: Iterable[CleanPair]
) -> Iterator[tuple[str, GlossaryEntry]]:
    """The English words that the pairs keep translating, or spelling out, in one way."""
    uses: defaultdict[str, list[Rendering]] = defaultdict(list)
    for pair in pairs:
        for rendering in pair.renderings:
            uses[rendering.english].append(rendering)
    for english, renderings in uses.items():
        old = glossary.get(english, GlossaryEntry())
        plain = _consistent([r.text for r in renderings if not r.absorbs_carrier])
        noun = _consistent([r.text for r in renderings if r.absorbs_carrier or r.keeps_carrier])
        if any(r.keeps_carrier and (r.text,) == noun for r in renderings):
            yield english, GlossaryEntry(plain or noun, loan=old.loan)
        elif noun or (plain and plain[0] not in (*old.plain[:1], *old.noun[:1], *old.action)):
            yield english, GlossaryEntry(plain or old.plain or noun, noun or old.noun, (), old.loan)


def _consistent(texts: Sequence[str]) -> tuple[str, ...]:
    least = max(_CONSISTENT[0], _CONSISTENT[1] * len(texts))
    return tuple(text for text, n in Counter(texts).items() if n >= least and is_sinhala(text))


def _taught(before: Pairs, new: Pairs, rulings: dict[str, str]) -> Pairs:
    taught = before + Counter({pair: _PAIR_WEIGHT * count for pair, count in new.items()})
    # A word's latest ruling replaces its earlier ones.
    for pair in [pair for pair in taught if pair[0] in rulings and taught[pair] >= RULING]:
        del taught[pair]
    for ruling in rulings.items():
        taught[ruling] = RULING
    return taught
