"""Dotted paths to the nested fields of a record, such as `after.comment.body`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

V = TypeVar("V")


@dataclass(frozen=True)
class Nesting(Generic[V]):
    """Follows paths through values of one representation, such as unparsed JSON.

    At each level, a field whose own name is the whole remaining path wins over a nested one.

    Attributes:
        unpack: The fields of a value, or None if it is not an object.
        pack: Given an object and new fields for it, the new object.
    """

    unpack: Callable[[V], Mapping[str, V] | None]
    pack: Callable[[V, dict[str, V]], V]

    def get(self, fields: Mapping[str, V], path: str) -> V | None:
        if path in fields:
            return fields[path]
        name, _, rest = path.partition(".")
        inner = self.unpack(fields[name]) if name in fields else None
        return self.get(inner, rest) if inner else None

    def without(self, fields: Mapping[str, V], path: str) -> dict[str, V]:
        """A copy that lacks the field at the path."""
        return self.replace(fields, path, None)

    def replace(self, fields: Mapping[str, V], path: str, value: V | None) -> dict[str, V]:
        """A copy in which the field at the path, if there is one, has this value."""
        copy = dict(fields)
        name, _, rest = path.partition(".")
        if path in copy and value is None:
            del copy[path]
        elif path in copy and value is not None:
            copy[path] = value
        elif name in copy and (inner := self.unpack(copy[name])):
            copy[name] = self.pack(copy[name], self.replace(inner, rest, value))
        return copy


PLAIN = Nesting[Any](lambda value: value if isinstance(value, dict) else None, lambda _, new: new)
"""For records that are ordinary dictionaries."""
