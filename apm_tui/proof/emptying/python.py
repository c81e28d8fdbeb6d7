"""Emptying a function of Python. It returns early and keeps its body, so that no import becomes unused."""

import re

from tree_sitter import Node

from apm_tui.proof.emptying.functions import (
    Insertion,
    SourceLanguage,
    descendants,
    field_text,
    statements,
)
from apm_tui.support.syntax_nodes import ancestors, text_of

_BY_TYPE = {
    "bool": "False", "int": "0", "float": "0.0", "str": '""', "bytes": 'b""', "list": "[]", "sequence": "[]",
    "iterable": "[]", "collection": "[]", "dict": "{}", "mapping": "{}", "set": "set()", "frozenset": "frozenset()",
    "tuple": "()", "iterator": "iter(())",
}  # fmt: skip
# Python itself raises if these return None.
_BY_NAME = {
    "__len__": "0", "__hash__": "0", "__int__": "0", "__index__": "0", "__float__": "0.0", "__bool__": "False",
    "__str__": '""', "__repr__": '""', "__format__": '""', "__bytes__": 'b""', "__iter__": "iter(())",
}  # fmt: skip
_UNCHECKED = "# type: ignore[return-value, unused-ignore]"  # a type check in the same command must still pass
_SCOPES = ("function_definition", "class_definition", "lambda")


def _definition(node: Node) -> Node:
    """A function's decorators count as part of it."""
    return node.child_by_field_name("definition") or node


def _function_name(node: Node) -> str:
    if _definition(node).type != "function_definition":
        return ""
    if node.parent and node.parent.type == "decorated_definition":
        return ""
    owners = [field_text(each, "name") for each in ancestors(node) if each.type in _SCOPES]
    return ".".join([*reversed(owners), field_text(_definition(node), "name")])


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and [child.type for child in node.children] == ["string"]


def _emptying(node: Node) -> list[Insertion]:
    function = _definition(node)
    body = function.child_by_field_name("body")
    # The docstring stays: its examples may be tests.
    code = [each for each in statements(body) if not _is_docstring(each)] if body else []
    if not code:
        return []
    neutral = _neutral_statement(node, function)
    if len(code) == 1 and text_of(code[0]) in ("pass", "...", "return", "return None", neutral):
        return []
    before_code = (node.text or b"")[: code[0].start_byte - node.start_byte].rpartition(b"\n")[2]
    if before_code.strip():  # the body shares its line
        return [Insertion(code[0].start_byte, f"{neutral}; ")]
    return [Insertion(code[0].start_byte, f"{neutral}  {_UNCHECKED}\n{before_code.decode()}")]


def _neutral_statement(node: Node, function: Node) -> str:
    if any(each.type == "yield" for each in descendants(function, stop_at=_SCOPES)):
        decorators = " ".join(text_of(child) for child in node.children if child.type == "decorator")
        # A context manager raises unless it yields once.
        return "yield; return" if re.search(r"contextmanager|fixture", decorators) else "return"
    annotation = field_text(function, "return_type").strip("'\"")
    outer_type = annotation.partition("[")[0].rpartition(".")[2].lower()
    value = None if annotation.endswith("None") else _BY_TYPE.get(outer_type)
    value = value or _BY_NAME.get(field_text(function, "name"))
    return "return" if annotation == "None" else f"return {value}"


PYTHON = SourceLanguage(
    extensions=(".py",),
    function_name=_function_name,
    emptying=_emptying,
    is_inert=_is_docstring,
    imports=("import_statement", "import_from_statement", "future_import_statement"),
)
