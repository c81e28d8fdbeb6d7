"""Logs against git, the files on disk, and the user's own check."""

from collections.abc import Iterator, Sequence

from apm_tui.evidence.protocol import Question, Surroundings, claims_by_urgency
from apm_tui.evidence.repository.facts import FAILED_CHECK
from apm_tui.model import SETTLED, WHOLE_RUN, Evidence, Run


class RepositorySource:
    basis = "repository"
    patience = 0.0

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings
        self._history: dict[object, set[str]] = {}

    def questions(self, run: Run) -> Iterator[Question]:
        tasks = {task.key: task for task in run.tasks}
        failures = self.surroundings.journal.items(FAILED_CHECK, run.key)
        for log in claims_by_urgency(run):
            if task := tasks.get(log.task_key):
                about = (log.page.text, log.previous, task.state, task.branch, run.repositories, failures.get(task.key))
                yield Question((log.page.path, log.page.line), (task.key,), about, log)
        branches = [task.branch for task in tasks.values() if task.branch and task.state not in SETTLED]
        if run.logs or branches:
            yield Question(WHOLE_RUN, (WHOLE_RUN,), (run.repositories, branches))

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Evidence]:
        from apm_tui.evidence.repository.inspection import Inspection

        inspection = Inspection(self.surroundings, run, self._history)
        for question in questions:
            yield inspection.of_log(question.log) if question.log else inspection.of_run()


SOURCE = RepositorySource
