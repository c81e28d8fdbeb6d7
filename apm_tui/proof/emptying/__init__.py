"""The functions that a change touched, and the same source with one of them emptied."""

import posixpath
from collections import Counter

from apm_tui.proof.emptying.functions import Function, SourceLanguage
from apm_tui.proof.emptying.go import GO
from apm_tui.proof.emptying.javascript import JAVASCRIPT
from apm_tui.proof.emptying.outline import Outline, OutlinedFunction, outline_of
from apm_tui.proof.emptying.python import PYTHON
from apm_tui.proof.emptying.rust import RUST
from apm_tui.proof.emptying.typescript import TYPESCRIPT
from apm_tui.support.grammars import syntax_tree
from apm_tui.support.syntax_nodes import ancestors

__all__ = ["Function", "can_empty", "changed_functions", "changed_outside_functions", "emptied"]

_LANGUAGES = {
    extension: language for language in (PYTHON, JAVASCRIPT, TYPESCRIPT, GO, RUST) for extension in language.extensions
}


def can_empty(path: str) -> bool:
    """Whether the file's language is one whose functions we can empty."""
    return posixpath.splitext(path)[1] in _LANGUAGES


def changed_functions(path: str, before: bytes, after: bytes) -> list[Function]:
    """The functions that are new or differ in more than comments and layout, the largest change first.

    Left out are tests that stand in a source file, and functions that already do nothing.
    """
    if not can_empty(path):
        return []
    old: dict[str, list[list[str]]] = {}
    for name, _, words in _outline(path, before).functions:
        old.setdefault(name, []).append(words)
    changed = []
    for name, node, words in _outline(path, after).functions:
        if words not in old.get(name, []) and _language(path).emptying(node):
            size = min(_distance(words, earlier) for earlier in old.get(name, [[]]))
            changed.append(Function(name, node.start_point.row + 1, size, node.start_byte))
    return sorted(changed, key=lambda function: -function.size)


def changed_outside_functions(path: str, before: bytes, after: bytes) -> bool:
    """Whether the file changed in a way that emptying can't try, such as a constant, so that it must be put back.

    Changed imports and removed functions count only where there is no function to empty.
    """
    if not can_empty(path):
        return before != after
    old, new = _outline(path, before), _outline(path, after)
    if old.rest != new.rest:
        return True
    if changed_functions(path, before, after):
        return False
    return sorted(old.imports) != sorted(new.imports) or _in_any_order(old.functions) != _in_any_order(new.functions)


def emptied(path: str, source: bytes, function: Function) -> bytes:
    """The source with one of its changed functions doing nothing, and returning a neutral value."""
    language = _language(path)
    first_word = syntax_tree(path, source).descendant_for_byte_range(function.start_byte, function.start_byte + 1)
    node = next(each for each in (ancestors(first_word) if first_word else ()) if language.function_name(each))
    for at, text in sorted(language.emptying(node), reverse=True):
        source = source[:at] + text.encode() + source[at:]
    return source


def _language(path: str) -> SourceLanguage:
    return _LANGUAGES[posixpath.splitext(path)[1]]


def _outline(path: str, source: bytes) -> Outline:
    return outline_of(path, source, _language(path))


def _in_any_order(functions: list[OutlinedFunction]) -> list[list[str]]:
    return sorted(function.words for function in functions)


def _distance(words: list[str], earlier: list[str]) -> int:
    new, old = Counter(words), Counter(earlier)
    return max(1, (new - old).total() + (old - new).total())
