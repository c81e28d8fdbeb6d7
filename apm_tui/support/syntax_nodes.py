"""Reading the nodes of a tree-sitter syntax tree."""

from collections.abc import Iterator

from tree_sitter import Node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def ancestors(node: Node, within: Node | None = None) -> Iterator[Node]:
    """The nodes around this one, the nearest first, up to but without `within`."""
    while node.parent is not None and node.parent != within:
        node = node.parent
        yield node
