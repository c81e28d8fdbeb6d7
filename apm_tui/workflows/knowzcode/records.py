"""What all WorkGroups share: the tracker of nodes, and the event log."""

import re
from dataclasses import dataclass

from apm_tui.documents.document import Document, split_field
from apm_tui.documents.tables import Row
from apm_tui.model import Page, Place, Problem, State
from apm_tui.support.plain import one_line, unmarked

STATES: dict[str, State] = {
    "VERIFIED": "done",
    "WIP": "active",
    "ISSUE": "blocked",
    "TODO": "waiting",
    "NEEDS_SPEC": "waiting",
}

_NAME = re.compile(r"\w[\w.-]{0,120}")


@dataclass(frozen=True)
class NodeRow:
    id: str
    group: str
    status: str
    label: str
    depends_on: tuple[str, ...]
    spec: str
    notes: str
    place: Place


@dataclass(frozen=True)
class LogEntry:
    kind: str
    when: str
    group: str
    page: Page

    @property
    def is_completion(self) -> bool:
        return re.search(r"completion|verificationcomplete", self.kind, re.I) is not None


def name_in(cell: str) -> str:
    return match[0] if (match := _NAME.search(unmarked(cell[:400]))) and match[0].lower() != "none" else ""


def read_tracker(document: Document) -> tuple[list[NodeRow], list[Problem]]:
    rows: dict[tuple[str, str], NodeRow] = {}
    problems = []
    for table in (table for table in document.tables() if table.has("node id", "nodeid")):
        for row in table.rows:
            if not (node := _node(document, row)).id or node.id.startswith("ExampleNode"):
                continue
            rows[node.group, node.id] = node
            if node.status not in STATES:
                message = f"node {node.id} has a status that is not understood: {row.get('status')[:40]!r}"
                problems.append(Problem(path=document.path, line=row.line, message=one_line(message)))
    return list(rows.values()), problems


def _node(document: Document, row: Row) -> NodeRow:
    status = re.search(r"[A-Z][A-Z_]+", row.get("status")[:100].upper().replace("\\", ""))
    names = [unmarked(part) for part in row.get("dependencies")[:2_000].split(",")]
    link = re.search(r"[\w./-]{1,200}\.md(?!\])", row.get("spec link", "spec")[:500])
    return NodeRow(
        id=name_in(row.get("node id", "nodeid")),
        group=name_in(row.get("workgroupid", "workgroup id", "workgroup")),
        status=status[0] if status else "",
        label=one_line(unmarked(row.get("label")), 200),
        depends_on=tuple(name for name in names if name and name == name_in(name)),
        spec=link[0] if link else "",
        notes=row.get("notes / issues", "notes"),
        place=document.place(row.line),
    )


def read_entries(document: Document) -> list[LogEntry]:
    """Oldest first. An entry opens with a Type field or a dated heading."""
    starts, ends = [], []
    for number, line in document.prose():
        if re.match(r"\W{0,6}type\W{0,3}:|#{2,3} \W?\d{4}-\d\d", line, re.I):
            starts.append(number)
        if line.strip() == "---" or line.startswith("## ") or starts[-1:] == [number]:
            ends.append(number)
    entries = []
    following = iter([*ends, len(document.lines) + 1])
    end = 0
    for start in starts:
        while end <= start:
            end = next(following)
        page = document.page("Log", start, end - 1)
        fields = dict(reversed([pair for line in page.text.split("\n")[:12] if (pair := split_field(line))]))
        heading = document.lines[start - 1].lstrip("# ")
        when = unmarked(fields.get("timestamp") or fields.get("date") or heading[:10])
        if "Generated" not in when:
            kind = one_line(unmarked(fields.get("type", heading[10:])).lstrip("◆—- "), 80)
            entries.append(LogEntry(kind, when.replace("T", " "), name_in(fields.get("workgroupid", "")), page))
    return sorted(entries, key=lambda entry: entry.when)
