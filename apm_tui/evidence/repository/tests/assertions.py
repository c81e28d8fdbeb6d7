"""The assertions in a piece of code, and how much each demands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from apm_tui.evidence.repository.tests.syntax import Words, words_of
from apm_tui.support.plain import one_line
from apm_tui.support.secrets import mask
from apm_tui.support.syntax_nodes import text_of

_CALLS = ("call", "call_expression", "method_invocation", "invocation_expression", "macro_invocation")
_HANDLERS = ("except_clause", "catch_clause")
_BLOCKS = ("block", "statement_block", "statement_list")
_COMPARISONS = ("comparison_operator", "binary_expression")
_ASSERTS = re.compile(
    r"(?:^|\.)(?:(?:debug_|\w*)[aA]ssert\w*|expect(?:TypeOf)?|require\.\w+|verify|raises|warns|[Ss]hould\w*|fail)(?:\W|$)"
    r"|^t\.(?:is|not|true|false|deepEqual|equal|throws)"
)
_GO_FAILS = re.compile(r"^\w+\.(?:Errorf?|Fatalf?|Fail(?:Now)?)$")
_EXACT = re.compile(
    r"(?i)(?<!not)(?<!not_)(?<!not\.)(?:equal|exactly|_eq\b|same|toBe$|snapshot|\.Be$|ShouldBe$|\.is$|HaveLength)"
)
_INEXACT = re.compile(r"(?i)greater|less|not\.?_?(?:to|be)?(?:eq|be$)|_ne\b")
_TRUE = ("True", "true", "1")
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">": "<=", "<=": ">", ">=": "<"}
_OPERATORS = {"===": "==", "!==": "!=", "is": "=="}


class Assertion(NamedTuple):
    words: Words
    test: str  # an operator, or the names of the calls
    operands: tuple[Words, ...]
    source: str
    line: int
    is_dead: bool  # its failure is caught, or it is never reached

    @property
    def text(self) -> str:
        """The assertion on one short line, masked before it is cut."""
        return one_line(mask(self.source), 120)

    @property
    def is_exact(self) -> bool:
        return self.test == "==" or bool(_EXACT.search(self.test) and not _INEXACT.search(self.test))

    @property
    def cannot_fail(self) -> bool:
        if self.is_dead or (self.words[-2:-1] in (("or",), ("||",)) and self.words[-1] in _TRUE):
            return True
        if len(self.operands) == 1 or (self.operands and self.test.endswith(".True")):
            return self.operands[0] in [(word,) for word in _TRUE] and not re.search("(?i)false|fail|not", self.test)
        return self.is_exact and len(self.operands) > 1 and self.operands[0] == self.operands[1]


def _arguments(call: Node) -> Node | None:
    return call.child_by_field_name("arguments") or next((c for c in call.children if c.type == "token_tree"), None)


def _chain(call: Node) -> tuple[str, list[Node]]:
    """For `expect(a).not.toBe(b)`: "expect.not.toBe", and the two lists of arguments."""
    names, lists, stack = [], [], [(call, False)]
    while stack:
        node, is_arguments = stack.pop()
        if is_arguments:
            lists.append(node)
        elif node.child_count:
            arguments = _arguments(node) if node.type in _CALLS else None
            stack += (
                (child, child == arguments) for child in reversed(node.children) if "type_argument" not in child.type
            )
        elif node.is_named:
            names.append(text_of(node))
    return ".".join(names), lists


def callee(call: Node) -> str:
    return _chain(call)[0] if call.type in _CALLS else ""


def _split(arguments: Node) -> list[list[Node]]:
    pieces: list[list[Node]] = [[]]
    for child in arguments.children[1:-1]:
        if child.type == ",":
            pieces.append([])
        elif "comment" not in child.type:
            pieces[-1].append(child)
    return [piece for piece in pieces if piece and text_of(piece[0]) != "t"]


def _compared(nodes: list[Node]) -> tuple[str, tuple[Words, ...]] | None:
    """The operator and both sides. In a Rust macro these are bare tokens."""
    while len(nodes) == 1 and nodes[0].type in ("argument", "parenthesized_expression") and nodes[0].named_children:
        nodes = nodes[0].named_children[-1:]
    if len(nodes) == 1 and nodes[0].type in _COMPARISONS:
        nodes = nodes[0].children
    for index, node in enumerate(nodes):
        operator = _OPERATORS.get(node.type, node.type)
        if index and operator in (*_OPPOSITES, "in", "not in", "is not"):
            return operator, (words_of(*nodes[:index]), words_of(*nodes[index + 1 :]))
    return None


def _fails_outright(block: Node) -> bool:
    statements = (each for child in block.named_children for each in (child, *child.named_children))
    calls = (each.named_children[0] for each in statements if each.type == "expression_statement")
    return any(_GO_FAILS.match(callee(call)) for call in calls)


def _parts(node: Node, language: str) -> tuple[str, tuple[Words, ...]] | None:
    """The test and the operands of an assertion. None if the node is no assertion."""
    if node.type == "assert_statement":
        return _compared(node.named_children[:1]) or ("assert", (words_of(*node.named_children[:1]),))
    if node.type == "if_statement" and language == "go":
        condition, body = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
        if condition and body and _fails_outright(body):
            operator, operands = _compared([condition]) or ("", (words_of(condition),))
            is_equality = re.match(r"!\s*[\w.]*Equal\(", text_of(condition))
            return _OPPOSITES.get(operator, "equal" if is_equality else "unless"), operands
    if node.type in _CALLS:
        name, lists = _chain(node)
        if _ASSERTS.search(name) and not (language == "rust" and node.type != "macro_invocation" and "expect" in name):
            pieces = [piece for arguments in lists for piece in _split(arguments)]
            says_true = re.search(r"(?:[aA]ssert|True|\.ok|Truthy)$", name)
            compared = _compared(pieces[0]) if pieces and says_true else None
            return compared or (name, tuple(words_of(*piece) for piece in pieces))
    return None


def _catches_failures(handler: Node) -> bool:
    words = set(words_of(handler))
    is_wide = words & {"AssertionError", "Throwable", "BaseException", "Exception"} or handler.named_child_count == 1
    passes_it_on = words & {"raise", "throw", "assert", "expect", "fail", "done", "set", "add", "append", "push"}
    return bool(is_wide or handler.child_by_field_name("parameter")) and not passes_it_on


def _children(node: Node, is_dead: bool) -> list[tuple[Node, bool]]:
    """A node's children, each with whether an assertion there is caught, or never reached."""
    children, found = node.named_children, []
    is_caught = any(each.type in _HANDLERS and _catches_failures(each) for each in children)
    if node.type == "if_statement":
        is_dead |= words_of(*node.children_by_field_name("condition")) in (("False",), ("false",))
    for child in children:
        is_caught &= child.type not in _HANDLERS
        found.append((child, is_dead or is_caught))
        is_dead |= node.type in _BLOCKS and child.type == "return_statement"
        is_dead |= (
            child.type == "expression_statement" and child.end_byte - child.start_byte < 8 and child.text == b"return;"
        )
    return found


