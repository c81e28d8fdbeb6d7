"""The plan as a picture, and what it says about the selected task."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult

from apm_tui.model import SETTLED, Run, Stage, Task
from apm_tui.model.dependencies import Dependencies
from apm_tui.support.plain import one_line
from apm_tui.ui.screens.dialogs import Dialog
from apm_tui.ui.widgets.canvas import Label, fitted, joined, spread
from apm_tui.ui.widgets.lanes import NODE, Cell, in_order, lay_out
from apm_tui.ui.widgets.rows import Rows, movement


class Item(NamedTuple):
    stage: Stage
    task: Task | None  # None on the stage's own row
    cells: list[Cell]


class _Picture(Rows[Item]):
    def __init__(self, run: Run, graph: Dependencies, most_lanes: int) -> None:
        super().__init__("picture")
        self.run, self.graph, self.critical = run, graph, set(graph.critical_path())
        orders = [in_order([task.key for task in stage.tasks], graph) for stage in run.stages]
        # Where edges between stages would take too many lanes, each stage is drawn alone and they are named instead.
        whole = lay_out([key for order in orders for key in order], graph, most_lanes)
        items: list[Item] = []
        for stage, order in zip(run.stages, orders, strict=True):
            rows = whole or lay_out(order, graph) or {}
            if order and order != [stage.id]:
                items.append(Item(stage, None, _passing(items[-1], graph) if whole and items else []))
            items += [Item(stage, graph.tasks[key], rows[key]) for key in order]
        self.items = items
        self.margin = max((len(cells) for _, _, cells in items), default=0)

    def key_of(self, item: Item) -> Hashable:
        return item.task and item.task.key

    def line(self, item: Item, width: int) -> Text:
        look, (stage, task, cells) = self.look, item
        selected = self.current.task if self.current else None
        related = {selected.key, *self.graph.needs[selected.key]} if selected else set()
        picture = Text()
        for cell in cells:
            if cell.glyph == NODE and task:
                picture += look.glyph(task.state)
            else:
                style = look.code if cell.crosses else look.muted
                picture.append(cell.glyph, f"bold {look.accent}" if cell.source in related else style)
        picture = fitted(picture, min(self.margin, width // 2))
        if task is None:
            name = f"{self.run.words.stage} {stage.id}" if stage.id else ""
            return picture + Text("  ".join(dict.fromkeys(filter(None, (name, stage.title)))), "bold")
        needs = ", ".join(self.graph.tasks[key].id for key in self.graph.needs[task.key])
        star = Text("★" if task.key in self.critical else " ", look.warn)
        title = Text(task.title, look.muted if task.state in SETTLED else "")
        right = joined(
            f"← {one_line(needs, 24)}" if needs and width > 70 else "",
            one_line(task.agent, 24) if width > 46 else "",
            gap="  ",
        )
        right.style = look.muted
        return spread(picture + joined(star, Text(task.id, look.state(task.state)), title), right, width)


def _passing(above: Item, graph: Dependencies) -> list[Cell]:
    """The lanes that run on through a stage's heading."""
    cells = []
    for cell in above.cells:
        if cell.glyph == "╎":
            cells.append(cell)
        elif cell.glyph in "│├┤┼" or (cell.glyph == NODE and graph.feeds.get(cell.source)):
            cells.append(cell._replace(glyph="│"))
        else:
            cells.append(Cell(" "))
    return cells


class Graph(Dialog[str]):
    def __init__(self, run: Run, start: str, width: int) -> None:
        super().__init__(f"{run.title}: dependencies", "full")
        self.run, self.graph = run, Dependencies(run.tasks)
        self.picture, self.facts = _Picture(run, self.graph, max(4, width // 8)), Label(id="facts")
        self.picture.on_pick = lambda again: self._explain()
        self.start = start

    def compose(self) -> ComposeResult:
        with self.box("★ critical  ╌ other agent  h l follow  enter open"):
            yield self.picture
            yield self.facts

    def on_mount(self) -> None:
        self._go_to([self.start] if self.start else list(self.graph.tasks))

    def _go_to(self, keys: list[str]) -> None:
        self.picture.select(lambda item: item.task is not None and item.task.key in keys[:1])
        self._explain()

    def _names(self, keys: Iterable[str]) -> str:
        return ", ".join(self.graph.tasks[key].id for key in list(keys)[:12]) or "nothing"

    def _explain(self) -> None:
        graph, facts = self.graph, {}
        if self.picture.current and (task := self.picture.current.task):
            said = (
                f"waits for {self._names(graph.waits_for(task.key))}; unblocks {self._names(graph.unblocks(task.key))}"
            )
            facts[task.id] = (
                said
                if task.state not in SETTLED
                else f"is {task.state}; needed by {self._names(graph.feeds.get(task.key, ()))}"
            )
        batches = graph.batches(stage.tasks) if (stage := self.run.current_stage) else {}
        offers = [
            f"{agent or 'anyone'} {'batch ' if len(keys) > 1 else ''}{self._names(keys)}"
            for agent, keys in batches.items()
        ]
        if offers:
            facts["In parallel" if len(offers) > 1 else "Ready"] = "; ".join(offers)
        if reports := [action for action in self.run.actions if action.kind == "deliver-report" and action.pending]:
            first = max(reports, key=lambda action: len(graph.downstream(*action.tasks)))
            facts["Deliver first"] = f"{first.agent}'s report; {len(graph.downstream(*first.tasks))} waiting on it"
        self.facts.show(
            *(Text.assemble((f"{name} ", f"bold {self.look.accent}"), fact) for name, fact in facts.items())
        )

    async def press(self, event: events.Key, action: str) -> None:
        task = self.picture.current.task if self.picture.current else None
        if event.key == "enter":
            self.finish(task.key if task else None)
        elif event.key == "escape" or action in ("quit", "graph"):
            self.finish()
        elif by := movement(action, self.picture.size.height):
            self.picture.move(by)
            self._explain()
        elif task and action in ("back", "open"):
            self._go_to(self.graph.needs[task.key] if action == "back" else self.graph.feeds.get(task.key, []))
