"""The records against each other, by the rules that all frameworks share. Each raises its own while it reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from apm_tui.evidence.protocol import Question, Surroundings
from apm_tui.evidence.records.order import check_order
from apm_tui.journal.facts import OBJECTIONS, OPEN_TASKS
from apm_tui.model import WHOLE_RUN, Evidence, Flag, Place, Run, raise_flag


class RecordsSource:
    basis = "records"
    patience = 1.0

    def __init__(self, surroundings: Surroundings) -> None:
        self.journal = surroundings.journal

    def questions(self, run: Run) -> Iterator[Question]:
        about = (
            run.stages,
            run.weights,
            run.problems,
            self.journal.get(OPEN_TASKS, run.key),
            self.journal.get(OBJECTIONS, run.key),
        )
        yield Question(WHOLE_RUN, [task.key for task in run.tasks], about)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Evidence]:
        yield Evidence(flags=(*check_order(run), *self._vanished(run), *self._overruled(run)))

    def _overruled(self, run: Run) -> Iterator[Flag]:
        for objection in self.journal.get(OBJECTIONS, run.key) or ():
            latest = {task.id: task for task in run.tasks if task.id in objection.tasks}
            for task in (
                task for task in latest.values() if task.state == "done" and task.key not in run.awaiting_review
            ):
                place = replace(task.place or Place(), quote=objection.note)
                flag = raise_flag(
                    "open-objection", "warning", f"{task.id} is done, but your request is open", place, task
                )
                yield flag.model_copy(update={"is_about_acceptance": True})

    def _vanished(self, run: Run) -> Iterator[Flag]:
        if run.archived or any(problem.unread for problem in run.problems):
            return
        present = {task.key for task in run.tasks}
        for key, task in (self.journal.get(OPEN_TASKS, run.key) or {}).items():
            if key not in present:
                message = f"Task {task.id} ({task.title}) was open, and is now in neither tracker nor plan"
                place = Place(path=task.path, quote=task.quote)
                flag = raise_flag("task-vanished", "warning", message, place, claim="open")
                yield flag.model_copy(update={"task": task.id})


SOURCE = RecordsSource
