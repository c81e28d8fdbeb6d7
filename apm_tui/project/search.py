"""Find text across a workspace. `agent:NAME`, `state:STATE` and `flag:RULE` narrow it; `flag:` is any open flag."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from apm_tui.model import Page, RunView, Task, WorkspaceView
from apm_tui.support.plain import one_line

MOST_HITS = 200
_HITS_PER_PAGE = 5


class Hit(NamedTuple):
    run: RunView
    task: Task | None
    page: Page | None
    line: int
    text: str


class _Source(NamedTuple):
    run: RunView
    task: Task | None
    agent: str
    page: Page | None
    text: str


class Search:
    def __init__(self, workspace: WorkspaceView, first: RunView | None) -> None:
        runs = sorted(workspace.runs, key=lambda run: run is not first)
        self._sources = [source for run in runs for source in _sources(run)]

    def find(self, query: str) -> list[Hit]:
        filters, words = {}, []
        for word in query.lower().split():
            name, colon, value = word.partition(":")
            if colon and name in ("agent", "state", "flag"):
                filters[name] = value
            else:
                words.append(word)
        sources = (source for source in self._sources if (words or source.page is None) and _passes(source, filters))
        return list(islice((hit for source in sources for hit in _hits(source, " ".join(words))), MOST_HITS))


def _sources(run: RunView) -> Iterator[_Source]:
    by_key, by_id = {task.key: task for task in run.tasks}, {task.id: task for task in run.tasks}
    for task in run.tasks:
        yield _Source(run, task, task.agent, None, f"{task.id} {task.title}")
    for message in run.messages:
        yield _Source(run, by_id.get(next(iter(message.tasks), "")), message.agent, message.page, message.page.text)
    for log in run.logs:
        owner = by_key.get(log.task_key)
        yield _Source(run, owner, owner.agent if owner else log.agent, log.page, log.page.text)
    whole = {page.path for page in run.documents}
    for task in run.tasks:
        yield from (_Source(run, task, task.agent, page, page.text) for page in task.pages if page.path not in whole)
    yield from (_Source(run, None, "", page, page.text) for page in run.documents)


def _passes(source: _Source, filters: dict[str, str]) -> bool:
    task = source.task
    if "agent" in filters and filters["agent"] not in source.agent.lower():
        return False
    if "state" in filters and not (task and task.state.startswith(filters["state"])):
        return False
    if "flag" not in filters:
        return True
    own = (flag for flag in source.run.flags if task and flag.task_key == task.key and flag.open)
    return any(filters["flag"] in flag.rule or filters["flag"] in ("any", "yes", flag.severity) for flag in own)


def _hits(source: _Source, needle: str) -> Iterator[Hit]:
    lowered, position = source.text.lower(), 0
    lines: list[str] = []
    for _ in range(_HITS_PER_PAGE):
        if (found := lowered.find(needle, position)) < 0:
            return
        lines = lines or source.text.split("\n")
        index, column = lowered.count("\n", 0, found), found - lowered.rfind("\n", 0, found) - 1
        shown = lines[index] if column < 40 else "…" + lines[index][column - 20 :]
        yield Hit(
            source.run, source.task, source.page, index + (source.page.line if source.page else 0), one_line(shown, 200)
        )
        if not (position := lowered.find("\n", found) + 1):
            return
