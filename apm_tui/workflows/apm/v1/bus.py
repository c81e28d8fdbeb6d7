"""Bus files: what each one hands over, if anything."""

import re
from dataclasses import dataclass, field
from posixpath import basename, dirname

from apm_tui.documents.document import Document, Field
from apm_tui.documents.files import Files
from apm_tui.documents.tree import Node
from apm_tui.model import Place
from apm_tui.support.plain import digest, one_line
from apm_tui.workflows.apm.logs import id_in_file_name
from apm_tui.workflows.apm.task_ids import ids_in, joined_id, named_id, slug

KINDS = ("task", "report", "handoff")

# As a label. In "Follow-up emails for orders" the word only names a feature.
_FOLLOW_UP = re.compile(
    r"follow.?up(?: ?(?:task|prompt|#?\d|(?:for|to|on) (?:task|\d))| ?[:)\]–—]| - |\W*$)|[(\[]follow.?up", re.I
)
_IDLE = re.compile(
    r"\b(?:idle|standby|stand.by|cleared|empty|nothing (?:queued|pending|to)|no (?:active |new |pending |open )?"
    r"(?:task|report|handoff|work)s?\b|awaiting (?:dispatch|assignment|next))",
    re.I,
)
_INSTANCE = re.compile(
    r"inst[aâ]n(?:ce|cia)\W{0,6}\d|\b(?:incoming|outgoing)\W{1,6}\d|handoff-\d+\.log|实例\W{0,3}\d"
    r"|\b(?:incoming|new|successor) (?:\w+ ){0,2}(?:instance|manager|worker)\b|\btak(?:e|ing) over\b"
    r"|\b(?:manager|worker|agent) \d\b(?!\.\d)",
    re.I,
)


@dataclass(frozen=True)
class Item:
    """One task of a message."""

    id: str
    status: str
    log_path: str
    place: Place


@dataclass(frozen=True)
class BusFile:
    document: Document
    kind: str
    items: tuple[Item, ...]
    content: str
    follow_up: bool
    is_note: bool  # hands over no task, outcome or instance

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item.id for item in self.items))


@dataclass
class Bus:
    agent: str
    has_handoff_file: bool
    messages: dict[str, BusFile] = field(default_factory=dict)


def read_buses(files: Files, folder: str) -> dict[str, Bus]:
    buses = {}
    for path in files.folders(files.child(folder, "bus")):
        bus = Bus(basename(path), files.child(path, "handoff.md") is not None)
        for kind in KINDS:
            document = files.document(files.child(path, f"{kind}.md"))
            if document and document.text.strip():
                bus.messages[kind] = document.once(read_message)
        buses[slug(bus.agent)] = bus
    return buses


def read_message(document: Document) -> BusFile:
    kind = basename(document.path).lower().removesuffix(".md")
    items = () if kind == "handoff" else _items(document)
    status = document.front.get("status").text or (found.value if (found := document.field("status", last=15)) else "")
    is_idle = _IDLE.search(status.replace("_", " ")) is not None
    if kind == "handoff":
        is_note = not _hands_over_instance(document)
    elif kind == "task" and not items:
        is_note = not document.section(r"^\W*(objective|detailed instructions|validation criteria)") or is_idle
    else:
        is_note = not items or is_idle
    return BusFile(
        document=document,
        kind=kind,
        items=items,
        content=digest(*document.text.split()),
        follow_up=kind == "task" and _is_follow_up(document),
        is_note=is_note,
    )


def _is_follow_up(document: Document) -> bool:
    titles = [heading.title for heading in document.headings if heading.level == 1] or [document.title]
    is_marked = document.front.get("follow_up", "followup").true or document.section(r"^\W*what went wrong")
    return bool(is_marked) or any(_FOLLOW_UP.search(title) for title in titles)


def _hands_over_instance(document: Document) -> bool:
    if _INSTANCE.search(document.text):
        return True
    if document.section(r"^\W*(what|files) to read") and not _IDLE.search(document.text[:200]):
        return True
    # Only Workers have been seen to keep a status board here; anything of substance from a Manager is a handoff.
    is_manager = basename(dirname(document.path)).lower() == "manager"
    return is_manager and len(document.text.split()) > 8 and not _IDLE.search(document.text[:200])


def _items(document: Document) -> tuple[Item, ...]:
    front = document.front
    listed = [_item(document, node) for node in front.get("tasks").items] or [_item(document, front)]
    if found := tuple(item for item in listed if item.id):
        return found
    stated = document.field("task", "tasks", "task reference", last=15)
    title_ids = ids_in(document.title) if named_id(document.title) or "batch" in document.title.lower() else []
    ids = title_ids[:1] if "batch" not in document.title.lower() else title_ids
    ids = ids or (ids_in(stated.value[:24])[:1] if stated else [])
    if not ids and not document.headings:
        ids = [found_id] if (found_id := named_id(document.text.lstrip()[:24])) else []
    status = document.field("status", last=20) or Field(1, "")
    if in_front := front.get("status"):
        status = Field(in_front.line, in_front.text)
    return tuple(Item(task_id, one_line(status.value, 80), "", document.place(status.line)) for task_id in ids)


def _item(document: Document, node: Node) -> Item:
    log_path = node.get("log_path").text.replace("\\", "/").removeprefix("./")
    stage = node.get("stage").text or document.front.get("stage").text
    task_id = joined_id(stage, node.get("task", "task_id", "id").text or node.text) or id_in_file_name(log_path)
    place = document.place(node.get("status", "task").line)
    return Item(task_id, one_line(node.get("status").text, 80), log_path, place)
