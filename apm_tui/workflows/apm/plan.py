"""The plan of either version: split at its headings into stages and tasks."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from apm_tui.documents.document import Document, Heading, evened, split_field
from apm_tui.documents.status_words import state_of
from apm_tui.model import Page, Place, Problem, State
from apm_tui.support.plain import unmarked
from apm_tui.workflows.apm.task_ids import ID, TASK_WORD, ids_in, slug, stage_of, unpadded
from apm_tui.workflows.protocol import Keys

STAGE_WORD = r"(?:stage|phase|fase|etapa|estágio|giai đoạn|阶段)"

_STAGE = re.compile(rf"\W{{0,6}}{STAGE_WORD} ?(\d{{1,4}}(?:\.\d{{1,3}})?[A-Za-z]?)\b(\W{{0,4}})(.*)", re.I)
_TASK = re.compile(rf"\W{{0,6}}{TASK_WORD} ?({ID})(?![\w])[\s:.–—│|\ufffd-]*(.*)", re.I)
_MEANT_AS_TASK = re.compile(rf"\W{{0,6}}{TASK_WORD} \S*\d", re.I)
_SEPARATOR = re.compile(r" [-–—|\ufffd]{1,3} | ?│ ?")
_LEGACY_AGENT = re.compile(r"Agent_\w+")
_AGENT_WORD = re.compile(r"\bagente?\b", re.I)
_STATUS_MARK = re.compile(r"\s[(\[]?[✅✔✓❌🔄⏳🚧]|\s[(\[](?=(?:COMPLETED?|DONE)[)\]])")
_DEPENDS_ON = re.compile(r"depends on\W{0,6}(.{0,400}?)(?:\*\*|\.\s|\.?$)", re.I | re.M)
_ASIDE = re.compile(r"\([^()]*\)")
_RANGE = re.compile(r"\b(\d{1,4})\.(\d{1,3}) ?(?:-|–|to|through) ?(?:Task )?\1\.(\d{1,3})\b")
_WHOLE_STAGE = re.compile(rf"{STAGE_WORD} (\d{{1,4}})\b(?!\.\d)", re.I)
_FIELDS = frozenset({"agent", "objective", "output", "validation", "guidance", "dependencies", "status"})


@dataclass(frozen=True, eq=False, slots=True, weakref_slot=True)
class PlannedTask:
    """One that an edit leaves as it was stays the same object."""

    key: str
    id: str
    stage: int  # index into Plan.stages
    page: Page
    place: Place
    title: str
    agent: str
    depends_on: tuple[str, ...]
    whole_stages: tuple[str, ...]
    objective: str
    criteria: str
    output: str
    marked: State | None  # a status written into the plan


@dataclass(eq=False)
class Plan:
    stages: list[tuple[str, str]] = field(default_factory=list)  # id and title
    entries: list[PlannedTask] = field(default_factory=list)
    workers: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    ids: frozenset[str] = frozenset()  # of its tasks


def read_plan(document: Document) -> Plan:
    plan, keys = Plan(problems=document.problems(document.front_matter.fault)), Keys()
    for table in document.tables(section) if (section := document.section(r"^\W*(worker|agents)")) else []:
        plan.workers += [name for row in table.rows if (name := slug(row.get("worker", "worker group", "agent")))]
    stage_end = 0
    for heading in document.headings:
        title = unmarked(heading.title)
        if task := _TASK.match(title):
            task_id = unpadded(task[1])
            if heading.line > stage_end and (not plan.stages or plan.stages[-1][0] != stage_of(task_id)):
                plan.stages.append((stage_of(task_id), ""))
            plan.entries.append(_entry(document, heading, plan, keys.for_id(task_id), task_id, task[2]))
        elif stage := _STAGE.match(title):
            # `## Phase 1 Dependencies` speaks about a stage; it does not open one.
            if heading.level > 1 and (stage[2].strip() or unpadded(stage[1]) not in dict(plan.stages)):
                plan.stages.append((unpadded(stage[1]), _STATUS_MARK.split(stage[3])[0].strip(" :-–—")))
                stage_end = heading.end
        elif _MEANT_AS_TASK.match(title):
            message = "this heading has no task id such as 2.1, so it is not shown as a task"
            plan.problems.append(Problem(path=document.path, line=heading.line, message=message))
    plan.entries = [_with_whole_stages(entry, plan) if entry.whole_stages else entry for entry in plan.entries]
    plan.ids = frozenset(entry.id for entry in plan.entries)
    document.free_lines()
    return plan


def _entry(document: Document, heading: Heading, plan: Plan, key: str, task_id: str, rest: str) -> PlannedTask:
    """An entry that an edit has only moved is not read again."""
    text, stage = document.excerpt(heading.line, heading.end), len(plan.stages) - 1
    entry: PlannedTask | None = document.earlier_part((text, *plan.workers))
    if entry is None or (entry.key, entry.stage, entry.page.line) != (key, stage, heading.line):
        page = Page(label="Plan", content=text, path=document.path, line=heading.line)
        place = document.place(heading.line)
        if entry is None:
            entry = _read_entry(key, task_id, stage, page, place, rest, plan.workers)
        else:
            entry = replace(entry, key=key, stage=stage, page=page, place=place)
    document.keep_part((entry.page.text, *plan.workers), entry)  # under the entry's own copy of the text
    return entry


def _read_entry(
    key: str, task_id: str, stage: int, page: Page, place: Place, rest: str, workers: list[str]
) -> PlannedTask:
    mark, fields = _STATUS_MARK.search(rest), _fields(evened(page.text))
    heading = rest[: mark.start()] if mark else rest
    title, agent = _split_agent(heading, workers)
    if named := fields.get("agent", "").partition("\n")[0].strip():
        # With an Agent field, a dash in the heading belongs to the title, unless that name follows it.
        title = title if slug(agent) == slug(named) else heading.strip()
        agent = unmarked(named) if _LEGACY_AGENT.fullmatch(unmarked(named)) else slug(named)
    needs = fields.get("dependencies") or " ".join(_DEPENDS_ON.findall(page.text[:20_000]))
    depends_on, whole_stages = _dependencies(needs)
    return PlannedTask(
        key=key,
        id=task_id,
        stage=stage,
        page=page,
        place=place,
        title=title,
        agent=agent,
        depends_on=depends_on,
        whole_stages=whole_stages,
        objective=fields.get("objective", "").strip(),
        criteria=fields.get("validation", "").strip(),
        output=fields.get("output", "").strip(),
        marked=state_of(rest[mark.start() :] if mark else fields.get("status", "")),
    )


def _split_agent(rest: str, workers: list[str]) -> tuple[str, str]:
    if separators := list(_SEPARATOR.finditer(rest)):
        title, name = rest[: separators[-1].start()].strip(), rest[separators[-1].end() :].strip()
        if legacy := _LEGACY_AGENT.match(name):
            return title, legacy[0]
        is_named = slug(name) in (*workers, "user") or _AGENT_WORD.search(name)
        if is_named or (not workers and len(name.split()) <= 3):
            return title, slug(name)
    return rest.strip(), ""


def _fields(text: str) -> dict[str, str]:
    """An entry's named fields, each with the indented or bulleted lines under it."""
    fields: dict[str, list[str]] = {}
    current: list[str] = []
    for line in text.split("\n")[1:]:
        pair = split_field(line)
        name = pair[0].partition(" ")[0] if pair else ""
        if pair and name in _FIELDS and name not in fields and (name != "agent" or pair[0] == name):
            current = fields[name] = [pair[1]]
        elif line.startswith((" ", "\t")) or (line.startswith(("- ", "* ")) and current[:1] == [""]):
            current.append(line)
        elif line:
            current = []
    return {name: "\n".join(lines) for name, lines in fields.items()}


@lru_cache(maxsize=64)
def _dependencies(stated: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    text = _ASIDE.sub("", unmarked(stated[:2_000]))
    if re.match(r"\W*(none|nenhum|ningun|n/a|không|无)", text, re.I):
        return (), ()
    text = _RANGE.sub(lambda m: " ".join(f"{m[1]}.{n}" for n in range(int(m[2]), int(m[3]) + 1)), text)
    # Later sentences and what follows a dash explain; they name tasks and versions that are not dependencies.
    listed = " ".join(re.split(r"\.\s| [–—] ", line)[0] for line in text.split("\n"))
    named = [found for found in ids_in(listed) if found[0] not in "vV"]
    return tuple(dict.fromkeys(named)), () if named else tuple(_WHOLE_STAGE.findall(listed))


def _with_whole_stages(entry: PlannedTask, plan: Plan) -> PlannedTask:
    earlier = (other for other in plan.entries if other.place.line < entry.place.line)
    needed = (other.id for other in earlier if plan.stages[other.stage][0] in entry.whole_stages)
    return replace(entry, depends_on=tuple(dict.fromkeys(needed)))
