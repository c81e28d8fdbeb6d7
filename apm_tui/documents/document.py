"""One file's text, with its structure worked out on demand."""

import json
import re
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

from apm_tui.documents.front_matter import FrontMatter, find_front_matter
from apm_tui.documents.tables import Table, find_tables
from apm_tui.documents.tree import Node, from_json
from apm_tui.documents.yaml_tree import Fault, read_yaml
from apm_tui.model import Page, Place, Problem
from apm_tui.support.keys_first import give_way
from apm_tui.support.packed import pack, unpack
from apm_tui.support.plain import one_line, unmarked

T = TypeVar("T")
Given = TypeVarTuple("Given")

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_FENCE = re.compile(r"[ \t]*(?:`{3,}(?!.*`)|~{3,})")
_FIELD = re.compile(r"[\s>*+_#-]{0,12}([^\W\d_][\w ()/-]{0,40}?)[*_ ]{0,4}[:：][*_]{0,2}(.*)")


class Heading(NamedTuple):
    level: int
    title: str
    line: int
    end: int  # last line of its section, subsections included


class Field(NamedTuple):
    line: int
    value: str


def evened(text: str) -> str:
    if text.isascii():
        return text
    return _INVISIBLE.sub("", _ODD_SPACE.sub(" ", text)).replace("｜", "|")


def is_fence(line: str) -> bool:
    return ("```" in line or "~~~" in line) and _FENCE.match(line) is not None


def split_field(line: str) -> tuple[str, str] | None:
    """Read `**Name:** value`, however its colon and bold marks are arranged."""
    match = _FIELD.match(line) if ":" in line or "：" in line else None
    return (match[1].strip().lower(), match[2].strip()) if match else None


