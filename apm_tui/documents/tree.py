"""Nested data that remembers its lines. Every scalar is text, so that task 1.10 is never 1.1."""

from dataclasses import dataclass, field

from apm_tui.support import limits
from apm_tui.support.plain import printable


class TooDeepError(ValueError):
    def __init__(self, line: int) -> None:
        super().__init__(f"nested deeper than the limit of {limits.NESTING} levels")
        self.line = line


@dataclass(slots=True)
class Node:
    line: int = 1
    end: int = 1
    text: str = ""
    items: list["Node"] = field(default_factory=list)
    fields: dict[str, "Node"] = field(default_factory=dict)
    overridden: dict[str, "Node"] = field(default_factory=dict)  # earlier values of repeated keys

    def __bool__(self) -> bool:
        return bool(self.text or self.items or self.fields)

    def get(self, *names: str) -> "Node":
        """The first of these fields that has a value, else an empty node."""
        for name in names:
            if found := self.fields.get(name):
                return found
        return Node(self.line, self.line)

    def put(self, name: str, value: "Node") -> None:
        name = name.strip().lower()
        if name in self.fields:
            self.overridden[name] = self.fields[name]
        self.fields[name] = value

    @property
    def true(self) -> bool:
        return bool(self.items) or self.text.lower().startswith(("true", "yes"))

    @property
    def texts(self) -> list[str]:
        """A list's scalars; a lone scalar counts as a list of one."""
        return [node.text for node in self.items or [self] if node.text]

    def flat(self) -> str:
        """Everything below as one run of prose."""
        named = (f"{name}: {value.flat()}" for name, value in self.fields.items() if value)
        return self.text or "; ".join([*named, *(item.flat() for item in self.items)])


def from_json(value: object, depth: int = 0) -> Node:
    if depth > limits.NESTING:
        raise TooDeepError(1)
    if isinstance(value, dict):
        return Node(fields={printable(name).lower(): from_json(item, depth + 1) for name, item in value.items()})
    if isinstance(value, list):
        return Node(items=[from_json(item, depth + 1) for item in value])
    return Node(text="" if value is None else printable(str(value)).strip())
