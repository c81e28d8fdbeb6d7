"""Emptying a function of JavaScript. It returns early and keeps its body, so that no name becomes unused."""

from tree_sitter import Node

from apm_tui.proof.emptying.functions import (
    Insertion,
    SourceLanguage,
    descendants,
    field_text,
    statements,
)
from apm_tui.support.plain import one_line
from apm_tui.support.syntax_nodes import ancestors, text_of

FUNCTIONS = (
    "function_declaration", "generator_function_declaration", "method_definition", "function_expression",
    "generator_function", "arrow_function",
)  # fmt: skip
_CLASSES = ("class", "class_declaration", "abstract_class_declaration")
# For each node that can give a function its name, the field that holds the name.
_NAMED_BY = {
    "variable_declarator": "name", "assignment_expression": "left", "pair": "key", "field_definition": "property",
    "public_field_definition": "name",
}  # fmt: skip
_AROUND_A_VALUE = ("parenthesized_expression", "as_expression", "satisfies_expression")
_NAME_CHARACTERS = 80


def function_name(node: Node) -> str:
    if node.type not in FUNCTIONS or not (name := _own_name(node) or _callback_name(node)):
        return ""
    owners = [_own_name(each) for each in ancestors(node) if each.type in FUNCTIONS + _CLASSES]
    return ".".join([*filter(None, reversed(owners)), name])


def _holder(node: Node) -> Node:
    return next((each for each in ancestors(node) if each.type not in _AROUND_A_VALUE), node)


def _own_name(node: Node) -> str:
    holder = _holder(node)
    if _wraps_a_module(node):
        return ""
    if name := field_text(node, "name") or (holder.type in _NAMED_BY and field_text(holder, _NAMED_BY[holder.type])):
        return one_line(name, _NAME_CHARACTERS)
    return "default" if holder.type == "export_statement" else ""


def _wraps_a_module(node: Node) -> bool:
    """Whether a function is called where it stands. Emptied, it would take all its file's functions with it."""
    holder = _holder(node)
    return holder.type == "call_expression" or field_text(holder, "property") in ("call", "apply")


def _callback_name(node: Node) -> str:
    """A callback outside any function, such as a route's handler, is named for the call that takes it."""
    holder = _holder(node)
    if holder.type != "arguments" or not holder.parent:
        return ""
    if any(each.type in FUNCTIONS and function_name(each) for each in ancestors(node)):
        return ""
    callee = holder.parent.child_by_field_name("function") or holder.parent.child_by_field_name("constructor")
    if callee is None or callee.type in (*_AROUND_A_VALUE, *FUNCTIONS) or text_of(callee) == "define":
        return ""  # the factory of a UMD or AMD module
    variable = _holder(holder.parent)
    name = field_text(variable, "name") if variable.type == "variable_declarator" else ""
    return one_line(name or f"{text_of(callee)} callback", _NAME_CHARACTERS)


def is_inert(node: Node) -> bool:
    """vitest allows tests in a source file."""
    return node.type == "if_statement" and field_text(node, "condition") == "(import.meta.vitest)"


def with_early_return(function: Node, statement: str, value: str) -> list[Insertion]:
    """Put `statement`, which returns `value`, before all that the function does."""
    body = function.child_by_field_name("body")
    if body is None:
        return []
    # A linter in the same script must not be what notices.
    guard = f" /* eslint-disable */ {statement} "
    if body.type != "statement_block":
        is_neutral = text_of(body) == value
        return [] if is_neutral else [Insertion(body.start_byte, f"{{{guard}return "), Insertion(body.end_byte, "; }")]
    code = statements(body)
    # A constructor raises unless it calls super().
    after_super = next((index + 1 for index, each in enumerate(code) if _calls_super(each)), 0)
    rest = [text_of(each).rstrip(";") for each in code[after_super:]]
    if rest in ([], ["return"], [f"return {value}"]):
        return []
    if after_super:
        return [Insertion(code[after_super - 1].end_byte, f";{guard}")]
    return [Insertion(body.start_byte + 1, guard)]


def _calls_super(statement: Node) -> bool:
    calls = (each for each in descendants(statement, stop_at=_CLASSES) if each.type == "call_expression")
    return statement.type not in _CLASSES and any(field_text(call, "function") == "super" for call in calls)


def untyped_value(function: Node) -> str:
    """A component that draws nothing returns null."""
    return "null" if any(each.type.startswith("jsx_") for each in descendants(function)) else "undefined"


def _emptying(function: Node) -> list[Insertion]:
    value = untyped_value(function)
    return with_early_return(function, f"if (true) return {value};", value)


JAVASCRIPT = SourceLanguage(
    extensions=(".js", ".jsx", ".mjs", ".cjs"),
    function_name=function_name,
    emptying=_emptying,
    is_inert=is_inert,
    imports=("import_statement",),
)
