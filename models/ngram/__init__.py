"""N-gram language models: estimated in NumPy, stored in KenLM's binary format, queried by KenLM.

Training imports `kneser_ney`, `backoff` and `trie`. Serving needs `load` alone.
"""

from pathlib import Path

import kenlm

BEGIN, END, UNKNOWN = "<s>", "</s>", "<unk>"


def load(path: Path) -> kenlm.Model:
    """Map a file that `trie.write` made. Processes that load one file share its memory."""
    config = kenlm.Config()
    config.load_method = kenlm.LoadMethod.POPULATE_OR_LAZY
    return kenlm.Model(str(path), config)
