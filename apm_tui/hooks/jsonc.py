"""Editing JSON with comments so that every other byte stays as it is."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

Keys = Sequence[str | int]  # the way from the top of a document to one value

_LINE_END = re.compile(rb"\r\n|\r|\n")
_INDENT = re.compile(rb'[\r\n]([ \t]+)"')
_BLANKS = b" \t\r\n"
# Between these, an object is a JavaScript expression and no block.
_OPEN, _CLOSE = b"(", b"\n)"


class JsoncError(Exception):
    """The text is not a JSON object, even with comments and trailing commas allowed. The message gives the cause."""


class Jsonc:
    """A JSON object as a file holds it. Each edit returns a new one. Raises JsoncError."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self._source = _OPEN + content.removeprefix(self._mark) + _CLOSE
        self._root = Parser(Language(tree_sitter_javascript.language())).parse(self._source).root_node
        self._line_end = found[0] if (found := _LINE_END.search(content)) else b"\n"
        self._indent = found[1] if (found := _INDENT.search(content)) else b"  "
        plain = self._plain_json()
        self._is_blank = not plain.strip(" \t\r\n")
        self.value: dict[str, Any] = {} if self._is_blank else _parsed(plain)

    def with_added(self, keys: Keys, value: object, name: str | None = None) -> "Jsonc":
        """With a new last member in the array at `keys`, or under `name` in the object there."""
        if self._is_blank:
            gap = self._line_end if self.content.removeprefix(self._mark).rpartition(self._line_end)[2] else b""
            return Jsonc(self.content + gap + b"{}" + self._line_end).with_added(keys, value, name)
        container = self._node_at(keys)
        members, closing = _members(container), container.end_byte - 1
        end = len(self._source[:closing].rstrip(_BLANKS))  # after any comment, which stays beside its own member
        label = b"" if name is None else json.dumps(name).encode() + b": "
        if members and not _LINE_END.search(self._source, container.start_byte, closing):
            added = b" " + label + json.dumps(value, ensure_ascii=False).encode()
        else:
            outer = self._indent_at(container)
            is_on_own_line = members and _LINE_END.search(self._source, container.start_byte, members[-1].start_byte)
            inner = self._indent_at(members[-1]) if is_on_own_line else outer + self._indent
            end = found.start() if (found := _LINE_END.search(self._source, end, closing)) else end
            added = self._line_end + inner + label + self._laid_out(value, inner)
            if not members and not found:
                added += self._line_end + outer
        if not members:
            return self._spliced((end, end, added))
        if _comma_beside(members[-1], after=True):
            return self._spliced((end, end, added + b","))
        return self._spliced((members[-1].end_byte, members[-1].end_byte, b","), (end, end, added))

    def with_replaced(self, keys: Keys, value: object) -> "Jsonc":
        """With another value at `keys`, where there is one already."""
        node = self._node_at(keys)
        return self._spliced((node.start_byte, node.end_byte, self._laid_out(value, self._indent_at(node))))

    def without(self, keys: Keys) -> "Jsonc":
        """Without the member at `keys` and its comma. Comments in it and around it stay."""
        member = _member(self._node_at(keys[:-1]), keys[-1])
        before = self._source[: member.start_byte].rstrip(_BLANKS)
        comments = [self._source[node.start_byte : node.end_byte] for node in _walk(member) if node.type == "comment"]
        gap = self._line_end + self._indent_at(member)
        kept = b"".join(gap + comment for comment in comments)
        # A line comment would swallow whatever came to stand behind it.
        follows_comment = comments or (member.prev_sibling and member.prev_sibling.type == "comment")
        if follows_comment and not self._source[member.end_byte :].lstrip(b" \t,").startswith((b"\r", b"\n")):
            kept += gap
        edits = [(len(before), member.end_byte, kept)]
        if comma := _comma_beside(member, after=True) or _comma_beside(member, after=False):
            edits.append((comma.start_byte, comma.end_byte, b""))
        return self._spliced(*sorted(edits))

    def _plain_json(self) -> str:
        """The text with blanks for comments and trailing commas, so that an error keeps its line."""
        plain = bytearray(self._source)
        for node in _walk(self._root):
            if node.type == "comment" or _is_trailing_comma(node):
                span = slice(node.start_byte, node.end_byte)
                plain[span] = re.sub(rb"[^\r\n]", b" ", plain[span])
        try:
            return plain[len(_OPEN) : -len(_CLOSE)].decode()
        except UnicodeDecodeError as error:
            raise JsoncError("it is not UTF-8 text") from error

    def _node_at(self, keys: Keys) -> Node:
        node = next(node for node in _walk(self._root) if node.type == "object")
        if self._root.has_error:
            raise JsoncError("it is JSON, but JavaScript's grammar does not take it")
        for key in keys:
            member = _member(node, key)
            node = member if isinstance(key, int) else _members(member)[-1]
        return node

    def _indent_at(self, node: Node) -> bytes:
        line = _LINE_END.split(self._source[len(_OPEN) : node.start_byte])[-1]
        return line[: len(line) - len(line.lstrip(b" \t"))]

    def _laid_out(self, value: object, indent: bytes) -> bytes:
        text = json.dumps(value, indent=self._indent.decode(), ensure_ascii=False)
        return text.encode().replace(b"\n", self._line_end + indent)

    def _spliced(self, *edits: tuple[int, int, bytes]) -> "Jsonc":
        """Each edit is a start, an end and what replaces that span. They come in the order of the text."""
        source = self._source
        for start, end, new in reversed(edits):
            source = source[:start] + new + source[end:]
        return Jsonc(self._mark + source[len(_OPEN) : -len(_CLOSE)])


def _parsed(plain: str) -> dict[str, Any]:
    try:
        value = json.loads(plain)
    except json.JSONDecodeError as error:
        raise JsoncError(f"it is not JSON (line {error.lineno}: {error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise JsoncError("it is nested too deeply, or holds too long a number") from error
    if not isinstance(value, dict):
        raise JsoncError("it holds no JSON object")
    return value


def _walk(top: Node) -> Iterator[Node]:
    """Every node, in the order of the text."""
    waiting = [top]
    while waiting:
        yield (node := waiting.pop())
        waiting.extend(reversed(node.children))


def _members(node: Node) -> list[Node]:
    """An array's values, an object's pairs, or a pair's key and value."""
    return [child for child in node.named_children if child.type != "comment"]


def _member(container: Node, key: str | int) -> Node:
    """Of two pairs with one name, the last counts, as it does for the assistants."""
    if isinstance(key, int):
        return _members(container)[key]
    return [pair for pair in _members(container) if json.loads(pair.children[0].text or b"") == key][-1]


def _neighbour(node: Node, after: bool) -> Node | None:
    """The next or the previous sibling that is no comment."""
    sibling = node.next_sibling if after else node.prev_sibling
    while sibling and sibling.type == "comment":
        sibling = sibling.next_sibling if after else sibling.prev_sibling
    return sibling


def _comma_beside(member: Node, after: bool) -> Node | None:
    neighbour = _neighbour(member, after)
    return neighbour if neighbour and neighbour.type == "," else None


def _is_trailing_comma(node: Node) -> bool:
    if node.type != ",":
        return False
    previous, following = _neighbour(node, after=False), _neighbour(node, after=True)
    return bool(previous and previous.is_named and following and following.type in ("}", "]"))
