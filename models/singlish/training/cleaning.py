"""Keeps what can be trusted in untidy sentence pairs, by checking each word against a model.

People paraphrase, correct, misspell, and translate or spell out English. A target counts as a
transliteration only if the channel model finds that it could have been typed that way.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from nivaradi.models.singlish.candidates import key_of
from nivaradi.models.singlish.inflection import is_carrier
from nivaradi.models.singlish.lattice import FirstPass, Slot
from nivaradi.models.singlish.script import fold, is_sinhala, is_well_formed
from nivaradi.models.singlish.training.channel import SyllableChannel
from nivaradi.models.singlish.training.labels import AlignedPair, LabelledPath, label
from nivaradi.models.singlish.training.model_counts import ModelCounts
from nivaradi.models.singlish.training.orthography import part_plural

_LEAST_ODDS = 0.02
"""A target must be at least this likely to be typed so, beside the model's own choice."""
_MAX_UNEXPLAINED = 0.4
"""A pair with a greater share of words that do not match is a paraphrase, or misaligned."""


def is_house_style(count: int, uses: int) -> bool:
    """Whether a spelling is used so consistently for its word that it is meant."""
    return count >= max(3, 0.75 * uses)


class Rendering(NamedTuple):
    """What a reference has in place of an English word."""

    english: str
    text: str
    absorbs_carrier: bool
    """`price eka` became one word."""
    keeps_carrier: bool


class CleanPair(NamedTuple):
    pair: AlignedPair
    """With only the targets that can be trusted, in the model's spelling."""
    text: list[str]
    """The sentence with its English kept, and the model's choice where the target is unknown."""
    renderings: list[Rendering]


class PairCleaner:
    def __init__(
        self,
        first_pass: FirstPass,
        counts: ModelCounts,
        channel: SyllableChannel,
        local_names: Container[str] = (),
    ) -> None:
        """`local_names` are written in Sinhala script, though references may leave them."""
        self._first_pass, self._counts, self._channel = first_pass, counts, channel
        self._local_names = local_names
        self._usual = {
            fold(word): word for word in sorted(counts.sinhala, key=counts.sinhala.__getitem__)
        }

    def clean(self, pairs: Sequence[AlignedPair]) -> list[CleanPair | None]:
        """None for a pair that does not align."""
        variants: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for pair in pairs:
            for target in filter(None, pair.targets):
                variants[fold(target)][target] += 1
        house_style = {
            word
            for uses in variants.values()
            for word, count in uses.items()
            if is_house_style(count, uses.total())
        }
        untidy = [pair._replace(is_standard=False) for pair in pairs]
        return [self._clean(one, house_style) for one in label(self._first_pass, untidy)]

    def _clean(self, labelled: LabelledPath, house_style: set[str]) -> CleanPair | None:
        path, labels, pair = labelled
        targets: list[str | None] = []
        text: list[str] = []
        renderings, words, unexplained = [], 0, 0
        for slot, choice, right in zip(path.slots, path.choices, labels, strict=True):
            position, own, target = len(targets), slot.candidates[choice].text, None
            given = pair.targets[position]
            if slot.key and given and right is not None:
                target = self._target(slot, choice, given, right, house_style)
                if (
                    target
                    and is_sinhala(given)
                    and given in house_style
                    and fold(given) == fold(target)
                ):
                    target = part_plural(given)
            is_english = own.isascii() and target in (None, slot.key)
            if slot.key and given and is_english:
                renderings.append(_rendering(own, pair, position))
            # Translation drops and moves the words around English, which is no fault of the pair.
            if slot.key and not is_english and not (text and text[-1].isascii() and not given):
                words += 1
                is_excused = (
                    given == "" or (given and right is None) or slot.key in self._local_names
                )
                unexplained += target is None and not is_excused
            targets += [target, *[""] * (slot.span - 1)]
            text += (own if is_english or target is None else target).split()
        if unexplained > _MAX_UNEXPLAINED * words:
            return None
        return CleanPair(AlignedPair(pair.tokens, targets, False), text, renderings)

    def _target(
        self, slot: Slot, choice: int, given: str, right: Sequence[int], house_style: set[str]
    ) -> str | None:
        key, own = slot.key, slot.candidates[choice].text
        if given.isascii():
            # The reference may also have mended the English: `mtg` as `meeting`.
            is_kept = own.isascii() or key_of(given)[:1] == key[:1]
            return key if is_kept and key not in self._local_names else None
        if choice in right:
            return own
        if own.isascii() and self._is_english(key, own, given):
            return key
        # A new spelling of a word that the model knows is a mistake, unless it is consistent.
        if (
            not right
            and own in self._counts.sinhala
            and fold(given) not in self._usual
            and given not in house_style
        ):
            return None
        for target in self._spellings(slot, given, right):
            chance = self._channel.likelihood(key, target)
            if chance and chance >= _LEAST_ODDS * self._channel.likelihood(key, own):
                return target
        # A typo is believed of a word that references have seldom had.
        is_rare = not any(self._counts.taught[key, c.text] > 1 for c in slot.candidates)
        return slot.candidates[right[0]].text if right and is_rare and len(key) > 3 else None

    def _is_english(self, key: str, own: str, given: str) -> bool:
        """Whether the reference translated or spelt out what is rightly read as English."""
        counts = self._counts
        if given in counts.glossary.loans:
            return True
        is_also_sinhala = counts.taught[key, given] or counts.decoded[key, given] > 2
        return own in counts.english and len(key) > 2 and not is_also_sinhala

    def _spellings(self, slot: Slot, given: str, right: Sequence[int]) -> Iterator[str]:
        if right:
            yield slot.candidates[right[0]].text
        elif all(is_well_formed(w) and w not in self._counts.glossary.loans for w in given.split()):
            yield " ".join(self._usual.get(fold(w), w) for w in part_plural(given).split())


def _rendering(english: str, pair: AlignedPair, position: int) -> Rendering:
    typed, written = [*pair.tokens, ""][position + 1], [*pair.targets, None][position + 1]
    absorbs = typed.lower() in ("eka", "ek") and not written
    return Rendering(english, pair.targets[position] or "", absorbs, is_carrier(written or ""))
