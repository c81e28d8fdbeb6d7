"""Logs and plans against git and the files on disk."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from apm_tui.evidence.protocol import Question, Surroundings, claims_by_urgency
from apm_tui.model import WHOLE_RUN, Evidence, Run

if TYPE_CHECKING:
    from apm_tui.evidence.repository.review import Reviewed


class RepositorySource:
    basis = "repository"
    patience = 0.0

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings
        self._history: dict[object, set[str]] = {}
        self._reviews: dict[str, tuple[object, Reviewed]] = {}

    def questions(self, run: Run) -> Iterator[Question]:
        tasks = {task.key: task for task in run.tasks}
        for log in claims_by_urgency(run):
            if task := tasks.get(log.task_key):
                about = (log.page.text, log.previous, task, run.repositories)
                yield Question((log.page.path, log.page.line), (task.key,), about, log)
        open_work = [
            (task.key, task.branch) for task in tasks.values() if task.branch or task.state in ("active", "review")
        ]
        if run.logs or open_work:
            yield Question(WHOLE_RUN, (WHOLE_RUN,), (run.repositories, open_work))

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Evidence]:
        from apm_tui.evidence.repository.inspection import Inspection

        inspection = Inspection(self.surroundings, run, self._history, self._reviews)
        for question in questions:
            yield inspection.of_log(question.log) if question.log else inspection.of_run()


SOURCE = RepositorySource
