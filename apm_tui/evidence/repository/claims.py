"""The files and commits that a log says it made."""

import re
from typing import NamedTuple

from apm_tui.documents.document import Document
from apm_tui.model import Page, Place

_OUTPUT = re.compile(
    r"output|deliverables?|artifacts?|files? (?:created|modified|changed|added)|(?:created|modified|changed|new) files"
    r"|saída|arquivos|entreg|salida|archivos|đầu ra|产出|输出|交付",
    re.I,
)
# The path that a list item or a table row opens with, perhaps after a verb. Later ones are only mentioned.
_LEADING_PATH = re.compile(
    r"[\s|]{0,20}(?:[-*+]|\d{1,3}\.)?\s{0,4}(?:✅ )?"
    r"(?:\*{0,2}[^\W\d]{2,12}(?: [^\W\d]{2,12})?\*{0,2}:?\*{0,2} )?\*{0,2}"
    r"(?:`([^`\s]{3,240})`|([\w.@\[\]()*-]{1,80}(?:/[\w.@\[\]()*-]{1,80}){1,20}))"
)
_LISTED = re.compile(r"(?:(?:,? and|,) `[^`\s]{3,240}`){1,20}")
_FILE_NAME = re.compile(r"[^/]\.[a-z][a-z\d]{0,7}$")
_SOURCE_NAME = re.compile(r"\.(?:py|tsx?|jsx?|go|rs|java|kt|rb|php|cs|cpp|c|h|md|json|ya?ml|toml|sql|sh|css|html|vue)$")
_NOT_A_PATH = re.compile(r"[<>{}$=:,|…]|\.\.|^[/~@]|^www\.|^(?:node|next|vue|chart|three)\.js$", re.I)
_NOT_KEPT = re.compile(
    r"delet|remov|renam|moved|replac|exclu[ií]d|elimin|apagad|xóa|删除|移除"
    r"|temp\b|tempor|runtime|at run|generated|gerad|生成"
    r"|\bwill\b|planned|expected|optional|example|e\.g|ignored|outside|→|->"
    r"|\b(?:not|não|no se|không|chưa)\b|n't\b|^\W*(?:no|sem|sin|skipped)\b|未|没有|无需",
    re.I,
)
_COMMIT = re.compile(
    r"\bcommit(?:s|ted|ado)?\b[^\n\d]{0,24}?(?<![\w/.-])(?=[a-f]*\d)(?=\d*[a-f])([\da-f]{7,12}|[\da-f]{40})(?![\w-])",
    re.I,
)
_ELSEWHERE = re.compile(r"upstream|https?:|pinned|vendor|submodule|example|e\.g|amend|rebas|squash", re.I)


class LogClaims(NamedTuple):
    files: list[tuple[str, Place]]
    commits: list[tuple[str, Place]]


def claims_in(page: Page) -> LogClaims:
    document = Document(page.path, page.text)
    outputs = [heading for heading in document.headings if heading.level > 1 and _OUTPUT.search(heading.title)]
    in_outputs = {number for heading in outputs for number in range(heading.line, heading.end + 1)}
    files: dict[str, Place] = {}
    commits: dict[str, Place] = {}
    label = ""

    def place(number: int, line: str) -> Place:
        return Place(path=page.path, line=page.line + number - 1, quote=line.strip(" -*"))

    for number, line in document.prose():
        if "ommit" in line and not _ELSEWHERE.search(line):
            commits |= {name.lower(): place(number, line) for name in _COMMIT.findall(line)}
        if not line.strip() or number not in in_outputs:
            continue
        if not (path := _leading_path(line)):
            label = line[:200] if line.startswith("#") or line.rstrip("* ").endswith(":") else label
        elif not any(map(_NOT_KEPT.search, (label, line[:400].replace(path, "")))):
            listed = _LISTED.match(line.partition(f"{path}`")[2])
            for each in [path, *(map(_leading_path, re.findall("`[^`]+`", listed[0])) if listed else ())]:
                files.setdefault(each, place(number, line))
    files.pop("", None)
    return LogClaims(list(files.items()), list(commits.items()))


def _leading_path(line: str) -> str:
    match = _LEADING_PATH.match(line)
    path = re.sub(r"[:#]L?\d[\d-]*$", "", (match[1] or match[2].rstrip(".*")) if match else "")
    path = path.replace("\\", "/").removeprefix("./")
    is_file = (_FILE_NAME if "/" in path else _SOURCE_NAME).search(path)
    return path if is_file and not _NOT_A_PATH.search(path) else ""
