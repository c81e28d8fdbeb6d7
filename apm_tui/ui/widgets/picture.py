"""The plan as rows with their edges: finished stages folded, and the selected task's neighbours lit."""

from collections.abc import Hashable
from typing import NamedTuple

from rich.text import Text

from apm_tui.model import SETTLED, RunView, Stage, Task
from apm_tui.model.dependencies import Dependencies
from apm_tui.support.plain import one_line
from apm_tui.ui.widgets.canvas import fitted, joined, spread
from apm_tui.ui.widgets.lanes import NODE, Cell, in_order, lay_out
from apm_tui.ui.widgets.look import GLYPHS
from apm_tui.ui.widgets.rows import Rows


class GraphRow(NamedTuple):
    stage: Stage
    task: Task | None  # None on the stage's own row
    cells: list[Cell]
    onward: list[Cell]  # the lanes that run on below it
    feeds_next: bool = False  # the edge between the two then needs a row of its own


class Picture(Rows[GraphRow]):
    def __init__(self, run: RunView, graph: Dependencies, most_lanes: int) -> None:
        super().__init__("picture")
        self.run, self.graph, self.most_lanes = run, graph, most_lanes
        self.critical = set(graph.critical_path())
        finished = [stage for stage in run.stages if all(task.state in SETTLED for task in stage.tasks)]
        self.folded = {id(stage) for stage in finished if len(stage.tasks) > 1}
        self.margin = 0
        self._lay_out()

    def toggle(self, stage: Stage) -> None:
        self.folded ^= {id(stage)}
        self._lay_out()

    def go_to(self, key: str) -> None:
        for stage in self.run.stages:
            if id(stage) in self.folded and any(task.key == key for task in stage.tasks):
                self.toggle(stage)
        self.select(lambda item: item.task is not None and item.task.key == key)

    def _lay_out(self) -> None:
        graph, stages = self.graph, self.run.stages
        orders = [[] if id(stage) in self.folded else in_order([t.key for t in stage.tasks], graph) for stage in stages]
        # Where edges between stages would take too many lanes, each stage is drawn alone and they are named instead.
        whole = lay_out([key for order in orders for key in order], graph, self.most_lanes)
        items: list[GraphRow] = []
        for stage, order in zip(stages, orders, strict=True):
            rows = whole or lay_out(order, graph) or {}
            if stage.tasks and order != [stage.id]:
                passing = items[-1].onward if items else []
                items.append(GraphRow(stage, None, passing, passing))
            for key, following in zip(order, [*order[1:], ""], strict=False):
                feeds = [fed for fed in graph.feeds.get(key, ()) if fed in rows]
                items.append(
                    GraphRow(stage, graph.tasks[key], rows[key], _onward(rows[key], bool(feeds)), following in feeds)
                )
        self.margin = max((len(item.cells) for item in items), default=0)
        self.replace(items)

    def key_of(self, item: GraphRow) -> Hashable:
        return item.task.key if item.task else id(item.stage)

    def draw(self, width: int, height: int) -> list[Text]:
        self.set_height(min(len(self.items) + sum(item.feeds_next for item in self.items), self.app.size.height - 7))
        return super().draw(width, height)

    def _relation(self, key: str) -> tuple[str, str]:
        """How a task is related to the selected one: a word, and its style."""
        selected = self.current.task if self.current else None
        if selected and key in self.graph.needs[selected.key]:
            return "needed", f"bold {self.look.code}"
        if selected and key in self.graph.feeds.get(selected.key, ()):
            return "waits on it" if selected.state not in SETTLED else "follows", f"bold {self.look.warn}"
        return "", ""

    def _lanes(self, cells: list[Cell], task: Task | None, width: int) -> Text:
        look, lanes = self.look, Text()
        selected = self.current.task.key if self.current and self.current.task else None
        for cell in cells:
            word, style = self._relation(cell.source)
            if cell.glyph == NODE and task:
                lanes.append(GLYPHS[task.state] if task.state != "waiting" else "◌", look.state(task.state))
            elif cell.source == selected:
                lanes.append(cell.glyph, f"bold {look.warn}")
            else:
                lanes.append(cell.glyph, style if word == "needed" else look.muted)
        return fitted(lanes, min(self.margin, width // 2))

    def below(self, item: GraphRow, width: int) -> Text | None:
        return self._lanes(item.onward, None, width) if item.feeds_next else None

    def line(self, item: GraphRow, width: int) -> Text:
        look, task, lanes = self.look, item.task, self._lanes(item.cells, item.task, width)
        if task is None:
            return self._stage_line(item.stage, lanes, width)
        word, style = self._relation(task.key)
        needs = ", ".join(self.graph.tasks[key].id for key in self.graph.needs[task.key])
        star = Text("★" if task.key in self.critical else " ", look.warn)
        title = Text(task.title, style or (look.muted if task.state in SETTLED else ""))
        right = joined(
            Text(word, style) or Text(f"← {one_line(needs, 24)}" if needs and width > 80 else "", look.muted),
            Text(one_line(task.agent, 24) if width > 64 else "", look.muted),
            gap="  ",
        )
        return spread(lanes + joined(star, Text(task.id, style or look.state(task.state)), title), right, width)

    def _stage_line(self, stage: Stage, lanes: Text, width: int) -> Text:
        name = f"{self.run.words.stage} {stage.id}" if stage.id else ""
        title = "  ".join(dict.fromkeys(filter(None, (name, stage.title))))
        if id(stage) not in self.folded:
            return lanes + Text(f"▾ {title}", "bold")
        needed = ", ".join(task.id for task in stage.tasks if self._relation(task.key)[0] == "needed")
        right = Text(f"{one_line(needed, 20)} needed", f"bold {self.look.code}")
        done = Text(f"✓ {sum(task.state in SETTLED for task in stage.tasks)}/{len(stage.tasks)}", self.look.muted)
        return spread(lanes + Text(f"▸ {title}", self.look.muted), right if needed else done, width)


def _onward(cells: list[Cell], feeds_any: bool) -> list[Cell]:
    onward = []
    for cell in cells:
        if cell.glyph == "╎":
            onward.append(cell)
        elif cell.glyph in "│├┤┼" or (cell.glyph == NODE and feeds_any):
            onward.append(cell._replace(glyph="│"))
        else:
            onward.append(Cell(" "))
    return onward