class Document:
    __slots__ = ("__dict__", "_derived", "_earlier_parts", "_parts", "content", "modified", "path")

    def __init__(self, path: str, text: str, modified: float = 0, earlier: "Document | None" = None) -> None:
        self.path = path
        self.content: str | bytes = text
        self.modified = modified
        self._derived: dict[object, tuple[object, Any]] = {}  # by function, its arguments and its result
        self._parts: dict[Hashable, Any] | None = None  # most files are logs, which have none
        self._earlier_parts: dict[Hashable, Any] | None = earlier._parts if earlier else None

    def once(self, derive: Callable[["Document", *Given], T], *given: *Given) -> T:
        """Keep a reading for as long as the file and `given` are the same."""
        give_way()
        if derive in self._derived and self._derived[derive][0] != given:
            del self._derived[derive]  # its parts serve the new reading, as those of an earlier version would
            self._earlier_parts, self._parts = self._parts, None
        if derive not in self._derived:
            self._derived[derive] = (given, derive(self, *given))
            self._earlier_parts = None
        return cast(T, self._derived[derive][1])

    def part(self, source: Hashable, read: Callable[[], T]) -> T:
        """Taken over from the file's version before if its `source` is the same, so an edit costs what it touches."""
        found: T = self.earlier_part(source) or read()
        self.keep_part(source, found)
        return found

    def earlier_part(self, source: Hashable) -> Any:
        """What was read from `source` in the file's version before, or None."""
        give_way()
        return self._earlier_parts.get(source) if self._earlier_parts else None

    def keep_part(self, source: Hashable, part: object) -> None:
        self._parts = self._parts or {}
        self._parts[source] = part

    def free_lines(self) -> None:
        """Free the split lines of a file that has been read into something smaller."""
        self.__dict__.clear()  # it holds the cached properties, and nothing else

    def pack(self) -> None:
        """For one of the many files that are read once, and seldom looked at again."""
        if isinstance(self.content, str) and not self.is_blank:
            self.content = pack(self.content)

    @property
    def text(self) -> str:
        return unpack(self.content)

    @property
    def is_blank(self) -> bool:
        return isinstance(self.content, str) and (not self.content or self.content.isspace())

    @cached_property
    def lines(self) -> list[str]:
        """To find structure in. Spaces that only look like one, and those that are invisible, are evened out."""
        return self._written_lines if self.text.isascii() else evened(self.text).split("\n")

    @cached_property
    def _written_lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def front_matter(self) -> FrontMatter:
        return find_front_matter(self.lines)

    @property
    def front(self) -> Node:
        return self.front_matter.data

    @cached_property
    def yaml(self) -> tuple[Node, Fault | None]:
        return read_yaml(self.lines)

    @cached_property
    def json(self) -> tuple[Node, Fault | None]:
        try:
            return from_json(json.loads(self.text)), None
        except json.JSONDecodeError as error:
            return Node(), Fault(error.lineno, f"not valid JSON ({error.msg})")
        except (ValueError, RecursionError) as error:
            return Node(), Fault(1, f"not read: {error}", unread=True)

    def prose(self, first: int = 1, last: int | None = None) -> Iterator[tuple[int, str]]:
        """Numbered lines outside front matter and code fences."""
        fenced, hidden = False, self.front_matter.span
        for number, line in enumerate(self.lines[first - 1 : last], first):
            give_way()
            if ("```" in line or "~~~" in line) and is_fence(line):  # a call for every line would show
                fenced = not fenced
            elif not fenced and number - 1 not in hidden:
                yield number, line

    @cached_property
    def headings(self) -> list[Heading]:
        return self.headings_from(1)

    def headings_from(self, first: int) -> list[Heading]:
        """`first` must be outside any code fence."""
        starts: list[tuple[int, str, int]] = []
        fenced, hidden = False, self.front_matter.span
        # Most lines are neither a heading nor a fence, and a large plan has tens of thousands.
        lines = enumerate(self.lines[first - 1 :], first)
        marked = ((n, line) for n, line in lines if "#" in line or "```" in line or "~~~" in line)
        for number, line in marked:
            give_way()
            if is_fence(line):
                fenced = not fenced
            elif not fenced and number - 1 not in hidden and (match := _HEADING.match(line)):
                starts.append((len(match[1]), one_line(match[2].rstrip("# \t"), 500), number))
        found, next_start = [], [len(self.lines) + 1] * 7  # of a heading of each level, or a higher one
        while starts:  # emptied on the way, or a large plan's many tuples would set off a garbage collection
            level, title, number = starts.pop()
            found.append(Heading(level, title, number, next_start[level] - 1))
            next_start[level:] = [number] * (7 - level)
        return found[::-1]

    @property
    def title(self) -> str:
        return unmarked(self.headings[0].title) if self.headings else ""

    def section(self, pattern: str) -> Heading | None:
        """The first section below the title whose heading matches."""
        below = (heading for index, heading in enumerate(self.headings) if index or heading.level > 1)
        wanted = re.compile(pattern, re.I)
        return next((heading for heading in below if wanted.search(heading.title)), None)

    def body(self, heading: Heading | None) -> str:
        return "\n".join(self.lines[heading.line : heading.end]).strip() if heading else ""

    def tables(self, within: Heading | None = None) -> list[Table]:
        return list(find_tables(self.prose(within.line, within.end) if within else self.prose()))

    def field(self, *names: str, first: int = 1, last: int | None = None) -> Field | None:
        for number, line in self.prose(first, last):
            if (pair := split_field(line)) and pair[0] in names:
                return Field(number, unmarked(pair[1]))
        return None

    def place(self, line: int) -> Place:
        quote = self.lines[line - 1] if 0 < line <= len(self.lines) else ""
        return Place(path=self.path, line=line, quote=one_line(quote))

    def locate(self, *needles: str) -> Place:
        """The line of the last needle, each sought after the one before: for data that has no line numbers."""
        position = 0
        for needle in needles:
            position = max(position, self.text.find(needle, position))
        return self.place(self.text.count("\n", 0, position) + 1)

    def excerpt(self, first: int, last: int | None) -> str:
        return "\n".join(self._written_lines[first - 1 : last])

    def page(self, label: str, first: int = 1, last: int | None = None) -> Page:
        content = self.content if first == 1 and last is None else self.excerpt(first, last)
        is_markdown = self.path.lower().endswith(".md")
        return Page(
            label=label, content=content, path=self.path, line=first, syntax="markdown" if is_markdown else "text"
        )

    def problems(self, fault: Fault | None) -> list[Problem]:
        if fault is None:
            return []
        return [Problem(path=self.path, line=fault.line, message=one_line(fault.message), unread=fault.unread)]
