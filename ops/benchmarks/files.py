"""Runs the same messages through `nivaradi fix` in each file format, in and out.

    python -m ops.benchmarks.files FILE [--messages 10000] [--stages route] [--formats ...]

FILE has one message a line. The rate counts the CPU time of every process, less that of a run on
one message. Memory is the peak of the process that reads and writes. The output is for docs/cli.md.
"""

import argparse
import json
import resource
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

import psutil

from nivaradi.bot.files import format_of, open_output, read_lines, write_table
from tests.support import NIVARADI, environment, forget_settings

FORMATS = ("csv", "jsonl", "xlsx", "parquet", "array.json", "telegram.json", "whatsapp.txt")
FORMATS += ("srt", "vtt")
_DATE, _SENDER = "2026-05-01T09:15:00", "Nimal Perera"


def save(path: Path, name: str, texts: Sequence[str]) -> None:
    rows = [{"id": n, "date": _DATE, "from": _SENDER, "text": t} for n, t in enumerate(texts, 1)]
    match name:
        case "array.json":
            content = json.dumps(rows, ensure_ascii=False)
        case "telegram.json":
            for row in rows:
                row |= {
                    "type": "message",
                    "text_entities": [{"type": "plain", "text": row["text"]}],
                }
            chat = {"name": "Trip", "type": "private_group", "id": 1, "messages": rows}
            content = json.dumps(chat, ensure_ascii=False, indent=1)
        case "whatsapp.txt":
            content = "".join(f"01/05/2026, 09:15 - {_SENDER}: {text}\n" for text in texts)
        case "srt" | "vtt":
            timing = "00:00:01,000 --> 00:00:02,000"
            content = "WEBVTT\n\n" if name == "vtt" else ""
            timing = timing.replace(",", ".") if name == "vtt" else timing
            content += "".join(f"{row['id']}\n{timing}\n{row['text']}\n\n" for row in rows)
        case _:
            with open_output(path) as file:
                cells = ([*map(str, row.values())] for row in rows)
                write_table(file, format_of(path), list(rows[0]), cells)
            return
    path.write_text(content, "utf-8")


def measure(name: str, texts: Sequence[str], settings: dict[str, str]) -> tuple[float, int]:
    """CPU seconds, and peak resident bytes."""
    with TemporaryDirectory() as folder:
        save(source := Path(folder, f"in.{name}"), name, texts)
        command = [*NIVARADI, "fix", "-i", source, "-o", Path(folder, f"out.{name}")]
        started, peak = _children_cpu(), 0
        with psutil.Popen(command, env=environment(**settings), stderr=subprocess.PIPE) as run:
            while run.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, run.memory_info().rss)
                sleep(0.05)
            if run.returncode:
                raise SystemExit(run.stderr.read().decode())
        return _children_cpu() - started, peak


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--stages", help="With commas. By default, all.")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    arguments = parser.parse_args()
    forget_settings()
    settings = {"pipeline__stages": arguments.stages} if arguments.stages else {}
    distinct = dict.fromkeys(filter(str.strip, read_lines(arguments.file)))
    texts = list(islice(distinct, arguments.messages))
    print("| Format | Messages a CPU second | Peak memory, MB |\n|---|---|---|")
    for name in arguments.formats:
        start_up, _ = measure(name, texts[:1], settings)
        seconds, peak = measure(name, texts, settings)
        rate = len(texts) / max(seconds - start_up, 1e-3)
        print(f"| {name} | {rate:,.0f} | {peak / 1e6:.0f} |", flush=True)


if __name__ == "__main__":
    main()
