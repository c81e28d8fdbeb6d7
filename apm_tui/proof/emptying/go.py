"""Emptying a function of Go. It returns early and keeps its body, so that no import becomes unused."""

import re

from tree_sitter import Node

from apm_tui.proof.emptying.functions import (
    Insertion,
    SourceLanguage,
    descendants,
    field_text,
    statements,
)
from apm_tui.support.syntax_nodes import text_of

_ZERO = r'(?:nil|0|false|"")'
_DOES_NOTHING = re.compile(rf"\{{\s*(?:return(?: {_ZERO}(?:, {_ZERO})*)?)?\s*\}}")


def _function_name(node: Node) -> str:
    if node.type not in ("function_declaration", "method_declaration"):
        return ""
    receiver = node.child_by_field_name("receiver")
    types = [text_of(each) for each in descendants(receiver) if each.type == "type_identifier"] if receiver else []
    return ".".join([*types[:1], field_text(node, "name")])


def _emptying(function: Node) -> list[Insertion]:
    body = function.child_by_field_name("body")
    if body is None or not statements(body) or _DOES_NOTHING.fullmatch(text_of(body)):
        return []
    is_one_line = body.start_point.row == body.end_point.row
    early_return = " if true { return }; " if is_one_line else "\n\tif true {\n\t\treturn\n\t}"
    if not is_one_line and statements(body)[0].start_point.row == body.start_point.row:
        early_return += "\n"
    return [*_naming_results(function), Insertion(body.start_byte + 1, early_return)]


def _naming_results(function: Node) -> list[Insertion]:
    """With named results a bare return gives zero values. A parameter may hide a type's name inside the body."""
    result = function.child_by_field_name("result")
    if result is None:
        return []
    if result.type != "parameter_list":
        return [Insertion(result.start_byte, "(_ "), Insertion(result.end_byte, ")")]
    return [Insertion(each.start_byte, "_ ") for each in statements(result) if not each.child_by_field_name("name")]


GO = SourceLanguage(
    extensions=(".go",),
    function_name=_function_name,
    emptying=_emptying,
    is_inert=lambda node: False,
    imports=("import_declaration",),
)
