"""Questions about a run's dependency graph."""

from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from apm_tui.model import SETTLED, Task


class Dependencies:
    """Tasks are named by key. Where an id repeats, a dependency on it means the nearest task before."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self.tasks = {task.key: task for task in tasks}
        self.needs: dict[str, list[str]] = {}
        self.feeds: dict[str, list[str]] = defaultdict(list)
        nearest = {task.id: task.key for task in reversed(self.tasks.values())}
        for key, task in self.tasks.items():
            self.needs[key] = [nearest[name] for name in task.depends_on if name in nearest]
            for needed in self.needs[key]:
                self.feeds[needed].append(key)
            nearest[task.id] = key

    def is_open(self, key: str) -> bool:
        return self.tasks[key].state not in SETTLED

    def waits_for(self, key: str) -> list[str]:
        return [needed for needed in self.needs[key] if self.is_open(needed)]

    def unblocks(self, *keys: str) -> list[str]:
        """Open tasks that wait for nothing but these."""
        followers = dict.fromkeys(follower for key in keys for follower in self.feeds.get(key, ()))
        return [f for f in followers if f not in keys and self.is_open(f) and set(self.waits_for(f)) <= set(keys)]

    def downstream(self, *keys: str) -> set[str]:
        """Every open task that waits for these, however indirectly."""
        found: set[str] = set()
        frontier = list(keys)
        while frontier:
            for follower in self.feeds.get(frontier.pop(), ()):
                if follower not in found and self.is_open(follower):
                    found.add(follower)
                    frontier.append(follower)
        return found - set(keys)

    def cycle(self) -> list[str]:
        order = {key: index for index, key in enumerate(self.tasks)}
        if all(order[needed] < order[key] for key, needs in self.needs.items() for needed in needs):
            return []
        try:
            TopologicalSorter(self.needs).prepare()
        except CycleError as error:
            return list(error.args[1])
        return []

    def critical_path(self) -> list[str]:
        """The longest chain of open tasks; none where the graph has a cycle."""
        if self.cycle():
            return []
        length: dict[str, int] = {}
        for key in TopologicalSorter(self.needs).static_order():
            if self.is_open(key):
                length[key] = 1 + max((length[needed] for needed in self.waits_for(key)), default=0)
        path: list[str] = []
        candidates = [key for key in self.tasks if key in length]
        while candidates:
            path.append(max(candidates, key=length.__getitem__))
            candidates = self.waits_for(path[-1])
        return path[::-1]

    def batches(self, stage: Iterable[Task]) -> dict[str, list[str]]:
        """For each agent, its ready tasks of a stage and those of its own that could follow them in one message."""
        batches: dict[str, list[str]] = defaultdict(list)
        for task in stage:
            batch, waits = batches[task.agent], self.waits_for(task.key)
            if task.state == "ready" or (task.state == "waiting" and waits and set(waits) <= set(batch)):
                batch.append(task.key)
        return {agent: batch for agent, batch in batches.items() if batch}
