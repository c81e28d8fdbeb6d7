"""The lists of a run's tasks and of its logs, and what they share with the other lists."""

import time
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

from rich.text import Text

from apm_tui.model import SETTLED, FlagView, Log, RunView, Stage, State, Task
from apm_tui.support.plain import duration, one_line
from apm_tui.ui.widgets import subject
from apm_tui.ui.widgets.canvas import joined, spread
from apm_tui.ui.widgets.look import GLYPHS
from apm_tui.ui.widgets.rows import Rows
from apm_tui.ui.widgets.subject import Subject

T = TypeVar("T")


def age(since: float) -> str:
    return duration(time.time() - since) if since else ""


class RunRows(Rows[T]):
    run: RunView
    flags: Mapping[str, list[FlagView]]

    shown: object = None  # what its rows were last made from

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._lines: dict[tuple[int, int], Text] = {}  # by index and width

    def fitted_line(self, index: int, width: int) -> Text:
        if (index, width) not in self._lines:
            self._lines[index, width] = super().fitted_line(index, width)
        return self._lines[index, width]

    def redraw(self) -> None:
        self._lines = {}
        super().redraw()

    def cursor_moved(self) -> None:
        """No line of these lists depends on the cursor, so they are kept."""
        super().redraw()

    def show(self, run: RunView) -> None:
        self.run, shown = run, (run.key, run.id, run.flags, run.judgements, self.look.name, self.drawn_from(run))
        is_same = shown == self.shown
        self.shown = shown  # even if it is the same, so that the old run is freed
        if is_same:
            return
        self.flags = defaultdict(list)
        for flag in run.flags:
            self.flags[flag.task_key or flag.path].append(flag)
        self.replace(self.listed())

    @property
    def wanted_rows(self) -> int:
        return max(1, len(self.items))

    def drawn_from(self, run: RunView) -> object:
        """What its rows depend on, besides flags and standings."""
        raise NotImplementedError

    def listed(self) -> list[T]:
        raise NotImplementedError

    def subject(self) -> Subject | None:
        raise NotImplementedError


def _state_of(stage: Stage) -> State:
    states = {task.state for task in stage.tasks}
    if stage.state or len(states) == 1:
        return stage.state or states.pop()
    if states and states <= SETTLED:
        return "done"
    if states & {"active", "review", "done"}:
        return "active"
    return "ready" if "ready" in states else "waiting"


def _arrow(stage: Stage, is_folded: bool) -> str:
    if not stage.tasks:
        return " "
    return "▸" if is_folded else "▾"


class TrackerRow(NamedTuple):
    stage: Stage
    task: Task | None  # None on the stage's own row


