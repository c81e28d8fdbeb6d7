"""Logs and plans against git and the files on disk."""

from collections.abc import Iterator, Sequence

from apm_tui.evidence.protocol import Question, Source, SourceContext, claims_by_urgency
from apm_tui.evidence.repository.inspection import Inspection
from apm_tui.evidence.repository.review import Reviewed
from apm_tui.model import SETTLED, WHOLE_RUN, Run
from apm_tui.model.evidence import Answer


class RepositorySource(Source):
    name = "repository"

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self._history: dict[object, set[str]] = {}
        self._reviews: dict[str, tuple[object, Reviewed]] = {}

    def questions(self, run: Run) -> Iterator[Question]:
        tasks = {task.key: task for task in run.tasks}
        for log in claims_by_urgency(run):
            if task := tasks.get(log.task_key):
                cache_key = (log.page.text, log.previous, task, run.repositories)
                yield Question(
                    (log.page.path, log.page.line), (task.key,), cache_key, log, is_open=task.state not in SETTLED
                )
        open_work = [
            (task.key, task.branch) for task in tasks.values() if task.branch or task.state in ("active", "review")
        ]
        if run.logs or open_work:
            yield Question(WHOLE_RUN, (WHOLE_RUN,), (run.repositories, open_work), is_open=True)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        inspection = Inspection(self.context, run, self._history, self._reviews)
        for question in questions:
            yield inspection.of_log(question.log) if question.log else inspection.of_run()
