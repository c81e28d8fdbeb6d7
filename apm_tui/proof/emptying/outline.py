"""A source file as the words of each function, and the words outside them, without what a formatter changes."""

from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from apm_tui.proof.emptying.functions import SourceLanguage
from apm_tui.support.grammars import syntax_tree
from apm_tui.support.syntax_nodes import text_of

# Some of the text of these nodes is in none of their children.
_WHOLE_WORDS = ("string_content", "format_specifier")
_LAYOUT = (";", "\n", "string_end", "line_continuation")
_CLOSING = (")", "]", "}", ">")


class OutlinedFunction(NamedTuple):
    name: str
    node: Node
    words: list[str]  # without those of the named functions inside it, which are tried by themselves


class Outline(NamedTuple):
    functions: list[OutlinedFunction]
    imports: list[str]
    rest: list[str]


@lru_cache(maxsize=4)
def outline_of(path: str, source: bytes, language: SourceLanguage) -> Outline:
    outline = Outline([], [], [])
    # Each node comes with the list that its words belong to. None marks the end of a block.
    stack: list[tuple[Node | None, list[str]]] = [(syntax_tree(path, source), outline.rest)]
    while stack:
        node, words = stack.pop()
        if node is None:
            words.append("end of block")  # in Python only the indentation shows it
        elif "comment" in node.type or node.type in _LAYOUT or language.is_inert(node):
            continue
        elif not node.child_count or node.type in _WHOLE_WORDS:
            _add_word(node, words)
        else:
            if name := language.function_name(node):
                outline.functions.append(OutlinedFunction(name, node, words := []))
            elif node.type in language.imports and words is outline.rest:
                words = outline.imports
            if node.type == "block":
                stack.append((None, words))
            stack += ((child, words) for child in reversed(node.children))
    return outline


def _add_word(node: Node, words: list[str]) -> None:
    word = text_of(node).replace("\r\n", "\n")
    if word in _CLOSING and words[-1:] == [","]:
        # A trailing comma means nothing, unless it makes a tuple of one.
        if not (node.parent and "tuple" in node.parent.type and node.parent.named_child_count == 1):
            words.pop()
    if node.type in ("string_start", "'"):
        word = word.rstrip("'\"") + '"'
    if word:
        words.append(word)
