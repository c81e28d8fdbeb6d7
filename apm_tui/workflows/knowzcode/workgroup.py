"""A WorkGroup file: its phase, Change Set, todos and audit."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from apm_tui.documents.document import Document
from apm_tui.documents.status_words import state_of
from apm_tui.model import Place
from apm_tui.support.plain import one_line, unmarked
from apm_tui.workflows.knowzcode.pauses import cause_of_pause
from apm_tui.workflows.knowzcode.records import name_in

PHASES = {"1A": "Impact analysis", "1B": "Specification", "2A": "Implementation", "2B": "Audit", "3": "Finalization"}
AGENTS = dict(zip(PHASES, ("analyst", "architect", "builder", "reviewer", "closer"), strict=True))

_PHASE = re.compile(r"\W{0,6}(?:phase )?([12][AB]|3)\b(?: ?[/+&] ?([12][AB]|3)\b)?", re.I)
_PARALLEL_STAGES = {"0": "1A", "1": "1B", "2": "2A", "3": "3"}
_AUDIT = re.compile(
    r"(?:ARC|implementation) completion\W{1,8}(\d{1,3})(?:\.\d+)? ?%"
    r"|(\d{1,4})/(\d{1,4})\W{0,3}(?:(?:\w+ )?criteria|\d{1,3}%\))",
    re.I,
)


class Change(NamedTuple):
    description: str
    phase: str
    builder: str
    place: Place


class Todo(NamedTuple):
    text: str
    ticked: bool | None
    place: Place


@dataclass
class WorkGroup:
    goal: str = ""
    status: str = ""
    phase: str = ""
    phase_place: Place | None = None
    light: bool = False
    autonomous: bool = False
    pause: str = ""  # why the audit gate waits all the same
    history: dict[str, str] = field(default_factory=dict)  # each phase's latest status
    changes: dict[str, Change] = field(default_factory=dict)
    todos: list[Todo] = field(default_factory=list)
    audit: tuple[int, Place] | None = None

    @property
    def abandoned(self) -> bool:
        return self.status.lower().startswith("abandon")

    @property
    def closed(self) -> bool:
        return state_of(self.status) == "done"


def phase_in(text: str) -> str:
    return (match[2] or match[1]).upper() if (match := _PHASE.match(unmarked(text[:200]))) else ""


def audit_in(text: str) -> int | None:
    found = [
        int(percent) if percent else 100 * int(met) // max(1, int(total))
        for percent, met, total in _AUDIT.findall(text[:4_000])
    ]
    return found[-1] if found else None


def read_workgroup(document: Document) -> WorkGroup:
    def header(name: str) -> str:
        return found.value if (found := document.field(name, last=40)) else document.body(document.section(f"^{name}$"))

    group = WorkGroup(
        goal=one_line(header("primary goal") or document.title, 200),
        status=one_line(header("status"), 60),
        light=header("tier").startswith("2"),
        autonomous=unmarked(header("autonomous mode")).lower().startswith("active"),
    )
    group.pause = cause_of_pause(document)
    _read_tables(document, group)
    for heading in document.headings:
        if heading.title.lower().startswith("phase") and (phase := phase_in(heading.title)):
            group.history.setdefault(phase, "")
    stage = re.search(r"stage (\d)", header("current stage")[:200], re.I)
    stated = document.field("current phase", last=40)
    group.phase = (
        phase_in(stated.value if stated else "")
        or (stage and _PARALLEL_STAGES.get(stage[1]))
        or max(group.history, default="")
    )
    group.phase_place = document.place(stated.line if stated else 1)
    todos = document.section(r"^\W*todos?\b")
    for number, line in document.prose():
        in_todos = todos and todos.line < number <= todos.end
        if in_todos and (match := re.match(r"[-*] (?:\[([ xX])\] )?(.*)", line)):
            group.todos.append(Todo(unmarked(match[2]), match[1] != " " if match[1] else None, document.place(number)))
        if ("%" in line or "/" in line) and (percent := audit_in(line)) is not None:
            group.audit = (percent, document.place(number))
    return group


def _read_tables(document: Document, group: WorkGroup) -> None:
    for table in document.tables():
        first = table.columns[0]
        for row in table.rows:
            if "nodeid" in first.replace(" ", "") and (name := name_in(row.get(first).rpartition("/")[2])):
                description = one_line(unmarked(row.get("description", "label", "change")), 200)
                change = Change(
                    description, phase_in(row.get("phase")), one_line(row.get("builder"), 40), document.place(row.line)
                )
                group.changes.setdefault(name, change)
            elif first == "phase" and table.has("status") and (phase := phase_in(row.get("phase"))):
                group.history[phase] = one_line(unmarked(row.get("status")), 80)
