"""The three lists: tracker, buses and logs. They take their words from the run."""

import time
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

from rich.text import Text

from apm_tui.model import SETTLED, Agent, FlagView, Log, Message, Page, RunView, Stage, State, Task
from apm_tui.model.commands import Activity
from apm_tui.support.plain import duration, listed, one_line
from apm_tui.ui.widgets import subject
from apm_tui.ui.widgets.canvas import fitted, joined, spread
from apm_tui.ui.widgets.commands import shown_command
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
        if shown == self.shown:
            return
        self.shown, self.flags = shown, defaultdict(list)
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


def _bus_label(message: Message | None) -> str:
    if message is None:
        return "·"
    label = message.tasks[0] if message.tasks else "●"
    if len(message.tasks) > 1:
        label += "+"
    if message.doubt:
        return f"{label}?"
    return f"({label})" if message.stale_reason else label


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


class BusRow(NamedTuple):
    agent: Agent
    messages: list[Message]


class BusList(RunRows[BusRow]):
    empty = "Nothing is being handed over"

    def __init__(self) -> None:
        super().__init__("buses")
        self.chats: Mapping[str, str] = {}
        self.activities: Mapping[str, Activity] = {}

    def key_of(self, item: BusRow) -> Hashable:
        return item.agent.name, *(message.summary for message in item.messages if not self.run.words.bus_columns)

    def drawn_from(self, run: RunView) -> object:
        return run.agents, run.messages, run.activities

    def listed(self) -> list[BusRow]:
        run = self.run
        self.activities = run.activities
        if run.words.bus_columns:
            return [
                BusRow(agent, [m for m in run.messages if m.agent.lower() == agent.name.lower()])
                for agent in run.agents
            ]
        rows = [BusRow(Agent(name=message.agent), [message]) for message in run.messages]
        rows.sort(key=lambda row: bool(row.messages[0].stale_reason))
        return rows + [BusRow(agent, []) for agent in run.agents if all(m.agent != agent.name for m in run.messages)]

    @property
    def wanted_rows(self) -> int:
        active = sum(item.agent.name in self.activities for item in self.items)
        return max(1, len(self.items) + active) + bool(self.run.words.bus_columns)

    def below(self, item: BusRow, width: int) -> Text | None:
        if (activity := self.activities.get(item.agent.name)) is None:
            return None
        look = self.look
        doing = Text(f"  {shown_command(activity.doing) or 'waits for a message'}", look.muted)
        if activity.trouble:
            doing = Text(f"  {one_line(activity.trouble)}", look.bad)
        context = f"{activity.share:.0%} full" if activity.share else f"{activity.tokens / 1000:.0f}k tokens"
        context = context if activity.tokens >= 1000 else ""
        if activity.is_compacted:
            context = listed(context, "compacted", gap=", ")
        style = look.warn if activity.needs_handoff else look.muted
        return spread(doing, Text(context, style), width)

    def _column(self, width: int) -> int:
        return max(7, min(8, (width - 20) // 3))

    def heading(self, width: int) -> list[Text]:
        column, kinds = self._column(width - 2), self.run.words.bus_columns if self.items else ()
        names = Text("".join(f"{name:<{column}}" for name in kinds), self.look.muted)
        return [spread(Text(), names, width - 1)] if kinds else []

    def line(self, item: BusRow, width: int) -> Text:
        look, agent = self.look, item.agent
        state = self.chats.get(agent.name, "")
        styles = {"needs you": f"bold {look.bad}", "stuck": f"bold {look.bad}", "working": look.accent}
        chat = Text(state, styles.get(state, look.muted))
        instance = Text(f"#{agent.instance}" if agent.instance not in ("", "0", "1") else "", look.muted)
        if not self.run.words.bus_columns:
            said = [Text(message.summary, look.muted if message.stale_reason else "") for message in item.messages]
            return spread(
                joined(Text(agent.name, look.accent), *said or [Text("nothing waits", look.muted)]), chat, width
            )
        column, cells = self._column(width), Text()
        for kind in self.run.words.bus_columns:
            message = next((message for message in item.messages if message.kind == kind), None)
            is_live = message and not message.stale_reason
            cells += fitted(Text(_bus_label(message), f"bold {look.warn}" if is_live else look.muted), column)
        return spread(spread(joined(agent.name, instance), chat, width - cells.cell_len - 2), cells, width)

    def subject(self) -> Subject | None:
        if self.current is None:
            return None
        agent, messages = (
            self.current.agent,
            sorted(self.current.messages, key=lambda message: bool(message.stale_reason)),
        )
        facts = [f"Instance {agent.instance}" if agent.instance else "", agent.notes]
        facts += [f"The {m.kind} is not offered: {m.stale_reason}." for m in messages if m.stale_reason]
        facts += [f"The {m.kind} needs a look: {m.doubt}." for m in messages if m.doubt]
        about = Page(label="Agent", text="\n\n".join(filter(None, facts)) or "Nothing is on this bus.")
        paths = {message.page.path for message in messages if message.page.path}
        stale_reason = f" ({messages[0].stale_reason})" if messages and messages[0].stale_reason else ""
        flags = tuple(flag for flag in self.run.flags if flag.path in paths)
        return Subject(
            self.key_of(self.current), agent.name + stale_reason, (*(m.page for m in messages), about), flags=flags
        )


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
