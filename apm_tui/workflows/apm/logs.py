"""A task log of either version: whose it is, and what it claims."""

import re
from dataclasses import dataclass
from functools import lru_cache
from posixpath import basename

from apm_tui.documents.document import Document
from apm_tui.documents.status_words import claim_of
from apm_tui.model import Log, Place, Problem
from apm_tui.support import limits
from apm_tui.support.plain import one_line, unmarked
from apm_tui.support.reuse import Origin
from apm_tui.workflows.apm.task_ids import ID, TASK_WORD, ids_in, joined_id, named_id, unpadded

_FILE_ID = re.compile(r"task[-_ ]([a-z]{0,2}\d{1,4}[a-z]?(?:[-_.][a-z]?\d{1,4}[a-z]?(?![a-z\d])){1,3})", re.I)
_TITLE_AS_PART = re.compile(r"\.[A-Za-z]\w+")
_FOLLOW_UP = re.compile(r"[._-]follow-?up[._-]?(\d{1,3})\b", re.I)
_TITLE_PREFIX = re.compile(rf"^\W*(?:(?:task|memory) log\W*)?(?:{TASK_WORD}\W{{0,3}})?(?:{ID})?\W*", re.I)
_STATUS_NAMES = ("status", "task status", "final status", "estado", "trạng thái", "状态")
_FLAGGED_SECTIONS = {
    "important_findings": ("Important Findings", r"finding|descobert|achado|hallazgo|phát hiện|发现"),
    "compatibility_issues": ("Compatibility Concerns", r"compatib|tương thích|兼容"),
}
_NOTHING = re.compile(r"\W*(?:none|n/?a|no\b|nothing|nenhum|ningun|não há|sem\b|không|无|$)", re.I)


@dataclass(frozen=True, eq=False, slots=True)
class TaskLog(Origin):
    log: Log
    place: Place  # of its status
    blank: bool  # only a template
    mismatches: tuple[tuple[str, Place], ...]  # a flag without its section, or the reverse
    empty_validation: Place | None
    problems: tuple[Problem, ...]


@lru_cache(maxsize=limits.FILE_COUNT)
def id_in_file_name(path: str) -> str:
    match = _FILE_ID.match(basename(path).strip())
    return unpadded(re.sub(r"[-_]", ".", match[1])) if match else ""


def attempt_in_file_name(path: str) -> int:
    match = _FOLLOW_UP.search(basename(path))
    return 1 + int(match[1]) if match else 1


def _task_id(path: str, stated: str) -> str:
    """By its file's name, whose title may start like a further part of the id: Task_2_4_E2E."""
    named = id_in_file_name(path)
    runs_into_title = stated and named.startswith(stated) and _TITLE_AS_PART.fullmatch(named, len(stated))
    return stated if runs_into_title or not named else named


def read_log(document: Document) -> TaskLog:
    front = document.front
    reference = front.get("task_ref", "task", "task_id").text.replace("_", ".")
    stated_id = joined_id(front.get("stage").text, reference) or named_id(document.title)
    status, line = _status(document)
    validation = document.section(r"^\W*(validation|validação|validación)\W*$")
    document.pack()
    log = Log(
        page=document.page("Log"),
        task=_task_id(document.path, stated_id) or next(iter(ids_in(reference)), ""),
        attempt=attempt_in_file_name(document.path),
        title=one_line(front.get("title").text or _TITLE_PREFIX.sub("", document.title)),
        agent=one_line(front.get("agent", "domain", "owner").text, 60),
        status=one_line(status, 80),
        claim=claim_of(status),
        claim_line=line,
        findings=front.get("important_findings").true,
        validation=document.body(validation)[:2_000],
        modified=document.modified,
    )
    result = TaskLog(
        log=log,
        place=document.place(line),
        blank=not any(text.strip() and not text.startswith("#") for _, text in document.prose()),
        mismatches=tuple(_mismatches(document)),
        empty_validation=document.place(validation.line) if validation and not document.body(validation) else None,
        problems=tuple(document.problems(document.front_matter.fault)),
    )
    document.free_lines()
    return result


def _status(document: Document) -> tuple[str, int]:
    if stated := document.front.get("status"):
        return stated.text, stated.line
    # Further down, a `Status:` is that of one step or one file, unless it closes the log.
    opening = next((heading.line for heading in document.headings[3:]), len(document.lines))
    closing = max(1, len(document.lines) - 15)
    found = document.field(*_STATUS_NAMES, last=opening)
    if found and found.value:
        return found.value, found.line
    if heading := document.section(rf"^\W*({'|'.join(_STATUS_NAMES)})\W*($|:)"):
        inline = unmarked(heading.title.partition(":")[2])
        filled = ((text, number) for number, text in document.prose(heading.line + 1, heading.end) if text.strip())
        text, number = (inline, heading.line) if inline else next(filled, ("", 1))
        if claim_of(text) != "none":
            return unmarked(text).lstrip("-* "), number
    found = document.field(*_STATUS_NAMES, first=closing)
    return (found.value, found.line) if found and claim_of(found.value) != "none" else ("", 1)


def _mismatches(document: Document) -> list[tuple[str, Place]]:
    found = []
    for name, (title, pattern) in _FLAGGED_SECTIONS.items():
        flag = document.front.get(name, name.removesuffix("s"))
        if flag.true and not flag.items and not document.section(pattern):
            found.append((f"{name} is true, but there is no {title} section", document.place(flag.line)))
        elif flag.text.lower() == "false" and (section := document.section(rf"^\W*{title}")):
            if not _NOTHING.match(document.body(section)[:80]):
                found.append((f"{name} is false, but there is a {title} section", document.place(section.line)))
    return found
