"""What the tests of files share. The stage `shout` puts every word in capitals."""

import tracemalloc

from nivaradi.bot.files import read_table
from tests.support import run_cli


def fix(*arguments, **rest):
    return run_cli("fix", *arguments, **{"pipeline__stages": "shout"} | rest)


def write(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def read(path, column=None, **rest):
    table = read_table(path, [column] if column else [], **rest)
    return table.header, table.select(column).position, [row.cells for row in table.rows]


def peak_memory(path, rows):
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_table(path).rows) == rows
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
