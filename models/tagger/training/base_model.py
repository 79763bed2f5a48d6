"""What a run starts from: a pretrained RoBERTa, or a tagger that is to be fine-tuned."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from tokenizers import Tokenizer

from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import BUNDLED, MANIFEST, Source, read_manifest
from nivaradi.models.tagger.forms import WordForms
from nivaradi.models.tagger.labels import INSERTIONS, EditTag
from nivaradi.models.tagger.model import CALIBRATION, KIND, Tagger
from nivaradi.models.tagger.subwords import Subwords
from nivaradi.models.tagger.training.export import read_graph
from nivaradi.models.tagger.training.vocabulary import trimmed
from nivaradi.models.tagger.training.weights import Weights, new_head, read_roberta

SHIPPED = "shipped"
PRETRAINED = "distilbert/distilroberta-base"
_FILES = ["model.safetensors", "tokenizer.json"]
_SUBWORDS = 30_000


@dataclass
class InitialModel:
    weights: Weights
    subwords: Subwords
    sources: list[Source]
    calibration: dict[str, float]
    # A tagger brings these with it.
    forms: WordForms | None = None
    replacements: dict[str, list[str]] = field(default_factory=dict)


def open_base(base: str, words: Counter[str]) -> InitialModel:
    """`words` are those of the training text, to which a pretrained vocabulary is trimmed."""
    folder = BUNDLED / KIND if base == SHIPPED else Path(base)
    if (folder / MANIFEST).exists():
        tagger = Tagger(folder)
        weights, sources = read_graph(folder / "encoder.onnx"), read_manifest(folder).sources
        return InitialModel(
            weights, tagger.subwords, sources, tagger.calibration, tagger.forms, tagger.replacements
        )
    try:
        if not folder.is_dir():
            folder = Path(snapshot_download(base, allow_patterns=_FILES))
        weights = read_roberta(folder / "model.safetensors")
        tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
    except (OSError, HFValidationError) as error:
        raise NivaradiError(f"The base model {base} cannot be read: {error}") from error
    except KeyError as error:
        raise NivaradiError(f"{base} is not a RoBERTa language model: it lacks {error}.") from error
    subwords = trimmed(
        tokenizer, weights.pop("subwords"), weights.pop("positions"), words, _SUBWORDS
    )
    width = subwords.positions.shape[1]
    weights |= new_head("action", width, len(EditTag))
    weights |= new_head("insertion", 2 * width, len(INSERTIONS))
    calibration = json.loads((BUNDLED / KIND / CALIBRATION).read_bytes())
    return InitialModel(weights, subwords, [Source(base)], calibration)
