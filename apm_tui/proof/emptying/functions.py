"""A function of a source file, and what each language must tell about its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from apm_tui.support.syntax_nodes import text_of


@dataclass(frozen=True)
class Function:
    """A function that a change added or altered."""

    name: str  # with its class or type, as in Cache.evict
    line: int
    size: int  # how many words and signs of it changed
    start_byte: int  # where it stands in the changed file


class Insertion(NamedTuple):
    """Text to add to a source file, at a byte."""

    at: int
    text: str


@dataclass(frozen=True, eq=False)
class SourceLanguage:
    extensions: tuple[str, ...]  # each has its grammar in support/grammars.py
    # The name of the function that a node defines; nothing for any other node.
    function_name: Callable[[Node], str]
    # What makes a function do nothing, and return a neutral value. Empty if it does nothing already.
    emptying: Callable[[Node], list[Insertion]]
    # Whether a node has no effect on the product: a docstring, or a test that stands in a source file.
    is_inert: Callable[[Node], bool]
    imports: tuple[str, ...]  # the types of the nodes that import


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def descendants(node: Node, stop_at: tuple[str, ...] = ()) -> Iterator[Node]:
    """What is under a node, in the order of the source, without the insides of nodes of the types in `stop_at`."""
    stack = list(reversed(node.children))
    while stack:
        yield (current := stack.pop())
        if current.type not in stop_at:
            stack += reversed(current.children)


def statements(block: Node) -> list[Node]:
    return [child for child in block.named_children if "comment" not in child.type]
