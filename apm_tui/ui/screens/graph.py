"""The plan as a picture, and what it says about the selected task."""

from collections.abc import Iterable

from rich.text import Text
from textual import events
from textual.app import ComposeResult

from apm_tui.model import SETTLED, RunView, Task
from apm_tui.model.dependencies import Dependencies
from apm_tui.ui.screens.dialogs import Dialog
from apm_tui.ui.widgets.canvas import Label
from apm_tui.ui.widgets.picture import Picture
from apm_tui.ui.widgets.rows import movement

_IN_HAND = (("review", "active"), ("blocked", "ready"), ("waiting", "unknown"))


class Graph(Dialog[str]):
    def __init__(self, run: RunView, start: str, width: int) -> None:
        super().__init__(f"{run.title}: dependencies", "wide")
        self.run, self.graph = run, Dependencies(run.tasks)
        self.picture, self.facts = Picture(run, self.graph, max(4, width // 8)), Label(id="facts")
        self.picture.on_pick = lambda again: self._explain()
        self.start = start

    def compose(self) -> ComposeResult:
        with self.box("★ critical  ╌ other agent  h l follow  enter open"):
            yield self.picture
            yield self.facts

    def on_mount(self) -> None:
        """Open on the selected task, unless that is over and there is work in hand."""
        tasks = self.graph.tasks
        in_hand = [key for states in _IN_HAND for key, task in tasks.items() if task.state in states]
        self._go_to([self.start] if self.start and self.graph.is_open(self.start) else in_hand)

    def _go_to(self, keys: list[str]) -> None:
        if keys:
            self.picture.go_to(keys[0])
        self._explain()

    def _names(self, keys: Iterable[str]) -> str:
        return ", ".join(self.graph.tasks[key].id for key in list(keys)[:12]) or "nothing"

    def _about(self, task: Task) -> str:
        needed_by = self._names(self.graph.feeds.get(task.key, ()))
        if task.state in SETTLED:
            return f"is {task.state}; needed by {needed_by}"
        waits_for = self._names(self.graph.waits_for(task.key))
        if freed := self.graph.unblocks(task.key):
            return f"waits for {waits_for}; unblocks {self._names(freed)}"
        return f"waits for {waits_for}; needed by {needed_by}"

    def _explain(self) -> None:
        graph, facts = self.graph, {}
        if self.picture.current and (task := self.picture.current.task):
            facts[task.id] = self._about(task)
        batches = graph.batches(stage.tasks) if (stage := self.run.current_stage) else {}
        offers = [
            f"{agent or 'anyone'} {'batch ' if len(keys) > 1 else ''}{self._names(keys)}"
            for agent, keys in batches.items()
        ]
        if offers:
            facts["In parallel" if len(offers) > 1 else "Ready"] = "; ".join(offers)
        due = (action for action in self.run.actions if action.pending and not action.doubt)
        if reports := [action for action in due if action.kind == "deliver-report"]:
            first = max(reports, key=lambda action: len(graph.downstream(*action.tasks)))
            if waiting := len(graph.downstream(*first.tasks)):
                facts["Deliver first"] = f"{first.agent}'s report; {waiting} waiting on it"
        self.facts.display = bool(facts)
        self.facts.show(
            *(Text.assemble((f"{name} ", f"bold {self.look.accent}"), fact) for name, fact in facts.items())
        )

    async def press(self, event: events.Key, action: str) -> None:
        task = self.picture.current.task if self.picture.current else None
        if action == "open" and task is None and self.picture.current:
            self.picture.toggle(self.picture.current.stage)
        elif event.key == "enter":
            self.finish(task.key if task else None)
        elif event.key == "escape" or action in ("quit", "graph"):
            self.finish()
        elif by := movement(action, self.picture.size.height):
            self.picture.move(by)
            self._explain()
        elif task and action in ("back", "open"):
            self._go_to(self.graph.needs[task.key] if action == "back" else self.graph.feeds.get(task.key, []))
