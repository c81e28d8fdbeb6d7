"""A dependency graph as one row a task, with its edges in lanes to the left, as git draws history."""

from typing import NamedTuple

from apm_tui.model.dependencies import Dependencies

NODE = "*"


class Cell(NamedTuple):
    glyph: str
    source: str = ""  # the task whose edge this is
    crosses: bool = False  # between two agents


def in_order(keys: list[str], graph: Dependencies) -> list[str]:
    """The tasks in their planned order, but with each after those of the list that it needs."""
    left, ordered = dict.fromkeys(keys), []
    while left:
        ordered.append(
            next((key for key in left if not any(need in left for need in graph.needs[key])), next(iter(left)))
        )
        del left[ordered[-1]]
    return ordered


def _joint(is_outermost: bool, ends: bool, is_left: bool) -> str:
    if not is_outermost:
        return "┴" if ends else "┼"
    if ends:
        return "╰" if is_left else "╯"
    return "├" if is_left else "┤"


def lay_out(keys: list[str], graph: Dependencies, most_lanes: int = 10**6) -> dict[str, list[Cell]] | None:
    """Draw the edges beside each task, two cells a lane. Returns None if that takes more lanes than allowed."""
    position = {key: index for index, key in enumerate(keys)}
    lanes: list[str] = []
    waiting: dict[str, set[str]] = {}
    rows = {}

    def crosses(source: str, *targets: str) -> bool:
        return all(graph.tasks[source].agent != graph.tasks[target].agent for target in targets)

    for key in keys:
        feeding = [lane for lane, source in enumerate(lanes) if source and key in waiting[source]]
        ending = [lane for lane in feeding if waiting[lanes[lane]] == {key}]
        inherited = [lane for lane in ending if not crosses(lanes[lane], key)] or ending
        if not inherited and "" not in lanes:
            lanes.append("")
        own = inherited[0] if inherited else lanes.index("")
        if len(lanes) > most_lanes:
            return None
        row = []
        for source in lanes:
            dashed = bool(source) and crosses(source, *waiting[source])
            edge = "╎" if dashed else "│"
            row += [Cell(edge if source else " ", source, dashed), Cell(" ")]
        for lane in sorted(feeding, key=lambda lane: -abs(lane - own)):
            source, dashed = lanes[lane], crosses(lanes[lane], key)
            for index in range(2 * min(lane, own) + 1, 2 * max(lane, own)):
                if row[index].glyph in " ─╌":
                    row[index] = Cell("╌" if dashed else "─", source, dashed)
            is_outermost = lane in (min(*feeding, own), max(*feeding, own))
            row[2 * lane] = Cell(_joint(is_outermost, lane in ending, lane < own), source, dashed)
            waiting[source].discard(key)
        row[2 * own] = Cell(NODE, key)
        rows[key] = row
        waiting[key] = {fed for fed in graph.feeds.get(key, ()) if position.get(fed, -1) > position[key]}
        lanes = ["" if lane in ending else source for lane, source in enumerate(lanes)]
        lanes[own] = key if waiting[key] else ""
        while lanes and not lanes[-1]:
            lanes.pop()
    return rows
