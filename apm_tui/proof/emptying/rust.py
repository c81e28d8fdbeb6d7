"""Emptying a function of Rust. It returns early and keeps its body, so that denied warnings find nothing unused."""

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

_TEST_ATTRIBUTE = re.compile(r"#\[\s*(?:cfg\((?:all\()?\s*test\b|(?:\w+::)*(?:test|bench|rstest|test_case)\b)")
_DEFAULT = "Default::default()"  # for any other type; if it has none, the emptied code does not compile
_BY_TYPE = {"bool": "false", "char": "'\\0'", "f32": "0.0", "f64": "0.0", "Option": "None", "String": "String::new()"}
_BY_TYPE |= {"Vec": "Vec::new()", "Ordering": "::core::cmp::Ordering::Equal"}
_WRAPPERS = ("Box", "Rc", "Arc")
_DEEPEST = 4  # of types within types


def _function_name(node: Node) -> str:
    if node.type != "function_item":
        return ""
    owners = [
        _base_name(each.child_by_field_name("type" if each.type == "impl_item" else "name"))
        for each in ancestors(node)
        if each.type in ("impl_item", "trait_item", "mod_item", "function_item")
    ]
    return "::".join([*reversed(owners), field_text(node, "name")])


def _is_test(node: Node) -> bool:
    """Whether a node is an item for tests alone, or one of its attributes."""
    if not node.type.endswith(("_item", "_declaration", "macro_invocation")):
        return False
    item: Node | None = node
    while item and (item.type == "attribute_item" or "comment" in item.type):
        item = item.next_named_sibling
    above = item.prev_named_sibling if item else None
    while above and (above.type == "attribute_item" or "comment" in above.type):
        if _TEST_ATTRIBUTE.match(text_of(above)):
            return True
        above = above.prev_named_sibling
    return False


def _emptying(function: Node) -> list[Insertion]:
    body, result = function.child_by_field_name("body"), function.child_by_field_name("return_type")
    code = [each for each in statements(body) if each.type != "inner_attribute_item"] if body else []
    if not body or not code or text_of(result) == "!":
        return []
    if re.match(r"impl (?:\w+::)*Iterator\b", text_of(result)):
        # All its returns must have one type, which has no name.
        before, after = "{ #[allow(unused_braces)] let items = ", "; Iterator::take(items, 0) }"
        return [Insertion(body.start_byte, before), Insertion(body.end_byte, after)]
    value = "self" if _returns_its_receiver(function) else _neutral(result, function, 0)
    if len(code) == 1 and text_of(code[0]) == value:
        return []
    return [Insertion(code[0].start_byte, f"if true {{ return {value}; }} ")]


def _returns_its_receiver(function: Node) -> bool:
    """Whether it is a method of a builder."""
    receiver = re.match(r"\(\s*(&mut |&)?(?:mut )?self\s*[,)]", field_text(function, "parameters"))
    own_types = ("Self", text_of(_own_type(function)))
    return bool(receiver and field_text(function, "return_type") in [(receiver[1] or "") + own for own in own_types])


def _own_type(function: Node) -> Node | None:
    return next((each.child_by_field_name("type") for each in ancestors(function) if each.type == "impl_item"), None)


def _base_name(type_node: Node | None) -> str:
    return text_of(type_node).partition("<")[0].rpartition("::")[2].strip()


def _neutral(type_node: Node | None, function: Node, depth: int) -> str:
    """An expression of this type."""
    if type_node is None or type_node.type == "unit_type":
        return "()"
    if depth > _DEEPEST:
        return _DEFAULT
    if type_node.type == "tuple_type":
        return "(" + "".join(f"{_neutral(each, function, depth + 1)}," for each in statements(type_node)) + ")"
    if type_node.type == "reference_type":
        target = type_node.child_by_field_name("type")
        if text_of(target) == "str":
            return '""'
        is_slice = target and target.type == "array_type" and not target.child_by_field_name("length")
        return _DEFAULT if is_slice else f"Box::leak(Box::new({_neutral(target, function, depth + 1)}))"
    name, path = _base_name(type_node), text_of(type_node).partition("<")[0]
    if name.endswith("Result") or name in _WRAPPERS:
        arguments = type_node.child_by_field_name("type_arguments")
        types = [each for each in statements(arguments) if each.type != "lifetime"] if arguments else []
        if types or name == "Result":
            inner = _neutral(types[0] if types else None, function, depth + 1)
            return f"{path}::new({inner})" if name in _WRAPPERS else f"Ok({inner})"
    if re.fullmatch(r"[iu](?:\d+|size)", name):
        return "0"
    defined = _base_name(_own_type(function)) if name == "Self" else name
    return _built_from_definition(defined, path, function, depth) or _BY_TYPE.get(name, _DEFAULT)


def _built_from_definition(name: str, path: str, function: Node, depth: int) -> str:
    """A value of a struct or enum of the same file. Its own `default` may be absent, or call the emptied function."""
    root = [*ancestors(function)][-1]
    items = (each for each in descendants(root, ("function_item", "impl_item")) if each.type.endswith("_item"))
    definition = next((each for each in items if field_text(each, "name") == name), None)
    if definition is None or definition.type not in ("struct_item", "enum_item", "type_item"):
        return ""
    if definition.type == "type_item":
        return _neutral(definition.child_by_field_name("type"), function, depth + 1)
    body = definition.child_by_field_name("body")
    if definition.type == "enum_item" and body:
        variants = [each for each in body.named_children if each.type == "enum_variant"]
        if not variants:
            return ""
        simplest = min(variants, key=lambda variant: variant.child_by_field_name("body") is not None)
        path, body = f"{path}::{field_text(simplest, 'name')}", simplest.child_by_field_name("body")
    if body is None:
        return path
    if body.type == "ordered_field_declaration_list":
        values = [_neutral(each, function, depth + 1) for each in body.children_by_field_name("type")]
        return f"{path}({', '.join(values)})"
    values = [
        f"{field_text(each, 'name')}: {_neutral(each.child_by_field_name('type'), function, depth + 1)}"
        for each in body.named_children
        if each.type == "field_declaration"
    ]
    return f"{path} {{ {', '.join(values)} }}"


RUST = SourceLanguage(
    extensions=(".rs",),
    function_name=_function_name,
    emptying=_emptying,
    is_inert=_is_test,
    imports=("use_declaration",),
)
