"""The records against each other, by the rules that all frameworks share. Each raises its own while it reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from apm_tui.evidence.claims import Claims
from apm_tui.evidence.protocol import Source
from apm_tui.evidence.questions import Question
from apm_tui.evidence.records.order import check_order
from apm_tui.journal.facts import CHANGE_REQUESTS, OPEN_TASKS
from apm_tui.model import WHOLE_RUN, Flag, Place, Run, raise_flag
from apm_tui.model.evidence import Answer, RecordsReview


class RecordsSource(Source):
    name = "records"
    quick_seconds = 1.0

    def questions(self, run: Run, claims: Claims) -> Iterator[Question]:
        cache_key = (
            run.stages,
            run.weights,
            run.problems,
            self.context.journal.get(OPEN_TASKS, run.key),
            self.context.journal.get(CHANGE_REQUESTS, run.key),
        )
        yield Question(WHOLE_RUN, cache_key, owners=[task.key for task in run.tasks])

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        yield RecordsReview(flags=(*check_order(run), *self._vanished(run), *self._overruled(run)))

    def _overruled(self, run: Run) -> Iterator[Flag]:
        for request in self.context.journal.get(CHANGE_REQUESTS, run.key) or ():
            latest = {task.id: task for task in run.tasks if task.id in request.tasks}
            for task in (
                task for task in latest.values() if task.state == "done" and task.key not in run.awaiting_review
            ):
                place = replace(task.place or Place(), quote=request.note)
                message = f"{task.id} is done, but your request is open"
                yield raise_flag("open-objection", "warning", message, place, task, is_about_acceptance=True)

    def _vanished(self, run: Run) -> Iterator[Flag]:
        if run.archived or any(problem.unread for problem in run.problems):
            return
        present = {task.key for task in run.tasks}
        for key, task in (self.context.journal.get(OPEN_TASKS, run.key) or {}).items():
            if key not in present:
                message = f"Task {task.id} ({task.title}) was open, and is now in neither tracker nor plan"
                place = Place(path=task.path, quote=task.quote)
                flag = raise_flag("task-vanished", "warning", message, place, claim="open")
                yield replace(flag, task=task.id)
