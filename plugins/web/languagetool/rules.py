"""Maps each kind of edit to a LanguageTool rule, in a category that clients know."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from nivaradi.processors.correct.kinds import KINDS


class _Category(NamedTuple):
    id: str
    name: str
    issue_type: str


_GRAMMAR = _Category("GRAMMAR", "Grammar", "grammar")
_STYLE = _Category("STYLE", "Style", "register")
_SINGLISH = _Category("SINGLISH", "Singlish", "locale-violation")
_CATEGORIES = {
    "spelling": _Category("TYPOS", "Spelling", "misspelling"),
    "punctuation": _Category("PUNCTUATION", "Punctuation", "typographical"),
    "capitalization": _Category("CASING", "Capitalization", "typographical"),
    "shorthand": _STYLE,
    "stretch": _STYLE,
    "unicode": _Category("TYPOGRAPHY", "Typography", "characters"),
    "transliteration": _SINGLISH,
    "translation": _SINGLISH,
}


def describe_rule(kind: str) -> dict[str, Any]:
    category = _CATEGORIES.get(kind, _GRAMMAR)
    return {
        "id": _rule_id(kind),
        "description": kind.replace("_", " ").capitalize(),
        "issueType": category.issue_type,
        "category": {"id": category.id, "name": category.name},
    }


def list_rules() -> list[dict[str, str]]:
    """The built-in rules as `/v2/configinfo` gives them. The Java client takes only strings."""
    return [
        {
            "ruleId": rule["id"],
            "description": rule["description"],
            "categoryId": rule["category"]["id"],
            "categoryName": rule["category"]["name"],
            "locQualityIssueType": rule["issueType"],
        }
        | ({"isDictionaryBasedSpellingRule": "yes"} if rule["issueType"] == "misspelling" else {})
        for rule in map(describe_rule, sorted({*KINDS, *_CATEGORIES}))
    ]


def rule_filter(form: Mapping[str, str]) -> Callable[[str], bool]:
    """Whether the request's choice of rules and categories lets a kind of edit through."""

    def named(prefix: str) -> set[str]:
        lists = (form.get(f"{prefix}Rules", ""), form.get(f"{prefix}Categories", ""))
        return {name.strip() for names in lists for name in names.split(",")}

    enabled, disabled = named("enabled"), named("disabled")
    only_enabled = form.get("enabledOnly") in ("true", "yes")

    def is_wanted(kind: str) -> bool:
        names = {_rule_id(kind), _CATEGORIES.get(kind, _GRAMMAR).id}
        return not names & disabled and (not only_enabled or bool(names & enabled))

    return is_wanted


def _rule_id(kind: str) -> str:
    # Clients know a spelling rule by such an ending, and then offer "add to dictionary".
    return f"NIVARADI_{kind.upper()}_RULE"
