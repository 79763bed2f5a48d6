"""British spellings of American words."""

import regex

_BRITISH = [
    (regex.compile(pattern), spelling)
    for pattern, spelling in (
        (r"(?<=^(?:col|fav|hon|lab|flav|neighb|behavi|hum|harb|rum))or", "our"),
        (r"(?<=\w{3}[iy])z(?=e|ing|ation)", "s"),
        (r"(?<=^(?:cent|theat|met|lit|fib|kilomet))er(?=s?$)", "re"),
        (r"(?<=^(?:travel|cancel|label|model))(?=ed|ing|er)", "l"),
        (r"(?<=^(?:defen|offen|licen))se", "ce"),
        (r"(?<=^program)(?=s?$)", "me"),
        (r"(?<=^(?:learn|dream|burn))ed$", "t"),
        (r"^mom$", "mum"),
    )
]


def british(word: str) -> str:
    if len(word) > 2 and word.islower():
        for pattern, spelling in _BRITISH:
            word = pattern.sub(spelling, word)
    return word
