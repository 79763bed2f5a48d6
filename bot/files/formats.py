"""The file formats, and the endings that name them."""

from enum import StrEnum
from pathlib import Path

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.lines import COMPRESSORS


class Format(StrEnum):
    TEXT = "text"
    CSV = "CSV"
    TSV = "TSV"
    JSONL = "JSON Lines"
    XLSX = "a workbook"
    PARQUET = "Parquet"
    SRT = "SRT subtitles"
    WEBVTT = "WebVTT subtitles"
    # These have no ending of their own. `detect_format` tells them by their content.
    JSON_ARRAY = "a JSON array"
    TELEGRAM = "a Telegram export"
    WHATSAPP = "a WhatsApp export"


SUBTITLES = (Format.SRT, Format.WEBVTT)
CHAT_EXPORTS = (Format.TELEGRAM, Format.WHATSAPP)
DOCUMENTS = (*SUBTITLES, *CHAT_EXPORTS)
"""Formats with no place for a new column. They are written back with their text replaced."""

_ENDINGS = {
    ".csv": Format.CSV,
    **dict.fromkeys((".tsv", ".tab"), Format.TSV),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), Format.JSONL),
    **dict.fromkeys((".xlsx", ".xlsm"), Format.XLSX),
    **dict.fromkeys((".parquet", ".parq", ".pq"), Format.PARQUET),
    ".srt": Format.SRT,
    ".vtt": Format.WEBVTT,
}
_UNSUPPORTED = {
    ending: advice
    for advice, endings in {
        "Use .xlsx or .csv": ".xls .xlsb .xlt .xltx .ods .numbers",
        "Use .parquet or .csv": ".arrow .avro .db .dta .duckdb .feather .h5 .hdf5 .ipc .npy .npz "
        ".orc .pickle .pkl .rds .sas7bdat .sav .sqlite .sqlite3",
        "Use .txt": ".doc .docx .epub .odp .odt .pages .pdf .ppt .pptx .rtf",
        "Use .srt or .vtt": ".ass .dfxp .sbv .ssa .sub .ttml",
        "Use the plain file, or .gz or .xz": ".7z .br .bz2 .lz4 .rar .tar .tgz .zip .zst",
    }.items()
    for ending in endings.split()
}
# Their lines can be read and written back as text, but nothing else can be turned into them.
_MARKUP = (".htm", ".html", ".sql", ".toml", ".xml", ".yaml", ".yml")


def format_of(path: Path) -> Format:
    """What a file holds, by its name: `Pairs.TSV.xz` is TSV, and any unknown ending is text."""
    ending = _ending(path)
    if advice := _UNSUPPORTED.get(ending):
        raise NivaradiError(f"{path}: {ending} is not supported. {advice}.")
    kind = _ENDINGS.get(ending, Format.TEXT)
    if kind in (Format.XLSX, Format.PARQUET) and ending != path.suffix.lower():
        raise NivaradiError(f"{path}: {kind} is compressed already. Use plain {ending}.")
    return kind


def check_writable(path: Path, source: Path | None) -> None:
    """Refuse an ending that promises a format which cannot be made from this source."""
    ending = _ending(path)
    is_copy = source is not None and _ending(source) == ending
    if ending == ".xlsm" or (ending in _MARKUP and not is_copy):
        raise NivaradiError(
            f"{path}: writing {ending} is not supported. Use .csv, .xlsx, .parquet, .jsonl or .txt."
        )


def _ending(path: Path) -> str:
    is_compressed = path.suffix.lower() in COMPRESSORS
    return (Path(path.stem) if is_compressed else path).suffix.lower()
