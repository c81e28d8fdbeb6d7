"""Logs and plans against git and the files on disk."""

from collections.abc import Hashable, Iterator, Sequence

from apm_tui.evidence.protocol import Question, Source, SourceContext, question_about
from apm_tui.evidence.repository.locating import UNDER_WAY
from apm_tui.evidence.repository.open_work import OpenWorkWatcher
from apm_tui.evidence.repository.paths import HistoryNames
from apm_tui.evidence.repository.reviewing import GitReviewer
from apm_tui.evidence.repository.task_changes import OpenReviews
from apm_tui.journal.facts import RETURNS
from apm_tui.model import SETTLED, WHOLE_RUN, Log, Run
from apm_tui.model.evidence import Answer, Failed
from apm_tui.support.git import GitError


class RepositorySource(Source):
    name = "repository"

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self._history = HistoryNames()
        self._open_reviews: OpenReviews = {}
        self._watcher = OpenWorkWatcher(context.root)

    def questions(self, run: Run, claims: Sequence[Log]) -> Iterator[Question]:
        tasks = {task.key: task for task in run.tasks}
        returns = self.context.journal.get(RETURNS, run.key) or {}
        for log in claims:
            if task := tasks.get(log.task_key):
                cache_key = (log.page.content, log.previous, task, run.repositories, returns.get(task.key))
                yield question_about(log, cache_key, is_open=task.state not in SETTLED)
        open_work = [(task.key, task.branch) for task in tasks.values() if task.branch or task.state in UNDER_WAY]
        if run.logs or open_work:
            yield Question(WHOLE_RUN, (run.repositories, open_work), is_open=True)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        try:
            reviewer = GitReviewer(self.context, run, self._history, self._open_reviews)
        except GitError as error:  # every question would meet it
            yield from [Failed(reason=f"git says “{error}”")] * len(questions)
            return
        for question in questions:
            yield reviewer.of_log(question.log) if question.log else reviewer.of_run()

    def outside_state(self, runs: Sequence[Run]) -> Hashable:
        return self._watcher.state_of_open_work(runs)
