"""The tree-sitter grammars of source files. Each loads at its first use, since a project needs few of them."""

import posixpath
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

# By extension: the language, its grammar's module, and the function there.
_JAVASCRIPT = ("js", "tree_sitter_javascript", "language")
_TYPESCRIPT = ("js", "tree_sitter_typescript", "language_typescript")
_GRAMMARS = {
    ".py": ("python", "tree_sitter_python", "language"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), _JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), _TYPESCRIPT),
    ".tsx": ("js", "tree_sitter_typescript", "language_tsx"),
    ".go": ("go", "tree_sitter_go", "language"),
    ".rs": ("rust", "tree_sitter_rust", "language"),
    ".java": ("java", "tree_sitter_java", "language"),
    ".cs": ("csharp", "tree_sitter_c_sharp", "language"),
}


def language_of(path: str) -> str:
    return _GRAMMARS.get(posixpath.splitext(path)[1], ("",))[0]


def syntax_tree(path: str, source: bytes) -> Node:
    """The root of a file for which `language_of` names a language."""
    return Parser(_grammar(posixpath.splitext(path)[1])).parse(source).root_node


@cache
def _grammar(extension: str) -> Language:
    _, module, function = _GRAMMARS[extension]
    return Language(getattr(import_module(module), function)())
