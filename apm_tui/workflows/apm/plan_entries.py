"""One task's entry in the plan: its title, its Worker and its fields."""

import re
from dataclasses import dataclass
from functools import lru_cache

from apm_tui.documents.document import evened, split_field
from apm_tui.documents.status_words import state_of
from apm_tui.model import Page, Place, State
from apm_tui.support.plain import unmarked
from apm_tui.support.reuse import Origin
from apm_tui.workflows.apm.task_ids import STAGE_WORD, ids_in, slug

_SEPARATOR = re.compile(r" [-–—|\ufffd]{1,3} | ?│ ?")
_LEGACY_AGENT = re.compile(r"Agent_\w+")
_AGENT_WORD = re.compile(r"\bagente?\b", re.I)
STATUS_MARK = re.compile(r"\s[(\[]?[✅✔✓❌🔄⏳🚧]|\s[(\[](?=(?:COMPLETED?|DONE)[)\]])")
_DEPENDS_ON = re.compile(r"depends on\W{0,6}(.{0,400}?)(?:\*\*|\.\s|\.?$)", re.I | re.M)
_ASIDE = re.compile(r"\([^()]*\)")
_RANGE = re.compile(r"\b(\d{1,4})\.(\d{1,3}) ?(?:-|–|to|through) ?(?:Task )?\1\.(\d{1,3})\b")
_WHOLE_STAGE = re.compile(rf"{STAGE_WORD} (\d{{1,4}})\b(?!\.\d)", re.I)
_FIELDS = frozenset({"agent", "objective", "output", "validation", "guidance", "dependencies", "status"})


@dataclass(frozen=True, eq=False, slots=True)
class PlannedTask(Origin):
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
    workers: list[str]  # those of the plan, by which its heading was read


def read_entry(
    key: str, task_id: str, stage: int, page: Page, place: Place, rest: str, workers: list[str]
) -> PlannedTask:
    mark, fields = STATUS_MARK.search(rest), _fields(evened(page.text))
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
        workers=workers,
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
