"""The tests of a source file."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from apm_tui.evidence.repository.tests.assertions import Assertion, assertions_in, callee
from apm_tui.evidence.repository.tests.syntax import (
    COMMON,
    Words,
    descendants,
    is_string,
    words_of,
)
from apm_tui.support.file_kinds import is_test
from apm_tui.support.grammars import language_of
from apm_tui.support.syntax_nodes import ancestors, text_of

_FUNCTIONS = ("function_definition", "function_declaration", "method_declaration", "function_item")
_MARKS = ("decorator", "attribute_item", "attribute_list", "marker_annotation", "annotation")
_IS_A_TEST = re.compile(
    r"^#\[(?:\w+::)*(?:rs|wasm_bindgen_)?test\b|^@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test\b"
    r"|^\[(?:.*, ?)?(?:\w*Fact|\w*Theory|Test|TestCase|(?:Data)?TestMethod)\b"
)
_TURNS_OFF = re.compile(
    r"^@(?:\w+\.)*(?:skip\b|xfail(?!\((?!reason|strict|\)))|expectedFailure|skip[iI]f\(\s*True|Disabled\b|Ignore\b)"
    r"|^#\[ignore|^\[.*\b(?:Ignore\b|Skip ?=)"
)
_SKIPS = re.compile(r"^(?:pytest\.(?:skip|xfail)|self\.skipTest|\w+\.Skip(?:f|Now)?|this\.skip|Assert\.Ignore)$")
_JS_TEST = re.compile(
    r"^(?:[xf]?it|x?test|specify|Deno\.test)(?:\.(?:only|skip|todo|each|concurrent|fails|fixme|\w+If))*$"
)
_FILLERS = ("test", "should", "with", "the", "when", "and", "for", "not")
_JS_OFF = re.compile(r"^x(?:it|test|describe)\b|^(?:it|test|describe)\b.*\.(?:skip|todo|fixme|only)\b|^fit$")


@dataclass(frozen=True, eq=False)
class Test:
    name: str
    path: str
    line: int
    words: Words  # of its body
    assertions: tuple[Assertion, ...]
    off: tuple[int, ...]  # the lines that turn it, or all the others, off
    node_id: int

    @cached_property
    def word_counts(self) -> Counter[str]:
        """The words of its body, but for those that any test holds."""
        return Counter(word for word in self.words if word not in COMMON)

    @cached_property
    def name_words(self) -> set[str]:
        """The words of its name by their first letters, so that "choice" is "choices"."""
        words = (word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}", self.name))
        return {word[:5] for word in words if word not in _FILLERS}


def tests_in(path: str, root: Node) -> Iterator[Test]:
    language = language_of(path)
    if not is_test(path) and language != "rust":
        return
    is_junit_3 = language == "java" and "extends TestCase" in text_of(root)
    marks = (each for each in root.children if language == "python" and each.type == "expression_statement")
    file_is_off = [_line(each) for each in marks if re.match(r"pytestmark = pytest.mark.skip\b", text_of(each))]
    for node in descendants(root):
        if language == "js" and node.type == "call_expression":
            yield from _js_test(path, node)
        elif node.type in _FUNCTIONS and language != "js":
            yield from _function_test(path, node, is_junit_3, file_is_off)


def _line(node: Node) -> int:
    return node.start_point.row + 1


def _marks(node: Node) -> list[Node]:
    """A definition's decorators, attributes or annotations."""
    marks = [
        each for child in node.children for each in (child, *(child.children if child.type == "modifiers" else ()))
    ]
    earlier = node.prev_named_sibling
    while earlier is not None and (earlier.type in ("decorator", "attribute_item") or "comment" in earlier.type):
        marks.append(earlier)
        earlier = earlier.prev_named_sibling
    return [mark for mark in marks if mark.type in _MARKS]


def _skips_in(body: Node) -> list[int]:
    """A skip under a condition is how a test names what it needs."""
    if not re.search("(?i)skip|xfail|ignore", text_of(body)):
        return []
    calls = (node for node in descendants(body) if node.type.startswith(("call", "invocation")))
    return [
        _line(call)
        for call in calls
        if _SKIPS.match(callee(call))
        and not any(re.search("if_|case|except|catch|func_literal", outer.type) for outer in ancestors(call, body))
    ]


def _function_test(path: str, node: Node, is_junit_3: bool, file_is_off: list[int]) -> Iterator[Test]:
    language = language_of(path)
    name, body, marks = node.child_by_field_name("name"), node.child_by_field_name("body"), _marks(node)
    marked = next((mark for mark in marks if _IS_A_TEST.match(text_of(mark))), None)
    is_named_so = text_of(name).startswith({"python": "test", "go": "Test", "java": "test"}.get(language, "?"))
    is_nested = any(outer.type in _FUNCTIONS for outer in ancestors(node))
    is_helper = text_of(name) == "TestMain" or any(re.match(r"@[\w.]*fixture\b", text_of(mark)) for mark in marks)
    if language == "java" and not marked:  # JUnit 3 goes by the name
        is_named_so = is_named_so and f"public void {text_of(name)}" in text_of(node) and is_junit_3
    if name is None or body is None or not (marked or is_named_so) or is_nested or is_helper:
        return
    around = [*marks, *(mark for outer in ancestors(node) if "class" in outer.type for mark in _marks(outer))]
    off = [_line(mark) for mark in around if _TURNS_OFF.match(text_of(mark))] + _skips_in(body) + file_is_off
    words = words_of(*(mark for mark in marks if "(" in text_of(mark)), body)
    assertions = tuple(assertions_in(body, language))
    yield Test(text_of(name), path, _line(name), words, assertions, tuple(off), node.id)


def _js_test(path: str, call: Node) -> Iterator[Test]:
    arguments = call.child_by_field_name("arguments")
    given = arguments.named_children if arguments else []
    if not given or not is_string(given[0]) or not _JS_TEST.match(name := callee(call)):
        return
    if len(given) == 1 and not name.endswith("todo"):  # as in test.skip("reason") or pattern.test("text")
        return
    groups = [call, *(outer for outer in ancestors(call) if outer.type == "call_expression")]
    off = [_line(group) for group in groups if _JS_OFF.match(callee(group))] + _skips_in(given[-1])
    assertions = tuple(assertions_in(given[-1], "js"))
    words = words_of(*call.children_by_field_name("function"), *given[1:])[1:]
    yield Test(words_of(given[0])[0][1:], path, _line(call), words, assertions, tuple(off), call.id)
