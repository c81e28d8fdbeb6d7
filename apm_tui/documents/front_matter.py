"""Find a Markdown file's front matter, also where a title or a formatter has got in its way."""

import re
from itertools import pairwise
from typing import NamedTuple

from apm_tui.documents.tree import Node
from apm_tui.documents.yaml_tree import Fault, read_yaml
from apm_tui.support import limits

_KEY = re.compile(r"[A-Za-z_][\w-]{0,60}[ ]{0,8}:(\s|$)")
_KEY_AS_HEADING = re.compile(r"#{1,3} (?=[a-z_][a-z_0-9]{0,60}:(\s|$))")
_LINES_ABOVE = 4


class FrontMatter(NamedTuple):
    data: Node
    span: range  # indexes of its lines, fences included
    fault: Fault | None = None


def find_front_matter(lines: list[str]) -> FrontMatter:
    start = _opening_fence(lines)
    if start is None:
        return FrontMatter(Node(), range(0))
    block: list[str] = []
    for line in lines[start + 1 : start + 2 + limits.FRONT_MATTER_LINES]:
        if line.strip() == "---" or line.rstrip() == "...":
            data, fault = read_yaml(block, start + 2)
            return FrontMatter(data, range(start, start + len(block) + 2), fault)
        if heading := _KEY_AS_HEADING.match(line):
            line = line[heading.end() :]
        elif line.startswith("#") and block and not block[-1].strip():
            break
        block.append(line)
    if len(block) > limits.FRONT_MATTER_LINES:
        message = f"front matter is longer than the limit of {limits.FRONT_MATTER_LINES} lines; not read"
        return FrontMatter(Node(), range(0), Fault(start + 1, message, unread=True))
    block = block[: next((index for index, line in enumerate(block) if _is_prose(line)), len(block))]
    # A formatter escapes underscores once it takes the block for prose.
    data, _ = read_yaml([line.replace("\\_", "_") for line in block], start + 2)
    fault = Fault(start + 1, "front matter has no closing ---; read up to the text")
    return FrontMatter(data, range(start, start + len(block) + 1), fault)


def _is_prose(line: str) -> bool:
    return bool(line) and line[0] not in " \t-#" and not _KEY.match(line.replace("\\_", "_"))


def _opening_fence(lines: list[str]) -> int | None:
    filled = [(index, line) for index, line in enumerate(lines[:60]) if line.strip()]
    for (index, line), (_, following) in pairwise(filled[: _LINES_ABOVE + 2]):
        if line.strip() == "---":
            if _KEY.match(following.lstrip()) or _KEY_AS_HEADING.match(following):
                return index
            if index == 0 and following.startswith("# ") and _is_commented_block(lines):
                return index
    return None


def _is_commented_block(lines: list[str]) -> bool:
    return len(lines) > 2 and _KEY.match(lines[2]) is not None
