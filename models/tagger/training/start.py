"""What a run starts from: a pretrained RoBERTa, or a tagger that is to be fine-tuned."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from tokenizers import Tokenizer

from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import BUNDLED, MANIFEST, Source, read_manifest
from nivaradi.models.tagger.forms import Forms
from nivaradi.models.tagger.labels import INSERTIONS, Action
from nivaradi.models.tagger.model import KIND, Tagger
from nivaradi.models.tagger.pieces import Pieces
from nivaradi.models.tagger.training.graph import read_graph
from nivaradi.models.tagger.training.vocabulary import trimmed
from nivaradi.models.tagger.training.weights import Weights, new_head, read_roberta

SHIPPED = "shipped"
PRETRAINED = "distilbert/distilroberta-base"
_FILES = ["model.safetensors", "tokenizer.json"]
_PIECES = 30_000


@dataclass
class Start:
    weights: Weights
    pieces: Pieces
    sources: list[Source]
    # A tagger brings these with it.
    forms: Forms | None = None
    replacements: dict[str, list[str]] = field(default_factory=dict)


def open_base(base: str, words: Counter[str]) -> Start:
    """`words` are those of the training text, to which a pretrained vocabulary is trimmed."""
    folder = BUNDLED / KIND if base == SHIPPED else Path(base)
    if (folder / MANIFEST).exists():
        tagger = Tagger(folder)
        weights, sources = read_graph(folder / "encoder.onnx"), read_manifest(folder).sources
        return Start(weights, tagger.pieces, sources, tagger.forms, tagger.replacements)
    try:
        if not folder.is_dir():
            folder = Path(snapshot_download(base, allow_patterns=_FILES))
        weights = read_roberta(folder / "model.safetensors")
        tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
    except (OSError, HFValidationError) as error:
        raise NivaradiError(f"The base model {base} cannot be read: {error}") from error
    except KeyError as error:
        raise NivaradiError(f"{base} is not a RoBERTa language model: it lacks {error}.") from error
    pieces = trimmed(tokenizer, weights.pop("pieces"), weights.pop("positions"), words, _PIECES)
    width = pieces.positions.shape[1]
    weights |= new_head("action", width, len(Action))
    weights |= new_head("insertion", 2 * width, len(INSERTIONS))
    return Start(weights, pieces, [Source(base)])
