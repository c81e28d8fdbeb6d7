"""The functions that a change touched, and the same source with one of them emptied."""

import posixpath
from collections import Counter
from typing import NamedTuple

from tree_sitter import Node, Parser

from apm_tui.proof.emptying.functions import Function, SourceLanguage, text_of
from apm_tui.proof.emptying.python import PYTHON

__all__ = ["Function", "can_empty", "changed_functions", "changed_outside_functions", "emptied"]

_LANGUAGES = {extension: language for language in (PYTHON,) for extension in language.grammars}
_PUNCTUATION = frozenset([",", ";", "\n", "'", '"', "string_end", "line_continuation"])


class _Outline(NamedTuple):
    functions: list[tuple[str, Node]]
    rest: list[str]  # the words outside functions and imports
    imports: list[str]


def can_empty(path: str) -> bool:
    """Whether the file's language is one whose functions we can empty."""
    return posixpath.splitext(path)[1] in _LANGUAGES


def changed_functions(path: str, before: bytes, after: bytes) -> list[Function]:
    """The functions that are new or differ in more than comments and layout, the largest change first.

    Left out are tests that stand in a source file, and functions that already do nothing.
    """
    if not can_empty(path):
        return []
    language = _language(path)
    old: dict[str, list[list[str]]] = {}
    for name, node in _outline(path, before).functions:
        old.setdefault(name, []).append(_words(node, language))
    changed = []
    for name, node in _outline(path, after).functions:
        words = _words(node, language)
        if words not in old.get(name, []) and language.emptying(node):
            size = min(_distance(words, earlier) for earlier in old.get(name, [[]]))
            changed.append(Function(name, node.start_point.row + 1, size, node.start_byte))
    return sorted(changed, key=lambda function: -function.size)


def changed_outside_functions(path: str, before: bytes, after: bytes) -> bool:
    """Whether the file changed in a way that emptying can't try, such as a constant, so that it must be put back.

    A change of imports counts only where no function changed with it.
    """
    if not can_empty(path):
        return before != after
    old, new = _outline(path, before), _outline(path, after)
    if old.rest != new.rest:
        return True
    if changed_functions(path, before, after):
        return False
    language = _language(path)
    old_functions, new_functions = (sorted(_words(node, language) for _, node in each.functions) for each in (old, new))
    return sorted(old.imports) != sorted(new.imports) or old_functions != new_functions


def emptied(path: str, source: bytes, function: Function) -> bytes:
    """The source with one of its changed functions doing nothing, and returning a neutral value."""
    node = next(node for _, node in _outline(path, source).functions if node.start_byte == function.start_byte)
    for edit in sorted(_language(path).emptying(node), reverse=True):
        source = source[: edit.start] + edit.text.encode() + source[edit.end :]
    return source


def _language(path: str) -> SourceLanguage:
    return _LANGUAGES[posixpath.splitext(path)[1]]


def _outline(path: str, source: bytes) -> _Outline:
    language = _language(path)
    outline = _Outline([], [], [])
    stack = [Parser(language.grammars[posixpath.splitext(path)[1]]).parse(source).root_node]
    while stack:
        node = stack.pop()
        if "comment" in node.type or language.is_inert(node):
            continue
        if name := language.function_name(node):
            outline.functions.append((name, node))
        elif node.type in language.imports:
            outline.imports.extend(_words(node, language))
        elif _is_word(node):
            outline.rest.extend(_words(node, language))
        else:
            stack += reversed(node.children)
    return outline


def _is_word(node: Node) -> bool:
    # The text between a string's escapes is in no child of it.
    return not node.child_count or node.type == "string_content"


def _words(top: Node, language: SourceLanguage) -> list[str]:
    """The words and signs under a node, without what a formatter or a comment changes."""
    words: list[str] = []
    stack: list[Node | None] = [top]
    while stack:
        node = stack.pop()
        if node is None:
            words.append("end of block")
        elif "comment" in node.type or node.type in _PUNCTUATION or language.is_inert(node):
            continue
        elif not _is_word(node):
            # In Python only the indentation tells where a block ends.
            stack += [None] * (node.type == "block") + [*reversed(node.children)]
        elif word := text_of(node).replace("\r\n", "\n"):
            words.append(word.rstrip("'\"") if node.type == "string_start" else word)
    return words


def _distance(words: list[str], earlier: list[str]) -> int:
    new, old = Counter(words), Counter(earlier)
    return max(1, (new - old).total() + (old - new).total())
