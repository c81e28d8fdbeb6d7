"""Reading the nodes of a tree-sitter syntax tree."""

from tree_sitter import Node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""
