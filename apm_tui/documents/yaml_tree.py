"""YAML to a tree: by the parser where the text is valid, else by its indentation."""

import re
from typing import TYPE_CHECKING, NamedTuple

from apm_tui.documents.tree import Node, TooDeepError
from apm_tui.support import limits
from apm_tui.support.plain import printable

if TYPE_CHECKING:
    import yaml

_FIELD = re.compile(r"""["']?(\w[\w .-]{0,80}?)["']?[ ]{0,8}:(?:\s+(.*))?$""")
_BLOCK_SCALAR = re.compile(r"[|>][+-]?\d?$")
_NULLS = ("null", "~")


class Fault(NamedTuple):
    line: int
    message: str
    unread: bool = False


def read_yaml(lines: list[str], first_line: int = 1) -> tuple[Node, Fault | None]:
    import yaml  # slow, and the dashboard's first frame is read by another process

    try:
        try:
            return _parse(lines, first_line), None
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            line = first_line + min(mark.line if mark else 0, len(lines) - 1)
            reason = getattr(error, "problem", None) or "unreadable text"
            return scan(lines, first_line), Fault(line, f"not valid YAML ({reason}); read line by line instead")
    except TooDeepError as error:
        return Node(), Fault(error.line, f"{error}; not read", unread=True)


def _parse(lines: list[str], first_line: int) -> Node:
    """Build from events, so that aliases are never expanded and depth is bounded before it costs anything."""
    import yaml

    documents = Node()
    stack: list[tuple[Node, bool]] = [(documents, False)]
    keys: list[Node | None] = [None]
    for event in yaml.parse("\n".join(lines), Loader=yaml.CBaseLoader):
        assert event.start_mark and event.end_mark
        line = first_line + min(event.start_mark.line, len(lines) - 1)  # an empty document starts past the end
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > limits.NESTING:
                raise TooDeepError(line)
            stack.append((Node(line, line), isinstance(event, yaml.MappingStartEvent)))
            keys.append(None)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            node = stack.pop()[0]
            keys.pop()
        elif isinstance(event, yaml.ScalarEvent):
            end = first_line + event.end_mark.line - (event.end_mark.column == 0)
            node = Node(line, max(line, end), _scalar(event, lines))
        elif isinstance(event, yaml.AliasEvent):
            node = Node(line, line, f"*{event.anchor}")
        else:
            continue
        parent, is_mapping = stack[-1]
        parent.end = max(parent.end, node.end)
        if not is_mapping:
            parent.items.append(node)
        elif (key := keys[-1]) is None:
            keys[-1] = node
        else:
            node.line = key.line
            parent.put(key.text, node)
            keys[-1] = None
    for later in documents.items[1:]:
        for name, value in later.fields.items():
            documents.items[0].put(name, value)
    return documents.items[0] if documents.items else Node()


def _scalar(event: "yaml.ScalarEvent", lines: list[str]) -> str:
    text = event.value
    if not event.style:
        if text in _NULLS:
            return ""
        # YAML takes the end of `Fix issue #3` for a comment; its writer did not.
        if (mark := event.end_mark) and mark.line < len(lines):
            line = lines[mark.line]
            if re.match(r" #\d", line[mark.column : mark.column + 3]):
                text += line[mark.column :]
    return printable(text).strip()


def scan(lines: list[str], first_line: int = 1) -> Node:
    """Read keys and list items by indentation alone, taking whatever follows a key as its text."""
    root = Node(first_line, first_line)
    stack: list[tuple[float, Node]] = [(-1, root)]
    in_block: Node | None = None
    more: dict[int, tuple[Node, list[str]]] = {}
    for number, raw in enumerate(lines, first_line):
        line = raw.expandtabs(2).rstrip()
        rest = line.lstrip()
        if not rest or rest[0] == "#" or line in ("---", "..."):
            continue
        indent = len(line) - len(rest)
        is_item = rest == "-" or rest.startswith("- ")
        # A list may stand at its key's own indent, so an item counts as half a step deeper.
        depth = indent + 0.5 if is_item else indent
        while stack[-1][0] >= depth:
            stack.pop()
        node = stack[-1][1]
        if node.text or node is in_block:
            more.setdefault(id(node), (node, [node.text]))[1].append(rest)
        else:
            if is_item:
                node.items.append(node := Node(number, number))
                stack.append((indent + 0.5, node))
                rest = rest[1:].lstrip()
                indent = len(line) - len(rest)
            if match := _FIELD.match(rest):
                node.put(match[1], node := Node(number, number))
                stack.append((indent, node))
                rest = match[2] or ""
            if _BLOCK_SCALAR.match(rest):
                in_block = node
            elif node is not root and not node:
                _fill(node, rest)
        if len(stack) > limits.NESTING:
            raise TooDeepError(number)
        for _, parent in stack:
            parent.end = number
    for node, parts in more.values():
        node.text = " ".join(parts).strip()
    for node, _ in more.values():
        _fill(node, node.text)
    return root


def _fill(node: Node, text: str) -> None:
    if text.startswith("[") and text.endswith("]"):
        node.text = ""
        node.items = [Node(node.line, node.end, _unquote(part)) for part in text[1:-1].split(",") if part.strip()]
    else:
        node.text = "" if text in _NULLS else _unquote(text)


def _unquote(text: str) -> str:
    text = text.strip()
    if (comment := text.find(" # ")) > 0 and " " not in text[:comment].strip():
        text = text[:comment].strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
