"""Checks a data folder against inputs.toml: python -m ops.recipes.inputs DATA [PATTERN]..."""

import hashlib
import lzma
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

LIST = Path(__file__).with_suffix(".toml")
WRITTEN_CHAT = Path(__file__).with_name("singlish_data") / "chat.tsv.xz"
"""Model-written, so it is in the repository and not in the data folder."""


class FileRecord(msgspec.Struct, forbid_unknown_fields=True):
    lines: int
    sha256: str
    """Of the uncompressed content, which does not depend on the version of xz."""


class RecipeInput(msgspec.Struct, forbid_unknown_fields=True):
    origin: list[str]
    credit: str
    licence: str
    files: dict[str, FileRecord]
    columns: list[str] = []
    filters: str = ""


def listed_inputs() -> dict[str, RecipeInput]:
    """By the file's place under the data folder."""
    entries = msgspec.toml.decode(LIST.read_bytes(), type=dict[str, list[RecipeInput]])["input"]
    return {name: entry for entry in entries for name in entry.files}


def check_inputs(data: Path, *patterns: str) -> None:
    """Exit if a file is missing or has other columns, and warn of one whose content differs.

    Content that differs is no error: a file prepared again from its origin is seldom the same
    byte for byte, and still makes a model.

    Args:
        data: The data folder.
        patterns: Names in inputs.toml, with wildcards, such as `english/text/*`.
    """
    inputs = listed_inputs()
    faults = []
    for name in dict.fromkeys(_matching(patterns, inputs)):
        entry, path = inputs[name], data / name
        if not path.is_file():
            faults.append(f"{path} is missing. It comes from {'; '.join(entry.origin)}.")
            continue
        try:
            content = (lzma.decompress if path.suffix == ".xz" else bytes)(path.read_bytes())
        except lzma.LZMAError as error:
            faults.append(f"{path} is damaged: {error}.")
            continue
        header = content[: content.find(b"\n")].decode(errors="replace").strip().split("\t")
        if entry.columns and header != entry.columns:
            faults.append(f"{path} must have the columns {', '.join(entry.columns)}.")
        elif hashlib.sha256(content).hexdigest() != entry.files[name].sha256:
            lines = content.count(b"\n")
            print(
                f"{path} has changed, so results will differ from the published ones. "
                f"It has {lines:,} lines, and the listed file has {entry.files[name].lines:,}.",
                file=sys.stderr,
            )
    if faults:
        sys.exit("\n".join([*faults, f"{LIST} says how each file is prepared."]))


def _matching(patterns: tuple[str, ...], inputs: dict[str, RecipeInput]) -> Iterator[str]:
    for pattern in patterns:
        if not (names := [name for name in inputs if fnmatchcase(name, pattern)]):
            sys.exit(f"{LIST} lists no {pattern}.")
        yield from names


if __name__ == "__main__":
    check_inputs(Path(sys.argv[1]), *sys.argv[2:] or ["*"])
