"""Times a peer on the comments on standard input, in its own environment: singlish_peers.py NAME

It prints JSON: the seconds taken once loaded, and the outputs if the peer has any.
"""

import json
import sys
from collections.abc import Sequence
from functools import partial
from multiprocessing import Pool
from time import perf_counter

BERT = "google-bert/bert-base-multilingual-cased"
BATCH = 16


def siconv(comments: Sequence[str], processes: int | None = None) -> tuple[float, list[str]]:
    from siconv import singlish_to_sinhala

    with Pool(processes) as pool:
        started = perf_counter()
        outputs = pool.map(singlish_to_sinhala, comments)
        return perf_counter() - started, outputs


def bert(comments: Sequence[str]) -> tuple[float, list[str]]:
    """The encoder alone, once a comment, which is the least that rescoring with BERT can cost."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT)
    comments = sorted(comments, key=len)
    with torch.inference_mode():
        model(**tokenizer(comments[:BATCH], padding=True, return_tensors="pt"))
        started = perf_counter()
        for start in range(0, len(comments), BATCH):
            batch = comments[start : start + BATCH]
            model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))
    return perf_counter() - started, []


if __name__ == "__main__":
    peer = {"siconv": siconv, "siconv-one-core": partial(siconv, processes=1), "bert": bert}[
        sys.argv[1]
    ]
    print(json.dumps(peer(json.load(sys.stdin))))
