"""Emptying a function of TypeScript, as one of JavaScript, in a way that the strictest type check accepts."""

import re

from tree_sitter import Node

from apm_tui.proof.emptying.functions import Insertion, SourceLanguage, descendants, field_text
from apm_tui.proof.emptying.javascript import FUNCTIONS, function_name, is_inert, untyped_value, with_early_return

_BY_TYPE = {
    r"boolean|\w+ is .*": "false",
    r"number": "0",
    r"string": '""',
    r"[^|(]*\[\]|(?:Readonly)?Array<[^|]*>": "[]",
    r"Record<[^|]*>": "{}",
    r"(?:Readonly)?Map<[^|]*>": "new Map()",
    r"(?:Readonly)?Set<[^|]*>": "new Set()",
}
_ALWAYS = "if (true as boolean)"  # a plain `true` would make the rest unreachable
# The checker holds every return of a constructor to setting all fields, unless it believes the return unreachable.
_LEAVE_CONSTRUCTOR = (
    f"{_ALWAYS} {{ const neverReturns: () => never = (() => {{}}) as never; neverReturns();\n// @ts-ignore\nreturn; }}"
)


def _emptying(function: Node) -> list[Insertion]:
    if function.type == "method_definition" and field_text(function, "name") == "constructor":
        return with_early_return(function, _LEAVE_CONSTRUCTOR, "undefined")
    annotation = field_text(function, "return_type").lstrip(": \n")
    if not annotation and not _returns_a_value(function):
        return with_early_return(function, f"{_ALWAYS} return;", "undefined")
    is_async = any(child.type == "async" for child in function.children)
    promised = re.fullmatch(r"Promise<(.*)>", annotation, re.DOTALL)
    value = _neutral(promised[1] if promised else annotation) or untyped_value(function)
    if promised and not is_async:
        value = f"Promise.resolve({value})"
    # `never` fits every declared type, and adds nothing to an inferred one.
    return with_early_return(function, f"{_ALWAYS} return {value} as never;", value)


def _neutral(annotation: str) -> str:
    return next((value for pattern, value in _BY_TYPE.items() if re.fullmatch(pattern, annotation, re.DOTALL)), "")


def _returns_a_value(function: Node) -> bool:
    body = function.child_by_field_name("body")
    if body is None or body.type != "statement_block":
        return True
    return any(each.type == "return_statement" and each.named_child_count for each in descendants(body, FUNCTIONS))


TYPESCRIPT = SourceLanguage(
    extensions=(".ts", ".mts", ".cts", ".tsx"),
    function_name=function_name,
    emptying=_emptying,
    is_inert=is_inert,
    imports=("import_statement",),
)
