"""Recognizes a line that is plainly code or SQL, although no backticks mark it."""

import re
from functools import cache

import regex

_NAME = r"[A-Za-z_$][\w$]*+"
_DOTTED = rf"{_NAME}(?:\.{_NAME})*+"
_END = r"[ \t\r]*+$"
_REST = r"[^\n]{0,1000}"
_SQL = (
    r"SELECT\ (?>[^\n]{0,300}?\ FROM)\ |INSERT\ INTO\ |DELETE\ FROM\ |UPDATE\ \S++\ SET\ "
    r"|(?:CREATE|ALTER|DROP)\ (?:TABLE|INDEX|VIEW|DATABASE)\ "
)
_SHELL_COMMANDS = (
    "apt|cd|chmod|cp|curl|docker|git|grep|kubectl|ls|mkdir|mv|npm|pip3?|python3?|rm|ssh|tar|wget"
)
_OPENINGS = (
    _SQL,
    # A clause on a line of its own.
    rf"(?:SELECT|FROM|GROUP\ BY|ORDER\ BY)\ [a-z*][\w.]*+(?:,\ ?[\w.]++)*+;?{_END}",
    r"(?:WHERE|(?:INNER\ |LEFT\ )?JOIN)\ [a-z][^\n=<>]{0,200}+[=<>]",
    rf"select\ \w++(?:,\ ?\w++)++\ from\ \w++{_END}",
    # In lower case, `select one from the list` is prose, so it takes a sign of SQL as well.
    rf"(?i:{_SQL})(?:(?<=\*\ from\ )|(?=[^\n=;(]{{0,1000}}+(?:=|;{_END}|\([\w, ]++\)\ values)))",
    rf"(?:async\ )?(?:def|function|func|fn)\ {_NAME}\ ?\(",
    rf"class\ [A-Z]\w*+(?:\([\w., ]*+\))?(?::|{_REST}\{{){_END}",
    rf"from\ {_DOTTED}\ import\ |import\ {_DOTTED}(?:\ as\ {_NAME}|;|(?<=\w\.\w+)){_END}",
    r"\#(?:include\ ?[<\"]|define\ |!/)",
    rf"for\ {_NAME}(?:,\ {_NAME})*+\ in\ {_DOTTED}(?:\([^\n:]{{0,200}}+:|:{_END})",
    rf"(?:if|elif|while)\ [^\n=<>!]{{1,200}}+[=<>!]{_REST}:{_END}",
    r"(?:if|for|while|switch)\ ?\([^\n=<>;]{0,200}+[=<>;]",
    rf"(?:const|let|var|val|int|float|double|bool|String)\ {_NAME}\ ?=",
    rf"(?:return|import|throw)\ {_REST};{_END}",
    rf"(?<=\t|\ \ )return\ \S++{_END}",
    # An assignment of something other than words, and a call with something other than words.
    rf"{_DOTTED}\ [-+]?=\ (?:[\[{{\"']|{_DOTTED}[(\[]|\S++\ [-+*/]\ \S|\S+;{_END})",
    rf"{_DOTTED}\((?:[\"']{_REST}\);?|{_REST}\);|(?<=(?:\.\w+|\bprint)\(){_REST}\)){_END}",
    rf"[\w}}][^\n{{]{{0,1000}}+(?<=\)\ ?)\{{{_END}",
    r"\[?\{\ ?\"[^\"\n]{1,100}+\":",
    rf"(?:\$\ (?:sudo\ )?|sudo\ )(?:{_SHELL_COMMANDS})\b",
    rf"(?:{_SHELL_COMMANDS})(?:\ [a-z]++)?\ (?:--?[A-Za-z]|&&)",
)
# Most messages have none of these, and a line of code always has one.
_SIGN_OF_CODE = re.compile(
    r"[=;({<*$]|:\s*$|\s-|#[d!]|[A-Z]{4} |import |sudo |select |return |&&", re.MULTILINE
)


def find_code_lines(text: str) -> list[tuple[int, int]]:
    """The start and end of each."""
    return [m.span() for m in _code_line().finditer(text)] if _SIGN_OF_CODE.search(text) else []


@cache
def _code_line() -> regex.Pattern[str]:
    return regex.compile(
        rf"^[ \t]*+\K(?=(?:{'|'.join(_OPENINGS)}))[^\r\n]++"
        # Within a line, a semicolon shows where a statement ends.
        rf"|\b(?=[SIDUCA][A-Z]{{3}})(?:{_SQL})[^\n;]{{0,300}}+;",
        regex.MULTILINE,
    )
