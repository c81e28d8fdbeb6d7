"""Bus files: what each one hands over, if anything."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from posixpath import basename, dirname

from apm_tui.documents.document import Document, Field, evened, split_field
from apm_tui.documents.files import Files
from apm_tui.documents.status_words import claim_of
from apm_tui.documents.tree import Node
from apm_tui.documents.yaml_tree import read_yaml
from apm_tui.model import Place
from apm_tui.support.plain import digest, one_line, unmarked
from apm_tui.workflows.apm.logs import attempt_in_file_name, id_in_file_name
from apm_tui.workflows.apm.task_ids import TASK_WORD, ids_in, joined_ids, named_id, slug

KINDS = ("task", "report", "handoff")

# As a label. In "Follow-up emails for orders" the word only names a feature.
_FOLLOW_UP = re.compile(
    r"follow.?up(?: ?(?:task|prompt|#?\d|(?:for|to|on) (?:task|\d))| ?[:)\]–—]| - |\W*$)|[(\[]follow.?up", re.I
)
_FRONT_KEY = re.compile(r"(?:stage|task|agent|status|conversation):", re.I)
_OWN_TITLE = re.compile(rf"\W*(?:(?:apm|report|follow.?up|for|on)\W+){{0,3}}{TASK_WORD}(?: report)?\W{{0,4}}\d", re.I)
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

    @property
    def attempt(self) -> int:
        return attempt_in_file_name(self.log_path)


@dataclass(frozen=True)
class BusFile:
    document: Document
    kind: str
    items: tuple[Item, ...]
    content: str
    follow_up: bool
    is_note: bool  # hands over no task, outcome or instance
    is_idle: bool  # says itself that there is nothing
    also_names: tuple[Item, ...]

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item.id for item in self.items))


@dataclass
class Bus:
    agent: str
    has_handoff_file: bool = False
    messages: dict[str, BusFile] = field(default_factory=dict)
    strays: list[Document] = field(default_factory=list)  # other files with text, which no agent reads


def read_buses(files: Files, folder: str) -> dict[str, Bus]:
    buses: dict[str, Bus] = {}
    for path in files.folders(files.child(folder, "bus")):
        name = unicodedata.normalize("NFC", basename(path))
        bus = buses.setdefault(slug(name), Bus(name))
        bus.has_handoff_file |= files.child(path, "handoff.md") is not None
        for document in files.documents(files.files(path)):
            kind = _kind_of(document)
            if not evened(document.text).strip():
                continue
            if kind in KINDS and kind not in bus.messages:
                bus.messages[kind] = document.once(read_message)
            else:
                bus.strays.append(document)
    return buses


def _kind_of(document: Document) -> str:
    return basename(document.path).lower().removesuffix(".md")


def read_message(document: Document) -> BusFile:
    kind = _kind_of(document)
    items = () if kind == "handoff" else _items(document)
    status = document.front.get("status").text or (found.value if (found := document.field("status", last=15)) else "")
    is_idle = claim_of(status) == "none" and _IDLE.search(status.replace("_", " ")) is not None
    if not items and not status:
        is_idle = _IDLE.search(document.text[:200]) is not None
    if kind == "handoff":
        is_note = not _hands_over_instance(document)
    elif kind == "task" and not items:
        is_note = not document.section(r"^\W*(objective|(detailed )?instructions|validation criteria)")
        is_note |= is_idle and bool(status)
    else:
        is_note = not items or is_idle
    return BusFile(
        document=document,
        kind=kind,
        items=items,
        content=digest(*document.text.split()),
        follow_up=kind == "task" and (_is_follow_up(document) or any(item.attempt > 1 for item in items)),
        is_note=is_note,
        is_idle=is_idle,
        also_names=() if kind == "handoff" else _also_named(document, items),
    )


def _also_named(document: Document, items: tuple[Item, ...]) -> tuple[Item, ...]:
    """Tasks that a title, a field or a log's path gives as the subject, though the front matter does not."""
    titles = (each for each in document.headings if _OWN_TITLE.match(unmarked(each.title)))
    named = [(named_id(heading.title), heading.line) for heading in titles]
    for number, line in enumerate(document.lines[:2_000], 1):
        name, value = split_field(line) or ("", "")
        if name in ("log_path", "log", "log path"):
            named.append((id_in_file_name(unmarked(value).strip("\"'")), number))
        elif name in ("task", "task id") and number - 1 not in document.front_matter.span:
            named += [(task_id, number) for task_id in ids_in(value[:24])[:1]]
    known = {"", *(item.id for item in items)}
    return tuple(Item(task_id, "", "", document.place(line)) for task_id, line in named if task_id not in known)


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
    if found := tuple(item for block in (front, *_later_front_matter(document)) for item in _listed(document, block)):
        return tuple({item.id: item for item in found}.values())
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


def _later_front_matter(document: Document) -> Iterator[Node]:
    """A second report is sometimes added below the first. The parts of a batch are listed at its top already."""
    front = document.front_matter
    if front.data.get("tasks"):
        return
    for index in range(max(1, front.span.stop), min(len(document.lines) - 1, 2_000)):
        if document.lines[index].strip() == "---" and _FRONT_KEY.match(document.lines[index + 1]):
            block = takewhile(lambda line: line.strip() != "---", document.lines[index + 1 : index + 40])
            yield read_yaml(list(block), index + 2)[0]


def _listed(document: Document, front: Node) -> list[Item]:
    items = []
    for node in front.get("tasks").items or [front]:
        log_path = node.get("log_path").text.replace("\\", "/").removeprefix("./")
        stage = node.get("stage").text or front.get("stage").text
        stated = [*node.get("task", "task_id", "id", "tasks").texts, *node.overridden.get("task", Node()).texts]
        ids = [task_id for text in stated or [node.text] for task_id in joined_ids(stage, text)]
        status = node.get("status") or front.get("status")
        place = document.place((status or node.get("task")).line)
        for task_id in filter(None, ids or [id_in_file_name(log_path)]):
            own_log = log_path if len(ids) < 2 or id_in_file_name(log_path) == task_id else ""
            items.append(Item(task_id, one_line(status.text, 80), own_log, place))
    return items