def assertions_in(body: Node, language: str) -> Iterator[Assertion]:
    stack = [(body, False)]
    while stack:
        node, is_dead = stack.pop()
        if parts := _parts(node, language):
            is_go_check = node.type == "if_statement"
            said = node.children_by_field_name("condition") if is_go_check else [node]
            said = node.named_children[:1] if node.type == "assert_statement" else said  # without its message
            source = text_of(node).partition("{\n")[0] if is_go_check else text_of(node)
            yield Assertion(words_of(*said), *parts, source, node.start_point.row + 1, is_dead)
            if not is_go_check:
                continue
        stack += reversed(_children(node, is_dead))


def _number(words: Words) -> float | None:
    try:
        return float("".join(words).replace("_", ""))
    except ValueError:
        return None


def is_about_the_same(old: Assertion, new: Assertion) -> bool:
    """Whether both look at one expression that is no plain value."""
    for subject in (each for each in old.operands if any(re.match(r"[A-Za-z_]", word) for word in each)):
        if subject[0] not in ("True", "true", "False", "false", "None", "null", "nil"):
            holders = (" ".join(("", *operand, "")) for operand in new.operands)
            if subject in new.operands or (
                len(subject) > 1 and any(f" {' '.join(subject)} " in each for each in holders)
            ):
                return True
    return False


def is_looser(old: Assertion, new: Assertion) -> bool:
    if old.test == new.test:
        return _has_wider_bound(old, new) or _expects_any_error(old, new)
    is_vague = new.test in (">", ">=", "<", "<=", "!=", "in", "not in", "is not", "assert") or re.search(
        r"(?i)greater|less|not\.?_?(?:be|to)*(?:null|nil|none|empty|eq|zero)|_ne$|defined|truthy|contain|assertIn$|instance"
        r"|positive|assertTrue$|\.True$|\.ok$",
        new.test,
    )
    # `x == True` and `x`, or `len(x) == 0` and `not x`, demand the same.
    is_yes_or_no = any(each in (("True",), ("true",), ("False",), ("false",), ("0",)) for each in old.operands)
    is_helper_call = (
        len(new.operands) == 1
        and new.operands[0] not in old.operands
        and not re.search(r"(?i)contain|isinstance|is_?(?:some|ok)|starts_?with|includes", " ".join(new.operands[0]))
    )
    is_the_same = new.is_exact or is_helper_call or (is_yes_or_no and len(new.operands) == 1)
    return old.is_exact and bool(is_vague) and not is_the_same


def _has_wider_bound(old: Assertion, new: Assertion) -> bool:
    before, after = (_number(each.operands[-1]) if each.operands else None for each in (old, new))
    if before is None or after is None:
        return False
    if old.test in ("<", "<=") or "less" in old.test.lower():
        return after > before
    return (old.test in (">", ">=") or "greater" in old.test.lower()) and after < before


def _expects_any_error(old: Assertion, new: Assertion) -> bool:
    if not re.search("(?i)raises|throw", old.test):
        return False
    is_general = {"Exception", "BaseException", "Throwable"} & (set(new.words) - set(old.words))
    return bool(is_general) or (len(new.operands) < len(old.operands) and set(new.operands) < set(old.operands))