class TrackerList(RunRows[TrackerRow]):
    empty = "No tasks yet"

    def __init__(self) -> None:
        super().__init__("tracker")
        self.folded: dict[tuple[str, str], bool] = {}

    @property
    def current_task(self) -> Task | None:
        return self.current.task if self.current else None

    def key_of(self, item: TrackerRow) -> Hashable:
        return item.task.key if item.task else (item.stage.id, item.stage.title)

    def drawn_from(self, run: RunView) -> object:
        return run.stages

    def listed(self) -> list[TrackerRow]:
        rows: list[TrackerRow] = []
        for stage in self.run.stages:
            if len(stage.tasks) == 1 and stage.tasks[0].id == stage.id:
                rows.append(TrackerRow(stage, stage.tasks[0]))
            elif self._is_folded(stage):
                rows.append(TrackerRow(stage, None))
            else:
                rows += [TrackerRow(stage, task) for task in (None, *stage.tasks)]
        return rows

    def _is_folded(self, stage: Stage) -> bool:
        """A stage stays folded or open as it was first seen, so that it does not close under the cursor."""
        if (key := (stage.id, stage.title)) not in self.folded:
            is_over = _state_of(stage) in SETTLED and not any(f.urgent for t in stage.tasks for f in self.flags[t.key])
            self.folded[key] = is_over and len(self.run.stages) > 1
        return self.folded[key]

    def fold(self, folded: bool | None = None) -> None:
        if self.current:
            stage = self.current.stage
            key = (stage.id, stage.title)
            self.select(lambda item: item.stage is stage)
            self.folded[key] = not self.folded.get(key) if folded is None else folded
            self.replace(self.listed())

    def go_to(self, task_key: str) -> None:
        for stage in self.run.stages:
            if self.folded.get((stage.id, stage.title)) and any(task.key == task_key for task in stage.tasks):
                self.folded[stage.id, stage.title] = False
                self.replace(self.listed())
        self.select(lambda item: item.task is not None and item.task.key == task_key)

    def line(self, item: TrackerRow, width: int) -> Text:
        look, (stage, task) = self.look, item
        if task is None:
            is_folded = self.folded[stage.id, stage.title]
            arrow = Text(_arrow(stage, is_folded), look.muted)
            title = stage.title if stage.title.endswith(f" {stage.id}") else f"{stage.id} {stage.title}".strip()
            done = f"{sum(task.state in SETTLED for task in stage.tasks)}/{len(stage.tasks)}" if stage.tasks else ""
            badge = look.badge([flag for task in stage.tasks for flag in self.flags[task.key] if is_folded])
            left = joined(arrow, look.glyph(_state_of(stage)), Text(title, "bold"))
            return spread(left, joined(badge, Text(done, look.muted)), width)
        indent = "" if task.id == stage.id else "  "
        name = Text(task.title, look.muted if task.state in SETTLED else "")
        if task.next_action:
            name.append(f"  → {task.next_action}", look.warn)
        standing = self.run.standing_of_task(task.key) if task.state in ("review", "done") else None
        style = look.good if standing == "backed" else look.state(task.state)
        left = joined(indent, Text(f"{GLYPHS[task.state]} {task.id}", style), name)
        agent_width = 24 if width > 56 else 16
        agent = Text(one_line(task.agent, agent_width) if width > (64 if standing else 44) else "", look.muted)
        word = look.standing(standing) if width > 44 or task.state == "review" else Text()
        return spread(left, joined(word, look.badge(self.flags[task.key]), agent), width)

    def flags_elsewhere(self) -> Text:
        """The badge of the flags that no row shows, so that the list adds up to the header."""
        keys = {task.key for task in self.run.tasks} if self.run.flags else set()
        badge = self.look.badge([flag for flag in self.run.flags if flag.task_key not in keys])
        return joined(badge, Text("on no task", self.look.muted)) if badge else badge

    def subject(self) -> Subject | None:
        if task := self.current_task:
            return subject.of_task(self.run, task)
        return subject.of_run(self.run)


class LogList(RunRows[Log]):
    empty = "No logs yet"

    def __init__(self) -> None:
        super().__init__("logs")

    def key_of(self, item: Log) -> Hashable:
        return (item.page.path, item.task, item.title if item.page.line > 1 or not item.page.path else "")

    def drawn_from(self, run: RunView) -> object:
        return run.logs

    def listed(self) -> list[Log]:
        return sorted(self.run.logs, key=lambda log: (log.modified // 2, log.attempt))[::-1]

    def line(self, item: Log, width: int) -> Text:
        look = self.look
        colour = {"success": look.muted, "partial": look.warn, "failed": look.bad}.get(item.claim, look.muted)
        status = Text("previous", look.muted) if item.previous else Text(item.status[:16] or "no claim", colour)
        word = look.standing(None if item.previous else self.run.standing_of(item))
        badge = look.badge([] if item.superseded else self.flags[item.owner])
        when = Text(f"{'✦ ' if item.findings else ''}{age(item.modified):>3}", look.muted)
        return spread(joined(item.task, status, item.title), joined(word, badge, when), width)

    def subject(self) -> Subject | None:
        if self.current is None:
            return None
        if task := self.run.task(self.current.task_key):
            return subject.of_task(self.run, task, self.current.page)
        return subject.of_page(self.run, self.current.page, f"{self.current.task} {self.current.title}".strip())
