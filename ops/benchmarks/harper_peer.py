"""Corrects standard input line by line with Harper's first suggestions, on every core."""

import sys
from functools import cache
from multiprocessing import Pool

import harper


@cache
def linter() -> harper.Linter:
    return harper.Linter()


def correct(line: str) -> str:
    text = line.rstrip("\n")
    lints = linter().lint(text, language=harper.Language.PLAINTEXT)
    limit = len(text)
    for lint in sorted(lints, key=lambda lint: -lint.span.start):
        start, end = lint.span.start, lint.span.end
        if lint.suggestions and end <= limit:
            first = lint.suggestions[0]
            kept = end if first.kind == harper.SuggestionKind.INSERT_AFTER else start
            text, limit = text[:kept] + first.replacement_text + text[end:], start
    return text


if __name__ == "__main__":
    with Pool() as pool:
        for corrected in pool.imap(correct, sys.stdin):
            print(corrected, flush=True)
