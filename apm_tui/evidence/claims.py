"""A run's claims of success, and the questions that are made from them."""

from collections.abc import Callable
from typing import NamedTuple, TypeVarTuple

from apm_tui.evidence.questions import Question
from apm_tui.model import Log, Run, Task

Given = TypeVarTuple("Given")


class _Made(NamedTuple):
    given: object
    questions: list[Question | None]  # one for each claim


def claims_by_urgency(run: Run) -> list[Log]:
    """The logs that claim success: those under review first, then the newest."""
    in_review = {task.key for task in run.tasks if task.state == "review"}
    claims = (log for log in run.logs if log.claim == "success" and not log.superseded)
    return sorted(claims, key=lambda log: (log.task_key not in in_review, -log.modified))


class Claims:
    """Those of one reading. `earlier` is that of the reading before, which a change mostly leaves as it was."""

    def __init__(self, run: Run, earlier: "Claims | None" = None) -> None:
        tasks = {task.key: task for task in run.tasks}
        self.logs = claims_by_urgency(run)
        self._tasks = [tasks.get(log.task_key) for log in self.logs]
        self._made: dict[object, _Made] = {}
        self._made_earlier = earlier._made if earlier else {}
        self._earlier_positions = earlier._positions_of(self) if earlier else []

    def questions(self, make: Callable[[Log, Task | None, *Given], Question | None], *given: *Given) -> list[Question]:
        """Each claim's question. `make` must go by its arguments alone: it is not called again for the same ones."""
        earlier = self._made_earlier.get(make)
        if earlier and earlier.given == given:
            made = [
                make(log, task, *given) if position is None else earlier.questions[position]
                for log, task, position in zip(self.logs, self._tasks, self._earlier_positions, strict=True)
            ]
        else:
            made = [make(log, task, *given) for log, task in zip(self.logs, self._tasks, strict=True)]
        self._made[make] = _Made(given, made)
        return [question for question in made if question]

    def _positions_of(self, later: "Claims") -> list[int | None]:
        """Where each of the later claims stands here, or None if its log or its task is another by now."""
        by_identity = {id(log): position for position, log in enumerate(self.logs)}
        positions = [by_identity.get(id(log)) for log in later.logs]
        return [
            position if position is not None and self._tasks[position] is task else None
            for position, task in zip(positions, later._tasks, strict=True)
        ]
