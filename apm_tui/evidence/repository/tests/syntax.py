"""Source files as syntax trees, and pieces of them as words that no formatter changes."""

from collections.abc import Iterator

from tree_sitter import Node

from apm_tui.support.grammars import syntax_tree
from apm_tui.support.syntax_nodes import text_of

_DEFINITIONS = ("definition", "declaration", "declarator", "_item", "_spec", "signature", "variant", "_elem")
_PUNCTUATION = frozenset(("", *"()[]{},;.:", "::", "\n", "&"))
_FUNCTION_BODIES = ("block", "statement_block")

# Words that any test holds, and that so tell none from another.
COMMON = frozenset({
    "assert", "self", "await", "async", "const", "let", "var", "def", "fn", "func", "return", "new", "=", "==", ":=",
    "=>", "!", "!=", "t", "if", "err", "nil", "expect", "toBe", "toEqual", "assertEqual", "assertEquals", "assert_eq",
    "Assert", "Equal", "assertThat", "isEqualTo", "true", "false", "True", "False",
})  # fmt: skip

Words = tuple[str, ...]


def parsed(path: str, source: str) -> Node:
    return syntax_tree(path, source.encode(errors="replace"))


def descendants(node: Node) -> Iterator[Node]:
    """The node and all within it, in the order of the source."""
    stack = [node]
    while stack:
        yield (current := stack.pop())
        stack += reversed(current.children)


def is_string(node: Node) -> bool:
    return node.is_named and node.type.endswith(("string", "string_literal", "char_literal"))


def words_of(*nodes: Node) -> Words:
    """Names, values and operators, without comments, brackets or the style of quotes."""
    words, stack = [], list(reversed(nodes))
    while stack:
        node = stack.pop()
        if "comment" in node.type:
            continue
        if is_string(node):
            words.append('"' + " ".join(text_of(node).lstrip("rbfuRBF@$#").strip("\"'`#").replace("\\", "").split()))
        elif node.child_count:
            stack += reversed(node.children)
        elif (word := text_of(node)) not in _PUNCTUATION:
            words.append(word)
    return tuple(words)


def defined_in(root: Node, but: set[int]) -> set[str]:
    """What a file offers to others: its functions, types, fields, parameters and texts. `but` holds ids of nodes."""
    names, stack = set(), [(root, False)]
    while stack:
        node, is_local = stack.pop()
        if node.id in but:
            continue
        if is_string(node):
            names |= {word for word in words_of(node) if len(word) > 4}
        elif node.type in ("parameters", "typed_parameter", "default_parameter", "typed_default_parameter"):
            names |= {text_of(child) for child in node.named_children[:1] if child.type == "identifier"}
        elif node.type in ("assignment", "pair") and not is_local:
            names.add(text_of(node.named_children[0]))
        elif node.type.endswith(_DEFINITIONS) and not is_local:
            names.add(text_of(node.child_by_field_name("name")))
        is_body = node.type in _FUNCTION_BODIES and node.parent is not None and "class" not in node.parent.type
        stack += ((child, is_local or is_body) for child in node.named_children)
    return {name for name in names if len(name) > 2}
